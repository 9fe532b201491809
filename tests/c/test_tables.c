/* Fixed bases through parexp.h, against GMP and the plain affine curve code. */
#include <string.h>

#include "arith/curve/curve.h"
#include "arith/lanes/lanes.h"
#include "base/cpu.h"
#include "check.h"
#include "curve_samples.h"
#include "ops/fixed_base/choose.h"
#include "parexp.h"

enum { MOST = 700 };

static parexp_context *context;
static parexp_error error;
static px_rng rng;
static mpz_t scalars[MOST], powers[MOST];
static mpz_srcptr scalar_list[MOST];
static mpz_ptr power_list[MOST];
static parexp_point points[MOST];
static int tables_built;

static void count_tables(void *data, bool warning, const char *line) {
    (void)data;
    tables_built += !warning && strncmp(line, "table for", 9) == 0;
}

static int set_up(void **state) {
    (void)state;
    context = parexp_open_alone(NULL);
    parexp_listen(context, count_tables, NULL);
    rng = px_rng_make(15, 1);
    for (size_t i = 0; i < MOST; i++) {
        mpz_inits(scalars[i], powers[i], NULL);
        parexp_point_init(&points[i]);
        scalar_list[i] = scalars[i];
        power_list[i] = powers[i];
    }
    return context == NULL;
}

static int tear_down(void **state) {
    (void)state;
    for (size_t i = 0; i < MOST; i++) {
        mpz_clears(scalars[i], powers[i], NULL);
        parexp_point_clear(&points[i]);
    }
    parexp_close(context);
    return 0;
}

/* Mostly of full length; among them 0, all ones, one bit, short ones, long ones and negatives. */
static void draw_scalars(size_t count, size_t bits, bool negatives) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t kind = px_rng_next(&rng) % 16;
        const size_t any = 1 + px_rng_next(&rng) % bits;
        px_rng_exact_bits(scalars[i], &rng, kind == 0 ? any : kind == 1 ? bits + any : bits);
        if (kind >= 2 && kind <= 4) {
            mpz_ui_pow_ui(scalars[i], 2, kind == 2 ? 0 : kind == 3 ? bits : any - 1);
            mpz_sub_ui(scalars[i], scalars[i], kind < 4);
        } else if (kind == 5 && negatives) {
            mpz_neg(scalars[i], scalars[i]);
        }
    }
}

/* Each shape of table, in the group and in each kind of lanes that takes the domain. */
static bool shape_at(parexp_table_options *options, size_t index, const px_domain *domain) {
    static const parexp_table_options shapes[] = {{.requests = 50},
                                                  {.requests = 200, .batch = 100},
                                                  {.kind = "bgmw", .teeth = 1},
                                                  {.kind = "bgmw", .teeth = 4},
                                                  {.kind = "comb", .teeth = 1, .spacing = 1},
                                                  {.kind = "comb", .teeth = 5, .spacing = 1},
                                                  {.kind = "comb", .teeth = 4, .spacing = 3},
                                                  {.kind = "comb", .teeth = 6, .spacing = 1000}};
    const size_t combs = 4;
    if (index < PX_COUNT(shapes)) {
        *options = shapes[index];
        options->kernel =
            index >= PX_COUNT(shapes) - combs && domain->kind == PX_RESIDUES ? "plain" : NULL;
        return true;
    }
    index -= PX_COUNT(shapes);
    if (px_cpu_features() & PX_CPU_IFMA && strcmp(domain->name, "secp256r1") == 0) {
        if (index < PX_COUNT(shapes)) { /* this group keeps its points in vectors */
            *options = shapes[index];
            options->kernel = "fixed-ifma";
            return true;
        }
        index -= PX_COUNT(shapes);
    }
    for (const px_lanes_kernel *const *lanes = px_lanes_kernels; *lanes; lanes++) {
        if (!((*lanes)->features & ~px_cpu_features()) && (*lanes)->takes(domain)) {
            if (index < combs) {
                *options = shapes[PX_COUNT(shapes) - combs + index];
                options->kernel = (*lanes)->name;
                return true;
            }
            index -= combs;
        }
    }
    return false;
}

static void check_powers(parexp_table *table, const mpz_t base, const mpz_t modulus, size_t count) {
    mpz_t expected;
    mpz_init(expected);
    assert_ok(!parexp_table_powmod_batch(table, power_list, scalar_list, count, &error), error);
    for (size_t i = 0; i < count; i++) {
        mpz_powm(expected, base, scalars[i], modulus);
        assert_int_equal(mpz_cmp(expected, powers[i]), 0);
    }
    mpz_clear(expected);
}

