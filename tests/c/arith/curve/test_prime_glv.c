/* The GLV endomorphism and its split of a scalar. */
#include "check.h"
#include "operands.h"
#include "prime_support.h"

/* Checks that the parts are short, and that k0 P + k1 twist(P) is kP. */
static void check_split(px_group *group, const px_domain *curve, const px_value *base,
                        const mpz_t k) {
    test_point scalar, parts[2], terms[2];
    bool negative[2];
    const size_t limbs = mpz_size(curve->order);
    px_limbs_from_mpz(scalar, limbs, k);
    group->ops->split(group, parts[0], parts[1], negative, scalar, limbs);
    for (size_t i = 0; i < 2; i++) {
        mpz_t view;
        mpz_roinit_n(view, parts[i], (mp_size_t)px_limbs_for(group->split_bits));
        assert_true(px_bit_length(view) <= group->split_bits);
        load_point(group, curve, terms[i], base);
        if (i == 1) {
            group->ops->twist(group, terms[i], terms[i]);
        }
        if (negative[i]) {
            group->ops->neg(group, terms[i], terms[i]);
        }
        group->ops->ladder(group, terms[i], terms[i], parts[i], group->split_bits);
    }
    group->ops->add(group, terms[0], terms[0], terms[1]);
    px_value expected;
    px_value_init(&expected);
    px_point_multiply(&expected, curve, base, k);
    assert_point(group, curve, terms[0], &expected);
    px_value_clear(&expected);
}

static void check_named(const char *name, size_t split_bits) {
    px_domain curve;
    px_value base;
    px_rng rng = px_rng_make(7, 0);
    mpz_t k;
    named_curve(&curve, name);
    curve.subgroup = PX_SUBGROUP_ASSUME;
    px_value_init(&base);
    mpz_init(k);
    for (size_t i = 0; i < PX_COUNT(prime_coords); i++) {
        const px_kernel *vectors =
            px_kernel_find("fixed-ifma") ? usable_kernel("fixed-ifma") : NULL;
        px_group *group = make_group(
            &curve, (px_group_config){.kernel = vectors ? vectors : usable_kernel("fixed"),
                                      .coords = prime_coords[i]});
        assert_int_equal(group->split_bits, split_bits);
        px_point_random(&base, &curve, &rng);
        for (long round = 0; round < 12; round++) {
            mpz_add_ui(k, curve.order, round);
            mpz_sub_ui(k, k, 2);
            if (round > 4) {
                patterned_number(k, 1 + px_rng_next(&rng) % 64 + 192, &rng,
                                 round % OPERAND_PATTERNS);
            }
            check_split(group, &curve, &base, k);
        }
        px_free(group);
    }
    mpz_clear(k);
    px_value_clear(&base);
    px_domain_clear(&curve);
}

static void named_curves(void **state) {
    (void)state;
    check_named("secp256k1", 128);
    check_named("bn254", 126);
    check_named("bls12-381", 127);
}

/* Returns whether the curve y^2 = x^3 + b has a split, and if so tries it on every scalar. */
static bool check_tiny(unsigned long p, unsigned long b) {
    px_domain curve;
    px_value *points = NULL;
    tiny_curve(&curve, p, 0, b);
    const size_t count = list_points(&points, &curve);
    mpz_set_ui(curve.order, count);
    mpz_set_ui(curve.cofactor, 1);
    px_group *group = make_group(&curve, (px_group_config){.kernel = usable_kernel("montgomery")});
    const bool splits = group->ops->split != NULL;
    assert_int_equal(splits, mpz_probab_prime_p(curve.order, 10) && count * count > 16 * p);
    mpz_t k;
    for (mpz_init(k); splits && mpz_cmp(k, curve.order) < 0; mpz_add_ui(k, k, 1)) {
        check_split(group, &curve, &points[1], k);
    }
    mpz_clear(k);
    px_free(group);
    free_points(points, count);
    px_domain_clear(&curve);
    return splits;
}

static void tiny_curves(void **state) {
    (void)state;
    const unsigned long primes[] = {7, 11, 13, 19, 31, 37, 43, 67, 79, 97, 139, 163, 199, 211};
    size_t with_split = 0;
    for (size_t i = 0; i < PX_COUNT(primes); i++) {
        for (unsigned long b = 1; b < PX_MIN(primes[i], 20); b++) {
            with_split += check_tiny(primes[i], b);
        }
    }
    assert_true(with_split > 20);
}

static void assert_no_split(const px_domain *curve, bool generic) {
    px_group *group =
        make_group(curve, (px_group_config){.kernel = usable_kernel("fixed"), .generic = generic});
    assert_null(group->ops->split);
    assert_null(group->ops->twist);
    assert_int_equal(group->split_bits, 0);
    px_free(group);
}

static void only_where_it_holds(void **state) {
    (void)state;
    px_domain curve;
    named_curve(&curve, "secp256r1");
    assert_no_split(&curve, false);
    px_domain_clear(&curve);
    named_curve(&curve, "bls12-381");
    assert_no_split(&curve, false);
    px_domain_clear(&curve);
    named_curve(&curve, "secp256k1");
    assert_no_split(&curve, true);
    mpz_set_ui(curve.order, 0);
    mpz_set_ui(curve.cofactor, 0);
    assert_no_split(&curve, false);
    px_domain_clear(&curve);
    /* 3 kills all nine points of this curve, but is not their number. */
    tiny_curve(&curve, 7, 0, 2);
    mpz_set_ui(curve.order, 3);
    mpz_set_ui(curve.cofactor, 1);
    assert_no_split(&curve, false);
    px_domain_clear(&curve);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(named_curves),
                                       cmocka_unit_test(tiny_curves),
                                       cmocka_unit_test(only_where_it_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
