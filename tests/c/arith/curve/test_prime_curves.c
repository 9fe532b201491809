/* The groups of prime curves against the reference arithmetic, and their counted costs. */
#include "check.h"
#include "prime_support.h"

/* p, a, b: three points of order 2, x = 0, every shape of a, and a map to a = -3 (p = 23, a = 5).
 */
static const unsigned long tiny[][3] = {{5, 1, 0},  {7, 0, 2},   {13, 0, 1},
                                        {19, 0, 2}, {23, 1, 1},  {23, 20, 3},
                                        {23, 5, 4}, {29, 28, 0}, {31, 28, 6}};

typedef void tiny_check(px_group *group, const px_domain *curve, const px_value *points,
                        size_t count);

static void on_tiny_curves(tiny_check *check) {
    for (size_t i = 0; i < PX_COUNT(tiny); i++) {
        px_domain curve;
        px_value *points = NULL;
        tiny_curve(&curve, tiny[i][0], tiny[i][1], tiny[i][2]);
        const size_t count = list_points(&points, &curve);
        for (size_t variant = 0; variant < 4 * PX_COUNT(prime_coords); variant++) {
            px_group *group = make_group(
                &curve, (px_group_config){.kernel = usable_kernel(variant & 1 ? "fixed" : "plain"),
                                          .generic = variant & 2,
                                          .coords = prime_coords[variant / 4]});
            assert_string_equal(group->coords, prime_coords[variant / 4]);
            check(group, &curve, points, count);
            px_free(group);
        }
        free_points(points, count);
        px_domain_clear(&curve);
    }
}

/* Checks r = p + q apart and in place of each operand, and doubles it to use all its coordinates.
 */
static void check_sum(px_group *group, const px_domain *curve, bool prepared, const mp_limb_t *p,
                      const mp_limb_t *q, const px_value expected[2]) {
    for (size_t alias = 0; alias < 3; alias++) {
        test_point slots[3];
        memcpy(slots[0], p, group->limbs * sizeof(mp_limb_t));
        memcpy(slots[1], q, group->limbs * sizeof(mp_limb_t));
        mp_limb_t *r = slots[alias];
        (prepared ? group->ops->add_prepared : group->ops->add)(group, r, slots[0], slots[1]);
        assert_point(group, curve, r, &expected[0]);
        group->ops->add(group, r, r, r);
        assert_point(group, curve, r, &expected[1]);
    }
}

static void check_pairs(px_group *group, const px_domain *curve, const px_value *points,
                        size_t count) {
    px_value sum[2];
    px_value_init(&sum[0]);
    px_value_init(&sum[1]);
    for (size_t pair = 0; pair < count * count; pair++) {
        const px_value *first = &points[pair / count], *second = &points[pair % count];
        px_point_add(&sum[0], curve, first, second);
        px_point_add(&sum[1], curve, &sum[0], &sum[0]);
        test_point p, q;
        load_by_detour(group, curve, p, first, &points[(pair * 3 + 1) % count]);
        load_by_detour(group, curve, q, second, &points[(pair / 2 + 2) % count]);
        check_sum(group, curve, false, p, q, sum);
        if (group->ops->prepare) {
            group->ops->prepare(group, q, 1);
        }
        check_sum(group, curve, true, p, q, sum);
        for (size_t times = 1; times <= 3; times++) {
            px_point_add(&sum[1], curve, times == 1 ? first : &sum[1],
                         times == 1 ? first : &sum[1]);
            group->ops->dbl(group, q, p, times);
            assert_point(group, curve, q, &sum[1]);
        }
        group->ops->dbl(group, p, p, 3);
        assert_point(group, curve, p, &sum[1]);
    }
    px_value_clear(&sum[0]);
    px_value_clear(&sum[1]);
}

static void every_pair_of_points(void **state) {
    (void)state;
    on_tiny_curves(check_pairs);
}

static void check_ladders(px_group *group, const px_domain *curve, const px_value *points,
                          size_t count) {
    mpz_t k;
    mpz_init(k);
    for (size_t i = 0; i < count * (count + 2); i++) {
        mpz_set_ui(k, i / count);
        check_ladder(group, curve, &points[i % count], k, mpz_sizeinbase(k, 2) + i % 3);
    }
    mpz_clear(k);
}

static void every_ladder(void **state) {
    (void)state;
    on_tiny_curves(check_ladders);
}

