/* The IFMA kernels against GMP's integers, alone and on teams, and at the bounds that they state.
 */
#include "arith/curve/equation.h"
#include "arith/field/kernels.h"
#include "arith/group/prime/ifma/ifma.h"
#include "base/cpu.h"
#include "base/limits.h"
#include "check.h"
#include "operands.h"
#include "prime_support.h"
#include "tabled.h"

#if defined(PX_HAVE_IFMA)
#include "arith/field/x86_64/ifma/fold_rows.h"

#if defined(PX_SANITIZED) && defined(PX_IFMA_TWIN)
enum { THINNING = 32 };
#elif defined(PX_SANITIZED) || defined(PX_IFMA_TWIN)
enum { THINNING = 6 };
#else
enum { THINNING = 1 };
#endif

typedef void length_check(const px_kernel *kernel, const px_field_config *config, size_t bits);

/* Tries from, to, and lengths between them. */
static void check_lengths(length_check *check, const px_kernel *kernel, int threads, size_t from,
                          size_t to, size_t step) {
    if (kernel->features & ~px_cpu_features()) {
        skip();
    }
    px_error error = {0};
    const px_field_config config = {.team =
                                        threads > 1 ? px_team_create(threads, 0, &error) : NULL};
    assert_ok(threads == 1 || config.team, error);
    for (size_t bits = from; bits < to; bits += step * THINNING) {
        check(kernel, &config, bits);
    }
    check(kernel, &config, to);
    px_team_destroy(config.team);
}

static void check_chain(const px_kernel *kernel, const px_field_config *config, size_t bits,
                        size_t times) {
    px_rng rng = px_rng_make(bits, 0);
    mpz_t m;
    mpz_init(m);
    patterned_number(m, bits, &rng, (unsigned)px_rng_next(&rng));
    check_kernel_on(kernel, config, m, &rng, times);
    mpz_clear(m);
}

static void check_short_chain(const px_kernel *kernel, const px_field_config *config, size_t bits) {
    check_chain(kernel, config, bits, 2);
}

static void check_long_chain(const px_kernel *kernel, const px_field_config *config, size_t bits) {
    check_chain(kernel, config, bits, 600 / THINNING);
}

/* Elements are below this. Teams here are small enough that every member has a share. */
static void set_bound(mpz_t bound, const px_kernel *kernel, const px_field_config *config,
                      const mpz_t m) {
    const size_t bits = px_bit_length(m);
    if (kernel == &px_barrett_ifma_kernel) {
        mpz_mul_ui(bound, m, 4 * px_digits_for(bits) + 16);
    } else {
        const size_t threads = config->team ? (size_t)px_team_size(config->team) : 1;
        mpz_ui_pow_ui(bound, 2, px_table_shape_for(bits, threads).element_bits);
    }
}

static void expect_element(const px_field *field, const mp_limb_t *element, const mpz_t x,
                           const mpz_t y, const mpz_t m, const mpz_t bound) {
    mpz_t value;
    mpz_init(value);
    for (size_t i = 0; i < field->limbs; i++) {
        assert_true(element[i] <= PX_DIGIT_MAX);
    }
    mpz_import(value, field->limbs, -1, sizeof *element, 0, GMP_NUMB_BITS - PX_DIGIT_BITS, element);
    assert_true(mpz_cmp(value, bound) < 0);
    mpz_submul(value, x, y);
    if (!mpz_divisible_p(value, m)) {
        fail_msg("wrong result on the largest elements for %zu bits", px_bit_length(m));
    }
    mpz_clear(value);
}

/* Digits of B - 1 make the largest high halves. Digits of 2^26 - 1 times 2^26 + 1 make the largest
 * low halves, and B - 2^26 + 1 squared makes both halves large. */
static void set_extreme(mpz_t x, mp_limb_t *element, size_t limbs, const mpz_t bound,
                        mp_limb_t digit) {
    mpz_sub_ui(x, bound, 1);
    mpn_zero(element, limbs);
    size_t count = 0;
    mpz_export(element, &count, -1, sizeof *element, 0, GMP_NUMB_BITS - PX_DIGIT_BITS, x);
    if (digit) {
        for (size_t i = 0; i + 1 < count; i++) {
            element[i] = digit;
        }
        element[count - 1]--;
    }
    mpz_import(x, limbs, -1, sizeof *element, 0, GMP_NUMB_BITS - PX_DIGIT_BITS, element);
}

