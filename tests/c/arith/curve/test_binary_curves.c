/* The groups on binary curves against the reference arithmetic. */
#include "arith/curve/equation.h"
#include "check.h"
#include "curve_samples.h"

typedef mp_limb_t element[30];

typedef struct {
    const px_domain *curve;
    px_group *group;
    const sample_points *points;
    px_rng rng;
    px_value expected;
} subject;

typedef void check_function(subject *s, const sample_points *points);

/* Runs the check for every kernel and coordinate system, with special formulas and without. */
static void on_every_group(const px_domain *curve, const sample_points *points,
                           check_function *check) {
    static const px_group_config configs[] = {
        {.coords = NULL}, {.coords = "lopez-dahab", .generic = true}, {.coords = "affine"}};
    subject s = {.curve = curve, .points = points, .rng = px_rng_make(3, 0)};
    px_value_init(&s.expected);
    for (const px_kernel *const *kernel = px_binary_curve_kernels; *kernel; kernel++) {
        for (size_t i = 0; i < PX_COUNT(configs); i++) {
            px_group_config config = configs[i];
            config.kernel = *kernel;
            s.group = sample_group(curve, config);
            if (s.group) {
                check(&s, points);
            }
            px_free(s.group);
        }
    }
    px_value_clear(&s.expected);
}

static void assert_expected(subject *s, const mp_limb_t *a) {
    assert_point(s->group, s->curve, a, &s->expected);
}

/* Loads the point by way of a seeded other one, which gives it some Z other than 1. */
static void load_scaled(subject *s, mp_limb_t *r, const px_value *point) {
    const px_value *detour = &s->points->at[px_rng_next(&s->rng) % s->points->count];
    load_by_detour(s->group, s->curve, r, point, detour);
}

static void check_sum(subject *s, const px_value *p, const px_value *q) {
    const px_group_ops *ops = s->group->ops;
    element a;
    element b;
    element r;
    px_point_add(&s->expected, s->curve, p, q);
    load_scaled(s, a, p);
    load_scaled(s, b, q);
    ops->add(s->group, r, a, b);
    assert_expected(s, r);
    ops->add(s->group, b, a, b);
    assert_expected(s, b);
    load_point(s->group, s->curve, b, q);
    ops->add_prepared(s->group, b, a, b);
    assert_expected(s, b);
    load_point(s->group, s->curve, b, q);
    ops->neg(s->group, b, b);
    ops->add_prepared(s->group, r, r, b);
    assert_point(s->group, s->curve, r, p);
}

static void check_pairs(subject *s, const sample_points *points) {
    for (size_t i = 0; i < points->count * points->count; i++) {
        check_sum(s, &points->at[i / points->count], &points->at[i % points->count]);
    }
}

static void check_doubles_and_negatives(subject *s, const sample_points *points) {
    element a;
    element r;
    for (const px_value *p = points->at; p < points->at + points->count; p++) {
        load_scaled(s, a, p);
        px_value_set(&s->expected, p);
        for (size_t times = 1; times <= 5; times++) {
            px_point_add(&s->expected, s->curve, &s->expected, &s->expected);
            s->group->ops->dbl(s->group, r, a, times);
            assert_expected(s, r);
        }
        s->group->ops->neg(s->group, r, a);
        px_point_negate(&s->expected, s->curve, p);
        assert_expected(s, r);
    }
}

/* More elements than share one inversion. What is prepared must serve as an addend. */
static void check_prepare(subject *s, const sample_points *points) {
    enum { COUNT = 450 };
    static mp_limb_t table[COUNT * PX_COUNT((element){0})];
    const size_t limbs = s->group->limbs;
    if (!s->group->ops->prepare) {
        return;
    }
    for (size_t i = 0; i < COUNT; i++) {
        load_scaled(s, table + i * limbs, &points->at[i % points->count]);
    }
    s->group->ops->prepare(s->group, table, COUNT);
    for (size_t i = 0; i < COUNT; i += 7) {
        element sum;
        load_scaled(s, sum, &points->at[1]);
        s->group->ops->add_prepared(s->group, sum, sum, table + i * limbs);
        px_point_add(&s->expected, s->curve, &points->at[1], &points->at[i % points->count]);
        assert_expected(s, sum);
    }
}