/* Each entry is used as a prepared addend, and only the sum is mapped back. */
static void check_table(px_group *group, const px_domain *curve, const px_value *base,
                        size_t count) {
    const px_group_ops *ops = group->ops;
    mp_limb_t *table = px_alloc_limbs(count * group->limbs);
    test_point sum;
    px_value expected;
    mpz_t k;
    px_value_init(&expected);
    mpz_init(k);
    load_point(group, curve, sum, base);
    ops->odd_multiples(group, table, sum, count);
    for (size_t i = 0; i < count; i++) {
        ops->dbl(group, sum, table, 1);
        ops->add_prepared(group, sum, sum, table + i * group->limbs);
        if (ops->leave_table) {
            ops->leave_table(group, sum);
        }
        mpz_set_ui(k, 2 * i + 3);
        px_point_multiply(&expected, curve, base, k);
        assert_point(group, curve, sum, &expected);
    }
    mpz_clear(k);
    px_value_clear(&expected);
    px_free(table);
}

static void check_tables(px_group *group, const px_domain *curve, const px_value *points,
                         size_t count) {
    for (size_t i = 0; group->ops->odd_multiples && i < 8 * count; i++) {
        check_table(group, curve, &points[i / 8], 2 + i % 8);
    }
}

static void every_table(void **state) {
    (void)state;
    on_tiny_curves(check_tables);
}

/* More points than share one inversion, with identities and prepared ones among them. */
static void check_batch(px_group *group, const px_domain *curve, const px_value *points,
                        size_t count) {
    const size_t total = 3 * PX_PREPARE_BATCH + 1;
    if (!group->ops->prepare) {
        return;
    }
    mp_limb_t *batch = px_alloc_limbs(total * group->limbs);
    for (size_t i = 0; i < total; i++) {
        load_by_detour(group, curve, batch + i * group->limbs, &points[i % count],
                       &points[i / 7 % count]);
    }
    group->ops->prepare(group, batch, total);
    for (size_t i = 0; i < total; i++) {
        test_point loaded;
        load_point(group, curve, loaded, &points[i % count]);
        if (i % count) {
            assert_memory_equal(batch + i * group->limbs, loaded, group->limbs * sizeof *batch);
        }
        assert_point(group, curve, batch + i * group->limbs, &points[i % count]);
    }
    px_free(batch);
}

static void batches(void **state) {
    (void)state;
    on_tiny_curves(check_batch);
}

static void check_product(px_group *group, const px_domain *curve, const px_value *base,
                          const mpz_t k, const px_value *expected) {
    test_point p, r;
    load_point(group, curve, p, base);
    group->ops->identity(group, r);
    for (size_t bit = px_bit_length(k), run = 1; bit-- > 0; run++) {
        if (mpz_tstbit(k, bit)) {
            group->ops->dbl(group, r, r, run);
            (bit % 2 ? group->ops->add : group->ops->add_prepared)(group, r, r, p);
            run = 0;
        }
    }
    assert_point(group, curve, r, expected);
}

static void check_real_curve(const char *name) {
    static const char *const kernels[] = {"plain", "barrett", "montgomery", "fixed", "fixed-adx"};
    px_domain curve;
    px_value base, expected;
    px_rng rng = px_rng_make(5, 0);
    mpz_t k;
    named_curve(&curve, name);
    px_value_init(&base);
    px_value_init(&expected);
    mpz_init(k);
    px_point_random(&base, &curve, &rng);
    px_rng_exact_bits(k, &rng, 130);
    mpz_setbit(k, 0);
    px_point_multiply(&expected, &curve, &base, k);
    for (size_t i = 0; i < PX_COUNT(kernels) * PX_COUNT(prime_coords); i++) {
        const px_kernel *kernel = usable_kernel(kernels[i / PX_COUNT(prime_coords)]);
        if (!kernel || (kernel->max_bits && kernel->max_bits < px_domain_bits(&curve))) {
            continue;
        }
        const char *coords = prime_coords[i % PX_COUNT(prime_coords)];
        px_group *group = make_group(&curve, (px_group_config){.kernel = kernel, .coords = coords});
        check_product(group, &curve, &base, k, &expected);
        if (group->ops->odd_multiples) {
            check_table(group, &curve, &base, 8);
            check_ladder(group, &curve, &base, k, 130);
        }
        px_free(group);
    }
    mpz_clear(k);
    px_value_clear(&base);
    px_value_clear(&expected);
    px_domain_clear(&curve);
}

static void real_curves(void **state) {
    (void)state;
    for (const px_named_curve *named = px_named_curves; named->name; named++) {
        if (px_named_kind(named) == PX_PRIME_CURVE) {
            check_real_curve(named->name);
        }
    }
    const char *const others[] = {"random:64",  "random:65",  "random:129", "random:256",
                                  "random:448", "random:576", "random:577"};
    for (size_t i = 0; i < PX_COUNT(others); i++) {
        check_real_curve(others[i]);
    }
}

