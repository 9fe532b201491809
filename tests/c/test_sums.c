/* Adders, the algorithms of a sum and its planner, against plain affine arithmetic and mpz_powm. */
#include <string.h>

#include "arith/curve/curve.h"
#include "arith/curve/equation.h"
#include "arith/lanes/adders.h"
#include "base/cpu.h"
#include "check.h"
#include "curve_samples.h"
#include "ops/msm/plan.h"
#include "parexp.h"

enum { POOL = 7, POSITIONS = 11, MOST_ADDERS = 4 };

/* A domain with some of its values, and every adder that this processor has for it. */
typedef struct {
    px_domain domain;
    px_value pool[POOL];
    px_group *group;
    px_adder *adders[MOST_ADDERS];
    size_t adder_count;
    px_rng rng;
} fixture;

/* On a curve the pool is P, -P, 2P, infinity and others, with one of order 2 if x = 0 gives one. */
static void fill_pool(fixture *f) {
    const px_domain *d = &f->domain;
    px_value *pool = f->pool;
    for (size_t i = 0; i < POOL; i++) {
        px_value_init(&pool[i]);
        for (int tries = 0; d->kind != PX_RESIDUES && tries < 200; tries++) {
            px_rng_below(pool[i].x, &f->rng, d->modulus);
            mpz_fdiv_r_2exp(pool[i].x, pool[i].x, i == 4 && tries == 0 ? 0 : px_domain_bits(d));
            if (px_curve_solve(pool[i].y, d, pool[i].x, false)) {
                break;
            }
        }
        if (d->kind == PX_RESIDUES) {
            px_rng_below(pool[i].x, &f->rng, d->modulus);
        }
    }
    if (d->kind == PX_RESIDUES) {
        mpz_sub_ui(pool[1].x, d->modulus, 1);
        return;
    }
    px_point_negate(&pool[1], d, &pool[0]);
    px_point_add(&pool[2], d, &pool[0], &pool[0]);
    px_point_add(&pool[3], d, &pool[0], &pool[1]);
}

static void open_fixture(fixture *f) {
    const px_domain *d = &f->domain;
    px_error error;
    f->rng = px_rng_make(15, mpz_getlimbn(d->modulus, 0));
    fill_pool(f);
    const px_kernel *kernel = NULL;
    for (size_t i = 0; !kernel; i++) {
        const px_kernel *each = px_kernel_at(i);
        const bool fits =
            !each->takes_threads &&
            px_kernel_worth_timing(each, d->kind, px_domain_bits(d), px_cpu_features());
        kernel = fits ? each : NULL;
    }
    f->group = px_group_create(d, &(px_group_config){.kernel = kernel}, &error);
    assert_ok(f->group, error);
    f->adders[0] = px_adder_create(f->group, d);
    f->adder_count = 1;
    for (size_t i = 0, last = 0; !last; i++) {
        last = !px_lanes_kernels[i];
        const px_lanes_kernel *lanes = last ? &px_lanes_portable : px_lanes_kernels[i];
        if (!(lanes->features & ~px_cpu_features()) && lanes->takes(d)) {
            f->adders[f->adder_count++] = px_lane_adder_create(lanes, f->group, d);
        }
    }
}

static void close_fixture(fixture *f) {
    for (size_t i = 0; i < f->adder_count; i++) {
        px_free(f->adders[i]);
    }
    for (size_t i = 0; i < POOL; i++) {
        px_value_clear(&f->pool[i]);
    }
    px_free(f->group);
    px_domain_clear(&f->domain);
}

/* Each length and shape of prime in the lanes, a curve that the group maps, and tiny ones. */
static void on_every_curve(void (*test)(fixture *f)) {
    static const char *const names[] = {"secp160r1",       "P-256",     "secp256k1", "bn254",
                                        "brainpoolP320r1", "bls12-381", "P-384",     "P-521",
                                        "brainpoolP512r1", "sect163k1", "sect113r1"};
    for (size_t i = 0; i < PX_COUNT(names) + 3; i++) {
        fixture f;
        px_error error;
        if (i < PX_COUNT(names)) {
            px_domain_init(&f.domain);
            assert_ok(px_curve_lookup(&f.domain, names[i], 0, &error), error);
        } else if (i < PX_COUNT(names) + 2) {
            sample_small_curve(&f.domain, PX_PRIME_CURVE, i % 2 ? 11 : 97, 2, 0);
        } else {
            sample_small_curve(&f.domain, PX_BINARY_CURVE, 0x13, 1, 1);
        }
        open_fixture(&f);
        test(&f);
        close_fixture(&f);
    }
}