/* Every scalar up to one past the number of points, with leading zeros. */
static void check_small_ladders(subject *s, const sample_points *points) {
    for (const px_value *p = points->at; p < points->at + points->count; p++) {
        px_value_set(&s->expected, &points->at[0]);
        for (mp_limb_t k = 0; k <= points->count + 1; k++) {
            element r;
            load_point(s->group, s->curve, r, p);
            s->group->ops->ladder(s->group, r, r, &k, 7);
            assert_expected(s, r);
            px_point_add(&s->expected, s->curve, &s->expected, p);
        }
    }
}

static void check_laws(subject *s, const sample_points *points) {
    check_pairs(s, points);
    check_doubles_and_negatives(s, points);
    check_prepare(s, points);
    check_small_ladders(s, points);
}

static void every_point_of_tiny_curves(void **state) {
    (void)state;
    static const long curves[][3] = {{0x7, 0, 1},  {0x7, 2, 3},  {0xb, 1, 1},   {0xb, 0, 5},
                                     {0x13, 8, 9}, {0x1f, 1, 7}, {0x13, 3, 1},  {0x25, 1, 1},
                                     {0x25, 0, 1}, {0x3d, 0, 9}, {0x2f, 19, 30}};
    for (size_t i = 0; i < PX_COUNT(curves); i++) {
        px_domain curve;
        sample_points points;
        sample_small_curve(&curve, PX_BINARY_CURVE, curves[i][0], curves[i][1], curves[i][2]);
        sample_all_points(&points, &curve);
        on_every_group(&curve, &points, check_laws);
        sample_points_clear(&points);
        px_domain_clear(&curve);
    }
}

/* O, P, -P, 2P, the point T of order 2, and P + T. */
static void awkward_points(sample_points *points, const px_domain *curve) {
    px_rng rng = px_rng_make(4, 0);
    px_value *at = points->at;
    for (size_t i = 0; i < SAMPLE_MAX_POINTS; i++) {
        px_value_init(&at[i]);
    }
    at[0].infinity = true;
    px_point_random(&at[1], curve, &rng);
    px_point_negate(&at[2], curve, &at[1]);
    px_point_add(&at[3], curve, &at[1], &at[1]);
    assert_true(px_curve_solve(at[4].y, curve, at[4].x, false));
    px_point_add(&at[5], curve, &at[1], &at[4]);
    points->count = 6;
}

static void check_and_clear(px_domain *curve, check_function *check) {
    sample_points points;
    awkward_points(&points, curve);
    on_every_group(curve, &points, check);
    sample_points_clear(&points);
    px_domain_clear(curve);
}

static void on_named_curves(check_function *check) {
    for (const px_named_curve *named = px_named_curves; named->name; named++) {
        if (px_named_kind(named) == PX_BINARY_CURVE) {
            px_domain curve;
            named_curve(&curve, named->name);
            check_and_clear(&curve, check);
        }
    }
}

static void awkward_points_of_large_curves(void **state) {
    (void)state;
    on_named_curves(check_laws);
    static const size_t degrees[] = {64, 113, 128};
    for (int i = 0; i < 3; i++) {
        px_domain curve;
        sample_binary_curve(&curve, degrees[i], i % 2, i - 1);
        check_and_clear(&curve, check_laws);
    }
    px_domain twisted;
    named_curve(&twisted, "B-163");
    mpz_set_ui(twisted.a, 0x1234567);
    mpz_set_ui(twisted.cofactor, 0);
    check_and_clear(&twisted, check_laws);
}

static void multiply(subject *s, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                     bool negative) {
    s->group->ops->ladder(s->group, r, base, k, s->group->split_bits);
    if (negative) {
        s->group->ops->neg(s->group, r, r);
    }
}

