#include "curve_samples.h"

#include "arith/curve/polynomial.h"
#include "check.h"

void sample_small_curve(px_domain *curve, px_kind kind, unsigned long modulus, long a, long b) {
    px_domain_init(curve);
    curve->kind = kind;
    mpz_set_ui(curve->modulus, modulus);
    mpz_set_si(curve->a, a);
    mpz_set_si(curve->b, b);
}

void sample_binary_curve(px_domain *curve, size_t degree, bool dense, int a) {
    px_rng rng = px_rng_make(degree, dense);
    sample_small_curve(curve, PX_BINARY_CURVE, 0, a, 0);
    px_rng_exact_bits(curve->modulus, &rng, dense ? degree - 1 : 1);
    mpz_setbit(curve->modulus, degree);
    mpz_setbit(curve->modulus, 0);
    while (mpz_popcount(curve->modulus) % 2 == 0 || !px_polynomial_is_irreducible(curve->modulus)) {
        mpz_add_ui(curve->modulus, curve->modulus, 2);
    }
    px_rng_exact_bits(curve->b, &rng, degree);
    if (a < 0) {
        px_rng_exact_bits(curve->a, &rng, degree);
    }
}

void sample_all_points(sample_points *points, const px_domain *curve) {
    const unsigned long range = 1UL << px_domain_bits(curve);
    for (size_t i = 0; i < SAMPLE_MAX_POINTS; i++) {
        px_value_init(&points->at[i]);
    }
    points->at[0].infinity = true;
    points->count = 1;
    for (unsigned long i = 0; i < range * range; i++) {
        px_error error = {0};
        assert_true(points->count < SAMPLE_MAX_POINTS);
        px_value *next = &points->at[points->count];
        mpz_set_ui(next->x, i / range);
        mpz_set_ui(next->y, i % range);
        points->count += px_point_check(curve, next, &error);
    }
}

void sample_points_clear(sample_points *points) {
    for (size_t i = 0; i < SAMPLE_MAX_POINTS; i++) {
        px_value_clear(&points->at[i]);
    }
}

px_group *sample_group(const px_domain *curve, px_group_config config) {
    return usable_kernel(config.kernel->name) ? make_group(curve, config) : NULL;
}