static void assert_element(fixture *f, const mp_limb_t *element, const px_value *expected) {
    mp_limb_t flat[128];
    px_value found;
    px_value_init(&found);
    f->group->ops->store(f->group, flat, element);
    px_unflatten(&found, &f->domain, flat);
    if (!px_value_equal(&found, expected)) {
        fail_msg("a wrong result on '%s', of %zu bits", f->domain.name, px_domain_bits(&f->domain));
    }
    px_value_clear(&found);
}

static void add_special_pairs(fixture *f, px_adder *adder) {
    static const size_t pairs[][2] = {{0, 0}, {0, 1}, {4, 4}};
    const size_t flat = px_flat_limbs(&f->domain);
    const size_t entry = 2 * adder->row_limbs;
    mp_limb_t *rows = px_alloc_limbs((POOL + POSITIONS) * entry + f->group->limbs);
    mp_limb_t *element = rows + (POOL + POSITIONS) * entry;
    mp_limb_t *flats = px_alloc_limbs(POOL * flat);
    px_value expected[2];
    px_value_init(&expected[0]);
    px_value_init(&expected[1]);
    for (size_t i = 0; i < POOL; i++) {
        px_flatten(flats + i * flat, &f->domain, &f->pool[i]);
    }
    assert_true(adder->ops->load(adder, rows, flats, flat, POOL, true));
    px_point_add(&expected[0], &f->domain, &f->pool[5], &f->pool[6]);
    for (size_t test = 0; test < PX_COUNT(pairs) * POSITIONS; test++) {
        const size_t *pair = pairs[test / POSITIONS];
        px_addition additions[POSITIONS];
        for (size_t i = 0; i < POSITIONS; i++) {
            const bool special = i == test % POSITIONS;
            additions[i] =
                (px_addition){rows + (POOL + i) * entry, rows + (special ? pair[0] : 5) * entry,
                              rows + (special ? pair[1] : 6) * entry};
        }
        adder->ops->add(adder, additions, POSITIONS);
        px_point_add(&expected[1], &f->domain, &f->pool[pair[0]], &f->pool[pair[1]]);
        for (size_t i = 0; i < POSITIONS; i++) {
            const mp_limb_t *sum = additions[i].r;
            f->group->ops->identity(f->group, element);
            if (sum) {
                adder->ops->unload(adder, element, &sum, 1);
            }
            assert_element(f, element, &expected[i == test % POSITIONS]);
        }
    }
    px_value_clear(&expected[0]);
    px_value_clear(&expected[1]);
    px_free(rows);
    px_free(flats);
}

static void load_a_bad_point(fixture *f, px_adder *adder) {
    const size_t flat = px_flat_limbs(&f->domain);
    mp_limb_t *rows = px_alloc_limbs((size_t)2 * POSITIONS * adder->row_limbs);
    mp_limb_t *flats = px_alloc_limbs(POSITIONS * flat);
    px_value bad;
    px_error unused;
    px_value_init(&bad);
    while (px_point_check(&f->domain, &bad, &unused)) {
        mpz_add_ui(bad.y, bad.y, 1);
    }
    for (size_t position = 0; position <= POSITIONS; position++) {
        for (size_t i = 0; i < POSITIONS; i++) {
            px_flatten(flats + i * flat, &f->domain, i == position ? &bad : &f->pool[i % POOL]);
        }
        assert_int_equal(adder->ops->load(adder, rows, flats, flat, POSITIONS, true),
                         position == POSITIONS);
    }
    px_value_clear(&bad);
    px_free(rows);
    px_free(flats);
}

static void try_each_position(fixture *f) {
    for (size_t i = 0; i < f->adder_count; i++) {
        add_special_pairs(f, f->adders[i]);
        load_a_bad_point(f, f->adders[i]);
    }
}

static void adders_take_a_special_case_and_refuse_a_bad_point_in_each_position(void **state) {
    (void)state;
    on_every_curve(try_each_position);
}