/* k0 P + k1 tau P = kP for a point outside the main subgroup, with k up to the group's size. */
static void check_split(subject *s, const sample_points *points) {
    const px_group_ops *ops = s->group->ops;
    if (!ops->split || !ops->prepare) {
        return;
    }
    assert_true(s->group->split_bits <= px_domain_bits(s->curve) / 2 + 2);
    mpz_t k;
    mpz_t size;
    mpz_inits(k, size, NULL);
    mpz_mul(size, s->curve->order, s->curve->cofactor);
    for (int i = 0; i < 8; i++) {
        px_rng_below(k, &s->rng, size);
        mpz_fdiv_q_2exp(k, k, i == 0 ? px_bit_length(k) - 1 : 0);
        element limbs;
        element base;
        element parts[2];
        element halves[2];
        bool negative[2];
        px_limbs_from_mpz(limbs, mpz_size(size), k);
        ops->split(s->group, halves[0], halves[1], negative, limbs, mpz_size(size));
        load_point(s->group, s->curve, base, &points->at[5]);
        multiply(s, parts[0], base, halves[0], negative[0]);
        multiply(s, parts[1], base, halves[1], negative[1]);
        ops->twist(s->group, parts[1], parts[1]);
        ops->add(s->group, parts[0], parts[0], parts[1]);
        ops->ladder(s->group, base, base, limbs, px_bit_length(size));
        if (i == 1) {
            px_point_multiply(&s->expected, s->curve, &points->at[5], k);
            assert_expected(s, base);
        }
        ops->neg(s->group, base, base);
        ops->add(s->group, base, base, parts[0]);
        assert_point(s->group, s->curve, base, &points->at[0]);
    }
    mpz_clears(k, size, NULL);
}

static void frobenius_splits_scalars(void **state) {
    (void)state;
    on_named_curves(check_split);
}

static void assert_cost(px_counts *counts, int products, int squarings, int inversions) {
    assert_int_equal(counts->products, products);
    assert_int_equal(counts->squarings, squarings);
    assert_int_equal(counts->inversions, inversions);
    *counts = (px_counts){0};
}

static void counted_costs_are_the_documented_ones(void **state) {
    (void)state;
    static const struct {
        const char *curve;
        px_group_config config;
        int inversions, two_doublings[2], add[2], add_prepared[2], ladder_step[2];
    } cases[] = {
        {"K-163", {.coords = "affine"}, 1, {4, 2}, {2, 1}, {2, 1}, {5, 4}},
        {"K-163", {.coords = NULL}, 0, {4, 9}, {13, 4}, {8, 5}, {5, 4}},
        {"B-163", {.coords = NULL}, 0, {8, 9}, {13, 4}, {8, 5}, {6, 4}},
        {"K-163", {.generic = true}, 0, {10, 10}, {13, 4}, {13, 4}, {6, 4}},
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        px_domain curve;
        px_counts counts = {0};
        px_group_config config = cases[i].config;
        config.kernel = px_binary_curve_kernels[0];
        config.counts = &counts;
        named_curve(&curve, cases[i].curve);
        px_group *group = sample_group(&curve, config);
        element base;
        element r;
        const px_value generator = {.x = {*curve.gx}, .y = {*curve.gy}};
        load_point(group, &curve, base, &generator);
        assert_cost(&counts, 0, 0, 0);
        const int inversions = cases[i].inversions;
        group->ops->dbl(group, r, base, 2);
        assert_cost(&counts, cases[i].two_doublings[0], cases[i].two_doublings[1], 2 * inversions);
        group->ops->add(group, r, r, base);
        assert_cost(&counts, cases[i].add[0], cases[i].add[1], inversions);
        group->ops->add_prepared(group, r, r, base);
        assert_cost(&counts, cases[i].add_prepared[0], cases[i].add_prepared[1], inversions);

        const mp_limb_t k = 5;
        group->ops->ladder(group, r, base, &k, 3);
        const px_counts shorter = counts;
        group->ops->ladder(group, r, base, &k, 4);
        assert_cost(&counts, 2 * (int)shorter.products + cases[i].ladder_step[0],
                    2 * (int)shorter.squarings + cases[i].ladder_step[1], 2 * inversions);
        px_free(group);
        px_domain_clear(&curve);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_point_of_tiny_curves),
        cmocka_unit_test(awkward_points_of_large_curves),
        cmocka_unit_test(frobenius_splits_scalars),
        cmocka_unit_test(counted_costs_are_the_documented_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
