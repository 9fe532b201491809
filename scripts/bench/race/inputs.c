/* The work of a race, and fresh random requests for each call. */
#include <stdlib.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "race.h"
#include "rsa.h"

static void *allocate(size_t count, size_t size) {
    void *memory = px_alloc(count, size);
    if (!memory) {
        fail(PX_FAILED, "allocating", "out of memory");
    }
    return memory;
}

/* Draws primes until the public exponent has an inverse. */
static void draw_key(race *r) {
    px_error error = {0};
    mpz_t units;
    mpz_inits(units, r->private_exponent, NULL);
    do {
        px_factors_free(r->factors);
        r->factors = px_factors_draw(px_domain_bits(&r->domain), 2,
                                     px_rng_make(px_rng_next(&r->rng), 0), &error);
        if (!r->factors) {
            fail(PX_BAD_INPUT, "drawing a key", error.message);
        }
        mpz_sub(units, r->factors->modulus, r->factors->primes[0]);
        mpz_sub(units, units, r->factors->primes[1]);
        mpz_add_ui(units, units, 1);
        mpz_set_ui(r->private_exponent, RSA_PUBLIC_EXPONENT);
    } while (!mpz_invert(r->private_exponent, r->private_exponent, units));
    mpz_clear(units);
    mpz_set(r->domain.modulus, r->factors->modulus);
    r->work.factors = r->factors->list;
    r->work.factor_count = 2;
}

void read_work(race *r, char **argv, uint64_t seed) {
    px_error error = {0};
    const size_t bits = strtoul(argv[0], NULL, 10);
    r->rng = px_rng_make(seed, bits);
    px_domain_init(&r->domain);
    if (bits) {
        px_rng_exact_bits(r->domain.modulus, &r->rng, bits);
        mpz_setbit(r->domain.modulus, 0);
    } else if (!px_curve_lookup(&r->domain, argv[0], 1, &error)) {
        fail(PX_BAD_INPUT, argv[0], error.message);
    }
    px_value_init(&r->generator);
    mpz_set(r->generator.x, r->domain.gx);
    mpz_set(r->generator.y, r->domain.gy);
    if (bits) {
        px_rng_below(r->generator.x, &r->rng, r->domain.modulus);
    }
    r->new_base = strcmp(argv[3], "new-base") == 0;
    size_t exponent_bits = strtoul(argv[1], NULL, 10);
    r->exponent = strncmp(argv[1], "e=", 2) == 0 ? strtoul(argv[1] + 2, NULL, 10) : 0;
    while (r->exponent >> exponent_bits && r->exponent) {
        exponent_bits++;
    }
    r->work =
        (px_peer_work){.workload = bits ? &px_modexp : &px_kp,
                       .domain = &r->domain,
                       .batch = strtoul(argv[2], NULL, 10),
                       .repeat = 1,
                       .exponent_bits = exponent_bits ? exponent_bits : px_scalar_bits(&r->domain),
                       .distinct_moduli = strcmp(argv[3], "distinct") == 0,
                       .fixed_base = strcmp(argv[3], "generator") == 0 ? &r->generator : NULL};
    if (strcmp(argv[3], "rsa") == 0) {
        draw_key(r);
    }
}

/* Finding a point is slow, so each place in a batch keeps its own. */
static void draw(race *r, size_t index) {
    px_request *request = &r->requests[index];
    if (r->work.distinct_moduli) {
        px_rng_exact_bits(r->moduli[index].modulus, &r->rng, px_domain_bits(&r->domain));
        mpz_setbit(r->moduli[index].modulus, 0);
        request->domain = &r->moduli[index];
    }
    if (r->work.workload == &px_kp) {
        if (r->work.fixed_base) {
            px_value_set(&request->base, &r->generator);
        } else if (mpz_sgn(request->base.x) == 0) {
            px_point_random(&request->base, &r->domain, &r->rng);
        }
        px_rng_below(request->k, &r->rng, r->domain.order);
        return;
    }
    px_rng_below(request->base.x, &r->rng, request->domain->modulus);
    if (r->work.fixed_base || (r->new_base && index % r->work.batch > 0)) {
        mpz_set(request->base.x, r->new_base ? request[-1].base.x : r->generator.x);
    }
    if (r->factors) {
        mpz_set(request->k, r->private_exponent);
    } else if (r->exponent) {
        mpz_set_ui(request->k, r->exponent);
    } else {
        px_rng_exact_bits(request->k, &r->rng, r->work.exponent_bits);
    }
}

const px_request *draw_call(race *r, size_t call) {
    for (size_t i = 0; i < r->work.batch; i++) {
        draw(r, call * r->work.batch + i);
    }
    return &r->requests[call * r->work.batch];
}

static px_value *new_values(size_t count) {
    px_value *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        px_value_init(&values[i]);
    }
    return values;
}

void allocate_inputs(race *r) {
    const size_t batch = r->work.batch;
    const size_t count = PX_MAX(MOST_CALLS / batch, 1) * batch + batch;
    r->requests = allocate(count, sizeof *r->requests);
    r->moduli = allocate(count, sizeof *r->moduli);
    for (size_t i = 0; i < count; i++) {
        px_request_init(&r->requests[i], &r->domain);
        px_domain_init(&r->moduli[i]);
    }
    for (size_t i = 0; i < r->entry_count; i++) {
        r->entries[i].results = new_values(count);
    }
    r->powers = allocate(batch, sizeof *r->powers);
    r->multiples = allocate(batch, sizeof *r->multiples);
    r->points = allocate(batch, sizeof *r->points);
    r->sums = allocate(batch, sizeof *r->sums);
    for (size_t i = 0; i < batch; i++) {
        mpz_inits(r->points[i].x, r->points[i].y, r->sums[i].x, r->sums[i].y, NULL);
    }
}
