#include "ops/crt/factors.h"

#include "base/primes.h"

static void clear(void *handle) {
    px_crt *crt = handle;
    for (size_t i = 0; i < crt->part_count; i++) {
        px_domain_clear(&crt->parts[i].domain);
        mpz_clears(crt->parts[i].prime, crt->parts[i].units, crt->parts[i].inverse, NULL);
    }
    mpz_clears(crt->modulus, crt->product, crt->step, NULL);
}

bool px_crt_check_modulus(const px_crt *crt, const mpz_t modulus, px_error *error) {
    return mpz_cmp(crt->modulus, modulus) == 0 ||
           px_bad_input(error, "the factors do not multiply to the modulus; give each prime as "
                               "often as it divides it");
}

/* Multiplies the factors for as long as their product could still be the modulus. */
static bool check_factors(px_crt *crt, const mpz_srcptr *factors, const mpz_t modulus,
                          px_error *error) {
    mpz_set_ui(crt->modulus, 1);
    for (size_t i = 0; i < crt->factor_count; i++) {
        if (px_bit_length(factors[i]) > PX_MAX_FACTOR_BITS) {
            return px_bad_input(error, "factor %zu has %zu bits, and the limit is %d", i + 1,
                                px_bit_length(factors[i]), PX_MAX_FACTOR_BITS);
        }
        if (mpz_cmp_ui(factors[i], 2) < 0) {
            return px_bad_input(error, "factor %zu is not prime: it is below 2", i + 1);
        }
        if (mpz_cmp(crt->modulus, modulus) <= 0) {
            mpz_mul(crt->modulus, crt->modulus, factors[i]);
        }
    }
    return px_crt_check_modulus(crt, modulus, error);
}

static bool find_parts(px_crt *crt, const mpz_srcptr *factors, px_cancel *cancel, px_error *error) {
    for (size_t i = 0; i < crt->factor_count; i++) {
        px_crt_part *p = crt->parts;
        while (p < crt->parts + crt->part_count && mpz_cmp(p->prime, factors[i]) != 0) {
            p++;
        }
        crt->factors[i] = p->prime;
        if (p->multiplicity++ > 0) {
            continue;
        }
        if (!px_is_prime(factors[i], cancel)) {
            return px_is_cancelled(cancel)
                       ? px_stopped(error)
                       : px_bad_input(error,
                                      "factor %zu is not prime; give its own prime factors instead",
                                      i + 1);
        }
        mpz_init_set(p->prime, factors[i]);
        px_domain_init(&p->domain);
        mpz_inits(p->units, p->inverse, NULL);
        crt->part_count++;
    }
    mpz_set_ui(crt->product, 1);
    for (px_crt_part *p = crt->parts; p < crt->parts + crt->part_count; p++) {
        mpz_pow_ui(p->units, p->prime, p->multiplicity - 1);
        mpz_mul(p->domain.modulus, p->units, p->prime);
        mpz_sub(p->units, p->domain.modulus, p->units);
        mpz_invert(p->inverse, crt->product, p->domain.modulus);
        mpz_mul(crt->product, crt->product, p->domain.modulus);
        if (!crt->largest || mpz_cmp(p->domain.modulus, crt->largest->modulus) > 0) {
            crt->largest = &p->domain;
        }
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
    px_crt *crt =
        px_new(sizeof *crt + count * (sizeof(px_crt_part) + sizeof(mpz_srcptr)), clear, error);
    if (!crt) {
        return NULL;
    }
    mpz_inits(crt->modulus, crt->product, crt->step, NULL);
    crt->factors = (mpz_srcptr *)(crt->parts + count);
    crt->factor_count = count;
    if (!check_factors(crt, factors, modulus, error) || !find_parts(crt, factors, cancel, error)) {
        px_free(crt);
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
