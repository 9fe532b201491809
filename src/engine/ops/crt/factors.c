#include "ops/crt/factors.h"

#include "base/primes.h"

typedef struct {
    mpz_srcptr prime;
    unsigned long multiplicity;
    px_domain domain; /* modulo the prime's power */
    mpz_t units;      /* how many residues have an inverse */
    mpz_t inverse;    /* of the product of the earlier parts' moduli */
} part;

struct px_crt {
    mpz_t modulus, product, step; /* the last two are scratch */
    mpz_t *factors;
    mpz_srcptr *list; /* points to those */
    size_t factor_count, part_count;
    part parts[];
};

void px_crt_destroy(void *handle) {
    px_crt *crt = handle;
    if (!crt) {
        return;
    }
    for (size_t i = 0; i < crt->part_count; i++) {
        px_domain_clear(&crt->parts[i].domain);
        mpz_clears(crt->parts[i].units, crt->parts[i].inverse, NULL);
    }
    for (size_t i = 0; i < crt->factor_count; i++) {
        mpz_clear(crt->factors[i]);
    }
    mpz_clears(crt->modulus, crt->product, crt->step, NULL);
    px_free(crt->factors);
    px_free((void *)crt->list);
    px_free(crt);
}

bool px_crt_check_modulus(const px_crt *crt, const mpz_t modulus, px_error *error) {
    return mpz_cmp(crt->modulus, modulus) == 0 ||
           px_bad_input(error, "the factors do not multiply to the modulus; give each prime as "
                               "often as it divides it");
}

/* Keeps the factors, and their product for as long as it could still be the modulus. */
static bool take_factors(px_crt *crt, const mpz_srcptr *factors, size_t count, const mpz_t modulus,
                         px_error *error) {
    mpz_set_ui(crt->modulus, 1);
    for (size_t i = 0; i < count; i++) {
        if (px_bit_length(factors[i]) > PX_MAX_FACTOR_BITS) {
            return px_bad_input(error, "factor %zu has %zu bits, and the limit is %d", i + 1,
                                px_bit_length(factors[i]), PX_MAX_FACTOR_BITS);
        }
        if (mpz_cmp_ui(factors[i], 2) < 0) {
            return px_bad_input(error, "factor %zu is not prime: it is below 2", i + 1);
        }
        crt->list[i] = crt->factors[i];
        mpz_init_set(crt->factors[crt->factor_count++], factors[i]);
        if (mpz_cmp(crt->modulus, modulus) <= 0) {
            mpz_mul(crt->modulus, crt->modulus, factors[i]);
        }
    }
    return px_crt_check_modulus(crt, modulus, error);
}

static bool find_parts(px_crt *crt, px_cancel *cancel, px_error *error) {
    for (size_t i = 0; i < crt->factor_count; i++) {
        part *p = crt->parts;
        while (p < crt->parts + crt->part_count && mpz_cmp(p->prime, crt->factors[i]) != 0) {
            p++;
        }
        if (p->multiplicity++ > 0) {
            continue;
        }
        if (!px_is_prime(crt->factors[i], cancel)) {
            return px_is_cancelled(cancel)
                       ? px_stopped(error)
                       : px_bad_input(error,
                                      "factor %zu is not prime; give its own prime factors instead",
                                      i + 1);
        }
        p->prime = crt->factors[i];
        px_domain_init(&p->domain);
        mpz_inits(p->units, p->inverse, NULL);
        crt->part_count++;
    }
    mpz_set_ui(crt->product, 1);
    for (part *p = crt->parts; p < crt->parts + crt->part_count; p++) {
        mpz_pow_ui(p->units, p->prime, p->multiplicity - 1);
        mpz_mul(p->domain.modulus, p->units, p->prime);
        mpz_sub(p->units, p->domain.modulus, p->units);
        mpz_invert(p->inverse, crt->product, p->domain.modulus);
        mpz_mul(crt->product, crt->product, p->domain.modulus);
    }
    return true;
}

px_crt *px_crt_create(const mpz_srcptr *factors, size_t count, const mpz_t modulus,
                      px_cancel *cancel, px_error *error) {
    if (count > PX_MAX_FACTORS) {
        (void)px_bad_input(error, "%zu factors are more than the limit of %d", count,
                           PX_MAX_FACTORS);
        return NULL;
    }
    px_crt *crt = px_alloc(1, sizeof *crt + count * sizeof(part));
    if (!crt) {
        (void)px_no_memory(error);
        return NULL;
    }
    mpz_inits(crt->modulus, crt->product, crt->step, NULL);
    crt->factors = px_alloc(count, sizeof *crt->factors);
    crt->list = px_alloc(count, sizeof(mpz_srcptr));
    if (!((crt->factors && crt->list) || px_no_memory(error)) ||
        !take_factors(crt, factors, count, modulus, error) || !find_parts(crt, cancel, error)) {
        px_crt_destroy(crt);
        return NULL;
    }
    return crt;
}

bool px_crt_has_factors(const px_crt *crt, const mpz_srcptr *factors, size_t count) {
    bool same = count == crt->factor_count;
    for (size_t i = 0; same && i < count; i++) {
        same = mpz_cmp(factors[i], crt->factors[i]) == 0;
    }
    return same;
}

const mpz_srcptr *px_crt_factors(const px_crt *crt) {
    return crt->list;
}

size_t px_crt_parts(const void *handle) {
    return ((const px_crt *)handle)->part_count;
}

const px_domain *px_crt_largest(const px_crt *crt) {
    const px_domain *largest = &crt->parts[0].domain;
    for (size_t i = 1; i < crt->part_count; i++) {
        if (mpz_cmp(crt->parts[i].domain.modulus, largest->modulus) > 0) {
            largest = &crt->parts[i].domain;
        }
    }
    return largest;
}

/* By Euler's theorem a base with an inverse needs the exponent only modulo the number of units,
 * which also makes a negative one positive. Any other base is a multiple of the prime, so its
 * powers are 0 from the prime's multiplicity on. */
void px_crt_split(const void *handle, px_request *tasks, const px_request *request) {
    const px_crt *crt = handle;
    for (size_t i = 0; i < crt->part_count; i++) {
        const part *p = &crt->parts[i];
        px_request *task = &tasks[i];
        task->domain = &p->domain;
        mpz_mod(task->base.x, request->base.x, p->domain.modulus);
        if (!mpz_divisible_p(task->base.x, p->prime)) {
            mpz_mod(task->k, request->k, p->units);
        } else if (mpz_cmp_ui(request->k, p->multiplicity) > 0) {
            mpz_set_ui(task->k, p->multiplicity);
        } else {
            mpz_set(task->k, request->k);
        }
    }
}

/* Garner's method: each step makes the answer right modulo one more prime power. */
void px_crt_join(void *handle, px_value *answer, const px_request *request, px_value *results) {
    (void)request;
    px_crt *crt = handle;
    mpz_set(answer->x, results[0].x);
    mpz_set_ui(crt->product, 1);
    for (size_t i = 1; i < crt->part_count; i++) {
        const part *p = &crt->parts[i];
        mpz_mul(crt->product, crt->product, p[-1].domain.modulus);
        mpz_sub(crt->step, results[i].x, answer->x);
        mpz_mul(crt->step, crt->step, p->inverse);
        mpz_mod(crt->step, crt->step, p->domain.modulus);
        mpz_addmul(answer->x, crt->step, crt->product);
    }
}