static void test_powers_agree_with_gmp(void **state) {
    (void)state;
    static const struct {
        size_t modulus_bits, twos, bits;
    } cases[] = {{1, 0, 5},    {2, 0, 1},   {1, 1, 9},    {1, 70, 64},  {64, 0, 64},
                 {52, 0, 128}, {90, 3, 65}, {520, 0, 61}, {1030, 0, 40}};
    mpz_t base, common;
    mpz_inits(base, common, NULL);
    px_domain domain;
    px_domain_init(&domain);
    for (size_t c = 0; c < PX_COUNT(cases); c++) {
        px_rng_exact_bits(domain.modulus, &rng, cases[c].modulus_bits);
        mpz_setbit(domain.modulus, 0);
        mpz_mul_2exp(domain.modulus, domain.modulus, cases[c].twos);
        parexp_table_options options;
        for (size_t shape = 0; shape_at(&options, shape, &domain); shape++) {
            px_rng_exact_bits(base, &rng, cases[c].modulus_bits + 9);
            mpz_mul_si(base, base, (long)((shape + c) % 7) - 1);
            mpz_gcd(common, base, domain.modulus);
            options.exponent_bits = cases[c].bits;
            parexp_table *table =
                parexp_table_open(context, base, domain.modulus, &options, &error);
            assert_ok(table, error);
            static const size_t counts[] = {0, 1, 1, 2, 3, 5, 70};
            for (size_t i = 0; i < PX_COUNT(counts); i++) {
                draw_scalars(counts[i], cases[c].bits, mpz_cmp_ui(common, 1) == 0);
                check_powers(table, base, domain.modulus, counts[i]);
            }
            parexp_table_close(table);
        }
    }
    px_domain_clear(&domain);
    mpz_clears(base, common, NULL);
}

static px_value view(const parexp_point *point) {
    return (px_value){{*point->x}, {*point->y}, point->infinity};
}

/* Every shape of table multiplies the point by the first `count` scalars, and by a few alone. */
static void check_multiples(const parexp_curve *curve, const px_domain *domain,
                            const px_value *base, size_t bits, size_t count) {
    static px_value expected[MOST];
    for (size_t i = 0; i < count; i++) {
        px_value_init(&expected[i]);
        px_point_multiply(&expected[i], domain, base, scalars[i]);
    }
    const parexp_point point = {{*base->x}, {*base->y}, base->infinity};
    parexp_table_options options;
    for (size_t shape = 0; shape_at(&options, shape, domain); shape++) {
        options.exponent_bits = bits;
        parexp_table *table = parexp_table_open_point(context, curve, &point, &options, &error);
        assert_ok(table, error);
        assert_ok(!parexp_table_scalar_mult_batch(table, points, scalar_list, count, &error),
                  error);
        for (size_t i = 0; i < count; i++) {
            if (i % 16 == 0 && i + 4 <= count) { /* a few requests share the spare lanes */
                assert_ok(!parexp_table_scalar_mult_batch(table, points + i, scalar_list + i,
                                                          2 + (i / 16 + shape) % 3, &error),
                          error);
            } else if (i % 4 == 3) {
                assert_ok(!parexp_table_scalar_mult(table, &points[i], scalars[i], &error), error);
            }
            const px_value got = view(&points[i]);
            assert_true(px_value_equal(&got, &expected[i]));
        }
        parexp_table_close(table);
    }
    for (size_t i = 0; i < count; i++) {
        px_value_clear(&expected[i]);
    }
}

static void test_multiples_agree_with_affine_code(void **state) {
    (void)state;
    static const struct {
        const char *name;
        size_t bits, count;
    } cases[] = {{"P-256", 256, 27},    {"P-384", 50, 70},     {"P-521", 45, 40},
                 {"secp256k1", 70, 40}, {"secp112r2", 112, 9}, {"brainpoolP256r1", 33, 9},
                 {"sect163k1", 40, 9},  {"random:32", 12, 600}};
    px_value base;
    px_value_init(&base);
    for (size_t c = 0; c < PX_COUNT(cases); c++) {
        parexp_curve *curve = parexp_curve_open(cases[c].name, 1, &error);
        assert_ok(curve, error);
        px_domain domain;
        px_domain_init(&domain);
        px_error cause;
        assert_ok(px_curve_lookup(&domain, cases[c].name, 1, &cause), cause);
        px_point_random(&base, &domain, &rng);
        draw_scalars(cases[c].count, cases[c].bits, true);
        mpz_set(scalars[0], domain.order);
        mpz_sub_ui(scalars[1], domain.order, 1);
        check_multiples(curve, &domain, &base, cases[c].bits, cases[c].count);
        px_domain_clear(&domain);
        parexp_curve_close(curve);
    }
    px_value_clear(&base);
}