/* Draws terms from the pool, with scalars of all lengths up to `bits`, and sums them pool-wise. */
static mp_limb_t *draw_terms(fixture *f, px_terms *terms, px_value *expected, size_t bits) {
    const px_domain *d = &f->domain;
    mp_limb_t *records = px_alloc_limbs(terms->count * px_record_limbs(terms));
    mpz_t totals[POOL], k;
    px_value part;
    px_value_init(&part);
    mpz_init(k);
    for (size_t i = 0; i < POOL; i++) {
        mpz_init(totals[i]);
    }
    for (size_t i = 0; i < terms->count; i++) {
        const uint64_t choice = px_rng_next(&f->rng);
        const size_t index = (choice >> 8) % POOL;
        if (choice % 8 == 0) {
            mpz_ui_pow_ui(k, 2, choice % 16 ? bits : 0);
            mpz_sub_ui(k, k, 1);
        } else if (choice % 8 > 1) { /* otherwise the scalar before comes again */
            px_rng_exact_bits(k, &f->rng, choice % 8 > 3 ? bits : 1 + (choice >> 16) % bits);
        }
        mp_limb_t *record = records + i * px_record_limbs(terms);
        px_flatten(record, d, &f->pool[index]);
        if (!f->pool[index].infinity) {
            px_limbs_from_mpz(record + terms->flat_limbs, terms->scalar_limbs, k);
            mpz_add(totals[index], totals[index], k);
        }
    }
    mpz_set_ui(expected->x, d->kind == PX_RESIDUES && mpz_cmp_ui(d->modulus, 1) > 0);
    expected->infinity = d->kind != PX_RESIDUES;
    for (size_t i = 0; i < POOL; i++) {
        if (d->kind == PX_RESIDUES) {
            mpz_powm(part.x, f->pool[i].x, totals[i], d->modulus);
            mpz_mul(expected->x, expected->x, part.x);
            mpz_mod(expected->x, expected->x, d->modulus);
        } else {
            px_point_multiply(&part, d, &f->pool[i], totals[i]);
            px_point_add(expected, d, expected, &part);
        }
        mpz_clear(totals[i]);
    }
    mpz_clear(k);
    px_value_clear(&part);
    terms->records = records;
    return records;
}

/* Sums the terms in two ranges of bit positions, or with the endomorphism in one. */
static void sum_in_ranges(fixture *f, px_adder *adder, px_terms terms, const px_msm_method *method,
                          const px_value *expected) {
    px_summer summer = {&f->domain, f->group, .adder = adder};
    mp_limb_t *sums = px_alloc_limbs(2 * f->group->limbs);
    mp_limb_t *upper = sums + f->group->limbs;
    terms.high = method->split ? SIZE_MAX : px_rng_next(&f->rng) % (64 * terms.scalar_limbs + 3);
    assert_int_equal(px_msm_tile(&summer, sums, &terms, method), PX_OK);
    if (!method->split) {
        terms.low = terms.high;
        terms.high = SIZE_MAX;
        assert_int_equal(px_msm_tile(&summer, upper, &terms, method), PX_OK);
        f->group->ops->add(f->group, sums, sums, upper);
    }
    assert_element(f, sums, expected);
    px_summer_trim(&summer, 0);
    px_free(sums);
}

static void sum_by_each_method(fixture *f) {
    /* The last fills several batches, and its windows take several passes. */
    static const struct {
        size_t count, bits;
        int window, bucket_window;
    } sizes[] = {{0, 1, 1, 1}, {1, 64, 1, 2}, {2, 9, 8, 1}, {9, 150, 4, 3}, {900, 24, 2, 13}};
    const bool splits = mpz_cmp_ui(f->domain.cofactor, 1) == 0 && f->group->ops->split;
    for (size_t i = 0; i < PX_COUNT(sizes); i++) {
        px_value expected;
        px_value_init(&expected);
        px_terms terms = {.count = sizes[i].count,
                          .flat_limbs = px_flat_limbs(&f->domain),
                          .scalar_limbs = px_limbs_for(sizes[i].bits),
                          .unchecked.to = PX_MIN(sizes[i].count, 20)};
        mp_limb_t *records = draw_terms(f, &terms, &expected, sizes[i].bits);
        for (int split = 0; split <= splits; split++) {
            sum_in_ranges(f, NULL, terms,
                          &(px_msm_method){PX_STRAUS, sizes[i].window, .split = split}, &expected);
        }
        for (size_t j = 0; j < f->adder_count; j++) {
            sum_in_ranges(f, f->adders[j], terms,
                          &(px_msm_method){PX_BATCHED_STRAUS, .window = sizes[i].window},
                          &expected);
            sum_in_ranges(f, f->adders[j], terms,
                          &(px_msm_method){PX_PIPPENGER, .window = sizes[i].bucket_window},
                          &expected);
            const px_msm_method halved = {PX_PIPPENGER, sizes[i].bucket_window, true,
                                          .span = f->group->split_bits + 1};
            if (splits && f->adders[j]->ops->twist) {
                sum_in_ranges(f, f->adders[j], terms, &halved, &expected);
            }
        }
        px_free(records);
        px_value_clear(&expected);
    }
}