static void check_largest_elements(const px_kernel *kernel, const px_field_config *config,
                                   size_t bits) {
    static const mp_limb_t digits[][2] = {{0, 0},
                                          {PX_DIGIT_MAX, PX_DIGIT_MAX},
                                          {(1 << 26) - 1, (1 << 26) + 1},
                                          {PX_DIGIT_MAX - (1 << 26) + 2, PX_DIGIT_MAX - (1 << 26)}};
    px_rng rng = px_rng_make(bits, 1);
    mpz_t m;
    mpz_t bound;
    mpz_t x;
    mpz_t y;
    mpz_inits(m, bound, x, y, NULL);
    patterned_number(m, bits, &rng, (unsigned)px_rng_next(&rng));
    set_bound(bound, kernel, config, m);
    px_field *field = px_field_create(kernel, m, config);
    assert_non_null(field);
    mp_limb_t *a = px_alloc_limbs(2 * field->limbs);
    mp_limb_t *b = a + field->limbs;
    for (size_t i = 0; i < PX_COUNT(digits); i++) {
        set_extreme(x, a, field->limbs, bound, digits[i][0]);
        set_extreme(y, b, field->limbs, bound, digits[i][1]);
        field->ops->mul(field, b, a, b, 1);
        expect_element(field, b, x, y, m, bound);
        field->ops->mul(field, a, a, NULL, 1);
        expect_element(field, a, x, x, m, bound);
    }
    px_free(a);
    px_free(field);
    mpz_clears(m, bound, x, y, NULL);
}

static const px_kernel *const serial[] = {&px_barrett_ifma_kernel, &px_fold_ifma_kernel};

static void one_thread(void **state) {
    (void)state;
    for (size_t i = 0; i < PX_COUNT(serial); i++) {
        check_lengths(check_short_chain, serial[i], 1, 1, 2200, 7);
        check_lengths(check_short_chain, serial[i], 1, 2200, 9000, 101);
    }
}

static void interleaved_products(void **state) {
    (void)state;
    const px_kernel *kernel = &px_montgomery_ifma_kernel;
    check_lengths(check_short_chain, kernel, 1, 1, kernel->max_bits, 7);
    assert_null(px_tabled_for(px_ifma_singles, kernel->max_bits + 1));
    const px_lane_montgomery *const lists[] = {px_ifma_singles, px_ifma_pairs, px_ifma_fours};
    for (size_t i = 0; i < PX_COUNT(lists); i++) {
        check_tabled(lists[i], (size_t)1 << i, true, 4 + 100 / THINNING);
    }
}

static void teams(void **state) {
    (void)state;
    const px_kernel *kernel = &px_parallel_fold_ifma_kernel;
    check_lengths(check_short_chain, kernel, 2, 1, 9000, 101);
    check_lengths(check_short_chain, kernel, 3, 5, 6000, 701);
    check_lengths(check_short_chain, kernel, 8, 300, 12000, 3001);
    check_lengths(check_long_chain, kernel, 2, 3072, 3072, 1);
}

static void largest_elements(void **state) {
    (void)state;
    for (size_t i = 0; i < PX_COUNT(serial); i++) {
        check_lengths(check_largest_elements, serial[i], 1, 1, 4200, 3);
        for (size_t bits = 512; bits <= 4096; bits += 512) { /* some have unrolled code */
            check_lengths(check_largest_elements, serial[i], 1, bits, bits, 1);
            check_lengths(check_short_chain, serial[i], 1, bits - 1, bits, 1);
        }
        check_lengths(check_largest_elements, serial[i], 1, 4200, PX_IFMA_MAX_BITS, 1423);
    }
    const px_kernel *kernel = &px_parallel_fold_ifma_kernel;
    check_lengths(check_largest_elements, kernel, 2, 1, 7000, 41);
    check_lengths(check_largest_elements, kernel, 32, PX_IFMA_MAX_BITS, PX_IFMA_MAX_BITS, 1);
}

/* Straight from px_prime_ifma_create, since the twin runs where the kernel's features are absent.
 */
static px_group *vector_group(const px_domain *curve) {
    px_kernel kernel = *usable_kernel("fixed");
    kernel.own_coords = "complete"; /* which lets it look for a = -3 */
    px_group *scalar =
        make_group(curve, (px_group_config){.kernel = &kernel, .coords = "complete"});
    if (px_prime_ifma_takes(curve, scalar)) {
        return px_prime_ifma_create(curve, scalar);
    }
    px_free(scalar);
    return NULL;
}

/* The first point from this x upwards. */
static void point_from(px_value *point, const px_domain *curve) {
    for (point->infinity = false;; mpz_add_ui(point->x, point->x, 1)) {
        mpz_mod(point->x, point->x, curve->modulus);
        if (px_curve_solve(point->y, curve, point->x, true)) {
            return;
        }
    }
}

/* Walks through sums of P, -P, O and a point whose x is 0 or as small as can be, so that every
 * special case of other formulas occurs, and then through random sums and runs of doublings. Now
 * and then it takes in a point whose x has long runs of ones or zeros. */