/* Infinity and points of every small order meet each special case of the formulas. */
static void test_every_point_of_tiny_curves(void **state) {
    (void)state;
    static sample_points all;
    for (int binary = 0; binary < 2; binary++) {
        parexp_curve *curve = parexp_curve_parse(
            binary ? "polynomial = 0xB\na = 1\nb = 1" : "p = 23\na = 1\nb = 0", &error);
        assert_ok(curve, error);
        px_domain domain;
        sample_small_curve(&domain, binary ? PX_BINARY_CURVE : PX_PRIME_CURVE, binary ? 0xB : 23, 1,
                           binary ? 1 : 0);
        sample_all_points(&all, &domain);
        for (size_t i = 0; i < all.count; i++) {
            draw_scalars(40, 18, true);
            check_multiples(curve, &domain, &all.at[i], 18, 40);
        }
        sample_points_clear(&all);
        px_domain_clear(&domain);
        parexp_curve_close(curve);
    }
}

static void test_a_batch_with_one_base_gets_a_table(void **state) {
    (void)state;
    static parexp_power batch[MOST];
    mpz_t bases[2], modulus, expected;
    mpz_inits(bases[0], bases[1], modulus, expected, NULL);
    px_rng_exact_bits(modulus, &rng, 512);
    mpz_nextprime(modulus, modulus);
    const parexp_method named = {.recoding = "window"};
    for (int trial = 0; trial < 4; trial++) {
        px_rng_below(bases[0], &rng, modulus);
        px_rng_below(bases[1], &rng, modulus);
        draw_scalars(MOST, 96, false);
        px_rng_exact_bits(scalars[3], &rng, 3000);
        for (size_t i = 0; i < MOST; i++) {
            batch[i] =
                (parexp_power){powers[i], bases[trial == 3 && i == MOST - 1], scalars[i], modulus};
        }
        tables_built = 0;
        parexp_set_table_memory(context, trial == 2 ? 0 : 1 << 20);
        assert_ok(!parexp_powmod_batch(context, batch, MOST, trial == 1 ? &named : NULL, &error),
                  error);
        assert_int_equal(tables_built, trial == 0);
        for (size_t i = 0; i < MOST; i++) {
            mpz_powm(expected, batch[i].base, scalars[i], modulus);
            assert_int_equal(mpz_cmp(expected, powers[i]), 0);
        }
    }
    parexp_set_table_memory(context, PX_TABLE_MEMORY);
    mpz_clears(bases[0], bases[1], modulus, expected, NULL);
}

static void test_a_generator_gets_a_table_in_time(void **state) {
    (void)state;
    parexp_curve *curve = parexp_curve_open("secp128r1", 1, &error);
    const parexp_method named = {.recoding = "wnaf"};
    tables_built = 0;
    for (size_t i = 0; i < 300; i++) {
        px_rng_exact_bits(scalars[0], &rng, 127);
        assert_ok(!parexp_scalar_mult(context, points, curve, scalars[0], NULL, NULL, &error),
                  error);
        assert_ok(!parexp_scalar_mult(context, points + 1, curve, scalars[0], NULL, &named, &error),
                  error);
        const px_value got = view(&points[0]), expected = view(&points[1]);
        assert_true(px_value_equal(&got, &expected));
        assert_true(i > 1 || tables_built == 0);
    }
    assert_in_range(tables_built, 1, 8);
    parexp_curve_close(curve);
}