static void sums_on_curves_agree_with_affine_arithmetic(void **state) {
    (void)state;
    on_every_curve(sum_by_each_method);
}

static void products_agree_with_mpz_powm(void **state) {
    (void)state;
    static const size_t bits_and_twos[][2] = {{1, 0},  {1, 1},    {2, 0},
                                              {64, 0}, {130, 70}, {1040, 0}};
    for (size_t i = 0; i < PX_COUNT(bits_and_twos); i++) {
        fixture f;
        px_rng rng = px_rng_make(15, i);
        px_domain_init(&f.domain);
        px_rng_exact_bits(f.domain.modulus, &rng, bits_and_twos[i][0]);
        mpz_setbit(f.domain.modulus, 0);
        mpz_mul_2exp(f.domain.modulus, f.domain.modulus, bits_and_twos[i][1]);
        open_fixture(&f);
        sum_by_each_method(&f);
        close_fixture(&f);
    }
}

static px_msm_query made_up_query(size_t count) {
    return (px_msm_query){
        .group =
            {.dbl = 3e-7, .add = 6e-7, .add_prepared = 4e-7, .convert = 3e-6, .element_bytes = 144},
        .adders = {{3e-7, 3e-6, 3e-7, 1e-8, 96, 512}, {1e-7, 4e-6, 1e-7, 2e-7, 128, 768}},
        .processors.local = {.latency = 1e-6, .latency_per_byte = 1e-10},
        .on_curve = true,
        .record_bytes = 144,
        .count = count,
        .bits = 255,
        .mean_bits = 255,
        .ranks = 1,
        .threads = 1,
        .algorithms = ~0U};
}

static void the_planner_follows_the_size_and_the_messages(void **state) {
    (void)state;
    px_msm_query q = made_up_query(1);
    assert_int_equal(px_plan_msm(&q).method.algorithm, PX_STRAUS);
    q.count = 16;
    assert_int_equal(px_plan_msm(&q).method.algorithm, PX_BATCHED_STRAUS);
    q.count = 65536;
    const px_msm_plan alone = px_plan_msm(&q);
    assert_true(alone.method.algorithm == PX_PIPPENGER && alone.lanes && alone.rounds == 1);
    assert_in_range(alone.method.window, 12, 15);

    q.ranks = 64;
    px_msm_plan plan = px_plan_msm(&q);
    assert_int_equal(px_msm_ranks(&plan), 64);
    assert_true(plan.seconds > alone.seconds / 64 && plan.seconds < alone.seconds / 16);
    size_t counts[4096], dealt = 0;
    px_msm_deal(counts, &plan, q.count, NULL);
    for (int column = 0; column < plan.columns; column++) {
        dealt += counts[column];
    }
    assert_int_equal(dealt, q.count);
    assert_true(counts[plan.columns - 1] > q.count / (size_t)plan.columns);
    assert_int_equal(px_msm_cut(&plan, plan.bit_parts), 256);

    q.processors.first_remote = 8;
    q.processors.remote = (px_link){.latency = 1e-4, .latency_per_byte = 1e-7};
    plan = px_plan_msm(&q);
    assert_int_equal(px_msm_ranks(&plan), 8);

    q = made_up_query((size_t)1 << 24);
    assert_true(px_plan_msm(&q).rounds * (128 << 20) > q.count * (144 + 256));
}