/* Products, squarings and inversions of two doublings, an addition and a prepared addition. */
typedef struct {
    const char *curve, *coords;
    bool generic;
    unsigned costs[3][3];
} cost_row;

static void assert_cost(px_counts *counts, const unsigned expected[3]) {
    assert_int_equal(counts->products, expected[0]);
    assert_int_equal(counts->squarings, expected[1]);
    assert_int_equal(counts->inversions, expected[2]);
    *counts = (px_counts){0};
}

static void check_costs(const cost_row *row, const char *kernel) {
    px_domain curve;
    px_value base;
    px_counts counts = {0};
    px_rng rng = px_rng_make(6, 0);
    test_point p, q, r;
    named_curve(&curve, row->curve);
    px_value_init(&base);
    px_point_random(&base, &curve, &rng);
    px_group *group = make_group(&curve, (px_group_config){.kernel = usable_kernel(kernel),
                                                           .coords = row->coords,
                                                           .generic = row->generic,
                                                           .counts = &counts});
    assert_cost(&counts, (const unsigned[3]){0});
    load_point(group, &curve, p, &base);
    group->ops->dbl(group, q, p, 1);
    counts = (px_counts){0};
    group->ops->dbl(group, r, q, 2);
    assert_cost(&counts, row->costs[0]);
    group->ops->add(group, r, r, q);
    assert_cost(&counts, row->costs[1]);
    group->ops->add_prepared(group, r, r, p);
    assert_cost(&counts, row->costs[2]);
    px_free(group);
    px_value_clear(&base);
    px_domain_clear(&curve);
}

static void counted_costs(void **state) {
    (void)state;
    static const cost_row rows[] = {
        {"secp256r1", "complete", true, {{2 * 13, 2 * 3}, {17, 0}, {17, 0}}},
        {"secp256k1", "complete", false, {{2 * 10, 2 * 3}, {14, 0}, {14, 0}}},
        {"secp256r1", "complete", false, {{2 * 10, 2 * 3}, {14, 0}, {14, 0}}},
        /* Table II of Arruda (2014) */
        {"secp256r1", "affine", true, {{2 * 2, 2 * 2, 2}, {2, 1, 1}, {2, 1, 1}}},
        {"secp256r1", "projective", true, {{2 * 7, 2 * 5}, {12, 2}, {12, 2}}},
        {"secp256r1", "jacobian", true, {{2 * 4, 2 * 6}, {12, 4}, {12, 4}}},
        {"secp256k1", "jacobian", true, {{2 * 4, 2 * 6}, {12, 4}, {12, 4}}},
        {"secp256r1", "chudnovsky", true, {{2 * 5, 2 * 6}, {11, 3}, {11, 3}}},
        {"secp256r1", "modified-jacobian", true, {{2 * 4, 2 * 4}, {13, 6}, {13, 6}}},
        /* a special a, and mixed additions */
        {"secp256r1", "projective", false, {{2 * 7, 2 * 3}, {12, 2}, {9, 2}}},
        {"secp256r1", "chudnovsky", false, {{2 * 5, 2 * 4}, {11, 3}, {8, 3}}},
        {"secp256r1", "modified-jacobian", false, {{2 * 4, 2 * 4}, {12, 6}, {8, 5}}},
        {"secp256r1", "jacobian", false, {{2 * 4, 2 * 4}, {12, 4}, {8, 3}}},
        {"brainpoolP256r1", "jacobian", false, {{2 * 4, 2 * 4}, {12, 4}, {8, 3}}},
        {"secp256k1", "projective", false, {{2 * 6, 2 * 4}, {12, 2}, {9, 2}}},
        {"secp256k1", "chudnovsky", false, {{2 * 4, 2 * 5}, {11, 3}, {8, 3}}},
        {"secp256k1", "modified-jacobian", false, {{2 * 3, 2 * 4}, {12, 4}, {8, 3}}},
        {"brainpoolP256r1", "modified-jacobian", false, {{2 * 4, 2 * 4}, {13, 6}, {9, 5}}},
        {"secp256k1", "jacobian", false, {{2 * 3, 2 * 4}, {12, 4}, {8, 3}}},
    };
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        check_costs(&rows[i], "plain");
        check_costs(&rows[i], "fixed");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_points), cmocka_unit_test(every_ladder),
        cmocka_unit_test(every_table),          cmocka_unit_test(batches),
        cmocka_unit_test(real_curves),          cmocka_unit_test(counted_costs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