static void test_bad_input_is_refused(void **state) {
    (void)state;
    static const struct {
        parexp_table_options options;
        const char *words;
    } cases[] = {{{.memory = 1}, "fits 1 bytes"},
                 {{.kind = "hash"}, "not 'hash'"},
                 {{.split = "rows"}, "not 'rows'"},
                 {{.teeth = 17}, "teeth"},
                 {{.teeth = -1}, "teeth"},
                 {{.kind = "bgmw", .spacing = 2}, "no spacing"},
                 {{.exponent_bits = SIZE_MAX}, "at most"},
                 {{.ranks = 2}, "mpirun -n 2"},
                 {{.kernel = "bipartite"}, "splits each multiplication"}};
    mpz_set_ui(powers[0], 6);
    mpz_set_ui(powers[1], 21);
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        assert_null(parexp_table_open(context, powers[0], powers[1], &cases[i].options, &error));
        assert_int_equal(error.status, PAREXP_BAD_INPUT);
        assert_ok(strstr(error.message, cases[i].words), error);
    }
    parexp_table *table = parexp_table_open(context, powers[0], powers[1], NULL, &error);
    mpz_set_si(scalars[0], 2);
    mpz_set_si(scalars[1], -2);
    assert_int_equal(parexp_table_powmod_batch(table, power_list, scalar_list, 2, &error),
                     PAREXP_BAD_INPUT);
    assert_ok(strstr(error.message, "request 1: a negative exponent"), error);
    assert_int_equal(mpz_get_ui(powers[0]), 6);
    assert_int_equal(parexp_table_scalar_mult(table, points, scalars[0], NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_table_powmod(NULL, powers[0], scalars[0], NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_table_powmod(table, scalars[0], scalars[0], NULL), PAREXP_OK);
    assert_int_equal(mpz_get_ui(scalars[0]), 15); /* the table is left to parexp_close */
}

static bool always(void *data) {
    (void)data;
    return true;
}

static void test_building_can_be_stopped(void **state) {
    (void)state;
    px_rng_exact_bits(powers[1], &rng, 4096);
    mpz_set_ui(powers[0], 3);
    parexp_stop_when(context, always, NULL);
    assert_null(parexp_table_open(
        context, powers[0], powers[1],
        &(parexp_table_options){.exponent_bits = 1 << 30, .memory = 1 << 20}, &error));
    assert_int_equal(error.status, PAREXP_STOPPED);
    parexp_stop_when(context, NULL, NULL);
}

static void test_the_plan_follows_demand_memory_and_messages(void **state) {
    (void)state;
    const px_table_query usual = {
        .costs = {.dbl = 0.8e-6, .add = 1e-6, .add_prepared = 1e-6, .element_bytes = 512},
        .ranks = 1,
        .processors.local = {.latency = 1e-6, .send = 0.2e-6},
        .bits = 4096,
        .requests = 10000,
        .batch = 1,
        .memory = PX_TABLE_MEMORY};
    px_table_query query = usual;
    px_table_plan plan;
    double seconds = 0;
    for (; query.memory >= 1 << 12; query.memory /= 8) {
        assert_true(px_plan_table(&plan, &query));
        assert_true(plan.bytes <= query.memory);
        assert_true(plan.comb.blocks * plan.comb.teeth * plan.comb.spacing >= query.bits);
        assert_true(px_table_call_seconds(&plan, 1) >= seconds);
        seconds = px_table_call_seconds(&plan, 1);
    }
    query = usual;
    query.requests = 2;
    assert_true(px_plan_table(&plan, &query));
    assert_true(px_comb_entries(&plan.comb) < query.bits / 4);
    query.choices.kind = PX_TABLE_BGMW; /* 4096 / w + 2^w is least at 7, or nearly so at 6 */
    assert_true(px_plan_table(&plan, &query));
    assert_true(plan.comb.bgmw);
    assert_in_range(plan.comb.teeth, 6, 7);

    query = usual;
    query.ranks = 16;
    assert_true(px_plan_table(&plan, &query));
    assert_int_equal(plan.slices, 16);
    query.processors.local.latency = 1e-3;
    assert_true(px_plan_table(&plan, &query));
    assert_int_equal(px_table_ranks(&plan), 1);
    query.batch = query.requests = 1 << 24;
    query.memory = SIZE_MAX;
    assert_true(px_plan_table(&plan, &query));
    assert_int_equal(px_table_ranks(&plan), 16);
    assert_true(plan.copies > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_powers_agree_with_gmp),
        cmocka_unit_test(test_multiples_agree_with_affine_code),
        cmocka_unit_test(test_every_point_of_tiny_curves),
        cmocka_unit_test(test_a_batch_with_one_base_gets_a_table),
        cmocka_unit_test(test_a_generator_gets_a_table_in_time),
        cmocka_unit_test(test_bad_input_is_refused),
        cmocka_unit_test(test_building_can_be_stopped),
        cmocka_unit_test(test_the_plan_follows_demand_memory_and_messages)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