static void the_library_names_a_bad_term_and_keeps_the_result(void **state) {
    (void)state;
    parexp_error error;
    parexp_context *context = parexp_open_alone(&error);
    mpz_t x, e, m;
    mpz_init_set_ui(x, 4);
    mpz_init_set_si(e, -13);
    mpz_init_set_ui(m, 497);
    const mpz_srcptr bases[] = {x, x, m, NULL};
    const mpz_srcptr exponents[] = {e, m, e, e};
    assert_ok(parexp_multi_powmod(context, x, bases, exponents, 2, m, NULL, &error) == PAREXP_OK,
              error);
    assert_int_equal(mpz_get_ui(x), 242); /* 4^484 */
    for (size_t count = 3; count <= 4; count++) {
        assert_int_equal(parexp_multi_powmod(context, x, bases, exponents, count, m, NULL, &error),
                         PAREXP_BAD_INPUT);
        assert_non_null(strstr(error.message, count == 3 ? "term 2: a negative" : "term 3"));
    }
    assert_int_equal(parexp_multi_powmod(context, x, NULL, NULL, 1, m, NULL, NULL),
                     PAREXP_BAD_INPUT);
    assert_int_equal(mpz_get_ui(x), 242);

    parexp_curve *curve = parexp_curve_parse("p = 97\na = 2\nb = 3\ngx = 3\ngy = 6", &error);
    parexp_point sum;
    parexp_point_init(&sum);
    mpz_set_ui(e, 1);
    const parexp_point *generators[] = {NULL, NULL};
    assert_ok(parexp_multi_scalar_mult(context, &sum, curve, exponents + 2, generators, 2, NULL,
                                       &error) == PAREXP_OK,
              error);
    assert_true(mpz_cmp_ui(sum.x, 80) == 0 && mpz_cmp_ui(sum.y, 10) == 0);
    parexp_point_clear(&sum);
    parexp_curve_close(curve);
    mpz_clears(x, e, m, NULL);
    parexp_close(context);
}

static void a_prepared_table_refuses_what_it_is_not_for(void **state) {
    (void)state;
    parexp_error error;
    parexp_context *context = parexp_open_alone(&error);
    mpz_t x, m;
    mpz_init_set_ui(x, 4);
    mpz_init_set_ui(m, 497);
    const mpz_srcptr numbers[] = {x, x, NULL};
    assert_null(parexp_prepare_bases(context, numbers, 3, m, NULL, &error));
    assert_int_equal(error.index, 2);
    assert_null(parexp_prepare_bases(context, NULL, 1, m, NULL, &error));
    assert_null(parexp_prepare_points(context, NULL, NULL, 0, NULL, &error));
    parexp_table *set = parexp_prepare_bases(context, numbers, 2, m, NULL, &error);
    parexp_table *table = parexp_table_open(context, x, m, NULL, &error);
    assert_int_equal(parexp_table_powmod(set, x, x, &error), PAREXP_BAD_INPUT);
    assert_non_null(strstr(error.message, "call parexp_table_multi_powmod"));
    assert_int_equal(parexp_table_multi_powmod(table, x, numbers, 2, &error), PAREXP_BAD_INPUT);
    assert_non_null(strstr(error.message, "call parexp_table_powmod"));
    assert_int_equal(parexp_table_multi_powmod(set, x, numbers, 1, &error), PAREXP_BAD_INPUT);
    assert_non_null(strstr(error.message, "for 2 prepared bases"));
    assert_int_equal(parexp_table_multi_powmod(set, x, numbers + 1, 2, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_table_multi_powmod(set, NULL, numbers, 2, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_table_multi_powmod(NULL, x, numbers, 2, NULL), PAREXP_BAD_INPUT);
    assert_ok(parexp_table_multi_powmod(set, x, numbers, 2, &error) == PAREXP_OK, error);
    assert_int_equal(mpz_get_ui(x), 65536 % 497);
    mpz_set_ui(x, 1); /* the table has its own copy of the bases */
    assert_ok(parexp_table_multi_powmod(set, x, numbers, 2, &error) == PAREXP_OK, error);
    assert_int_equal(mpz_get_ui(x), 16);
    mpz_clears(x, m, NULL);
    parexp_close(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adders_take_a_special_case_and_refuse_a_bad_point_in_each_position),
        cmocka_unit_test(sums_on_curves_agree_with_affine_arithmetic),
        cmocka_unit_test(products_agree_with_mpz_powm),
        cmocka_unit_test(the_planner_follows_the_size_and_the_messages),
        cmocka_unit_test(the_library_names_a_bad_term_and_keeps_the_result),
        cmocka_unit_test(a_prepared_table_refuses_what_it_is_not_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