static void check_vector_curve(px_domain curve) {
    enum { POINTS = 4 };
    px_group *group = vector_group(&curve);
    assert_non_null(group);
    px_rng rng = px_rng_make(7, 0);
    px_value values[POINTS];
    test_point points[POINTS];
    mpz_t k;
    mpz_init(k);
    for (size_t i = 0; i < POINTS; i++) {
        px_value_init(&values[i]);
        px_point_random(&values[i], &curve, &rng);
    }
    px_value_set(&values[1], &values[0]);
    mpz_sub(values[1].y, curve.modulus, values[0].y);
    mpz_set_ui(values[2].x, 0);
    mpz_set_ui(values[2].y, 0);
    values[2].infinity = true;
    mpz_set_ui(values[3].x, 0); /* on BLS12-381, of order 3 */
    point_from(&values[3], &curve);
    for (size_t i = 0; i < POINTS; i++) {
        load_point(group, &curve, points[i], &values[i]);
    }
    px_value sum;
    px_value_init(&sum);
    for (size_t pair = 0; pair < (size_t)POINTS * POINTS; pair++) {
        test_point r;
        px_point_add(&sum, &curve, &values[pair / POINTS], &values[pair % POINTS]);
        group->ops->add(group, r, points[pair / POINTS], points[pair % POINTS]);
        assert_point(group, &curve, r, &sum);
        px_point_add(&sum, &curve, &sum, &sum);
        group->ops->dbl(group, r, r, 1);
        assert_point(group, &curve, r, &sum);
    }
    for (int step = 0; step < (getenv("PAREXP_TEST_FULL") ? 20000 : 600) / THINNING; step++) {
        const size_t i = px_rng_next(&rng) % POINTS;
        const size_t j = px_rng_next(&rng) % POINTS;
        if (step % 11 == 10) {
            patterned_number(values[j].x, px_domain_bits(&curve) - step % 2, &rng,
                             step % OPERAND_PATTERNS);
            point_from(&values[j], &curve);
            load_point(group, &curve, points[j], &values[j]);
        }
        if (step % 3 == 0) {
            group->ops->dbl(group, points[i], points[j], 1 + i);
            mpz_set_ui(k, 2U << i);
            px_point_multiply(&values[i], &curve, &values[j], k);
        } else {
            group->ops->neg(group, points[j], points[j]);
            px_point_negate(&values[j], &curve, &values[j]);
            group->ops->add_prepared(group, points[i], points[i], points[j]);
            px_point_add(&values[i], &curve, &values[i], &values[j]);
        }
        assert_point(group, &curve, points[i], &values[i]);
    }
    px_rng_exact_bits(k, &rng, 70);
    check_ladder(group, &curve, &values[0], k, 70);
    for (size_t i = 0; i < POINTS; i++) {
        px_value_clear(&values[i]);
    }
    px_value_clear(&sum);
    mpz_clear(k);
    px_free(group);
    px_domain_clear(&curve);
}

static void curves_on_vectors(void **state) {
    (void)state;
    if (PX_IFMA_FEATURES & ~px_cpu_features()) {
        skip();
    }
    const char *const names[] = {"secp256r1", "secp384r1", "secp521r1",       "secp256k1",
                                 "bn254",     "bls12-381", "brainpoolP256r1", "brainpoolP512r1"};
    px_domain curve;
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        named_curve(&curve, names[i]);
        check_vector_curve(curve);
    }
    /* The largest prime and b of each shape. The orders are made up: no point here has a small one.
     */
    const long ends[][2] = {{256, -3}, {400, -3}, {512, -3}, {256, 0}, {260, 0}, {394, 0}, {61, 0}};
    for (size_t i = 0; i < PX_COUNT(ends); i++) {
        tiny_curve(&curve, 5, 0, 7);
        mpz_ui_pow_ui(curve.modulus, 2, ends[i][0]);
        do {
            mpz_sub_ui(curve.modulus, curve.modulus, 1);
        } while (!mpz_probab_prime_p(curve.modulus, 1));
        mpz_set_si(curve.a, ends[i][1]);
        mpz_mod(curve.a, curve.a, curve.modulus);
        assert_null(vector_group(&curve));
        mpz_set_ui(curve.order, 3);
        mpz_set_ui(curve.cofactor, 2);
        assert_null(vector_group(&curve));
        mpz_set_ui(curve.cofactor, 3);
        check_vector_curve(curve);
    }
    named_curve(&curve, "bn254");
    mpz_set_ui(curve.b, 8);
    assert_null(vector_group(&curve));
    px_domain_clear(&curve);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_thread),
        cmocka_unit_test(interleaved_products),
        cmocka_unit_test(teams),
        cmocka_unit_test(largest_elements),
        cmocka_unit_test(curves_on_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void) {
    return 0; /* only the twins exist on this processor */
}
#endif
