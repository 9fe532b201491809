/* parexp.h on one process, without MPI. */
#include <string.h>

#include "check.h"
#include "parexp.h"

static const parexp_method plain = {.kernel = "plain"};

static int open_context(void **state) {
    *state = parexp_open_alone(NULL);
    return *state ? 0 : -1;
}

static int close_context(void **state) {
    parexp_close(*state);
    return 0;
}

static void a_result_may_be_an_operand_and_survives_a_failure(void **state) {
    parexp_error error;
    mpz_t x, e, m;
    mpz_init_set_ui(x, 4);
    mpz_init_set_ui(e, 13);
    mpz_init_set_ui(m, 497);
    assert_ok(parexp_powmod(*state, x, x, e, m, &plain, &error) == PAREXP_OK, error);
    assert_int_equal(mpz_get_ui(x), 445);

    const parexp_power powers[] = {{x, x, e, m}, {x, x, e, NULL}};
    assert_int_equal(parexp_powmod_batch(*state, powers, 2, NULL, &error), PAREXP_BAD_INPUT);
    assert_non_null(strstr(error.message, "request 1"));
    assert_int_equal(error.index, 1);
    assert_int_equal(parexp_powmod(*state, x, x, e, m, &(parexp_method){.threads = -2}, NULL),
                     PAREXP_BAD_INPUT);
    assert_int_equal(parexp_powmod(NULL, x, x, e, m, NULL, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_powmod_batch(*state, NULL, 1, NULL, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_powmod_batch(*state, NULL, 0, NULL, NULL), PAREXP_OK);
    assert_int_equal(mpz_get_ui(x), 445);
    mpz_clears(x, e, m, NULL);
}

static void points_multiply_and_add_on_a_curve_of_ones_own(void **state) {
    parexp_error error;
    assert_null(parexp_curve_parse("", &error));
    assert_null(parexp_curve_open("P-255", 0, &error));
    parexp_curve *curve = parexp_curve_parse("p = 97\na = 2\nb = 3\ngx = 3\ngy = 6", &error);
    assert_ok(curve, error);
    parexp_point p, q;
    parexp_point_init(&p);
    parexp_point_init(&q);
    mpz_t k;
    mpz_init_set_ui(k, 2);
    assert_ok(parexp_scalar_mult(*state, &p, curve, k, NULL, &plain, &error) == PAREXP_OK, error);
    assert_int_equal(mpz_get_ui(p.x), 80);
    assert_int_equal(mpz_get_ui(p.y), 10);
    assert_int_equal(parexp_point_add(&p, curve, &p, &q, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_point_parse(&q, curve, "80,87", NULL), PAREXP_OK);
    assert_int_equal(parexp_point_add(&p, curve, &p, &q, NULL), PAREXP_OK);
    assert_true(p.infinity);
    mpz_clear(k);
    parexp_point_clear(&p);
    parexp_point_clear(&q);
    parexp_curve_close(curve);
}

static void points_are_parsed_together_and_written(void **state) {
    (void)state;
    parexp_error error;
    parexp_curve *curve = parexp_curve_parse("p = 97\na = 2\nb = 3", &error);
    const char *texts[] = {"0203", "0303", "0250", "00", "80,87", "0202"};
    const char *const whole[] = {"040306", "04035b", "04500a", "00", "045057"};
    parexp_point points[6];
    for (size_t i = 0; i < 6; i++) {
        parexp_point_init(&points[i]);
    }
    assert_int_equal(parexp_point_parse_batch(points, curve, texts, 6, &error), PAREXP_BAD_INPUT);
    assert_int_equal(error.index, 5);
    assert_int_equal(mpz_sgn(points->x), 0);
    assert_int_equal(parexp_point_parse_batch(NULL, curve, NULL, 0, NULL), PAREXP_OK);
    assert_ok(parexp_point_parse_batch(points, curve, texts, 5, &error) == PAREXP_OK, error);
    char text[7];
    for (size_t i = 0; i < 5; i++) {
        assert_int_equal(parexp_point_format(text, 7, curve, &points[i], "sec1", NULL), PAREXP_OK);
        assert_string_equal(text, whole[i]);
    }
    assert_int_equal(parexp_point_format(text, 6, curve, points, "sec1", NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_point_format(text, 7, curve, points, "evm", NULL), PAREXP_BAD_INPUT);
    mpz_ui_pow_ui(points->x, 2, 9999);
    assert_int_equal(parexp_point_format(text, 7, curve, points, "hex", NULL), PAREXP_BAD_INPUT);
    for (size_t i = 0; i < 6; i++) {
        parexp_point_clear(&points[i]);
    }
    parexp_curve_close(curve);
}

static void a_plan_has_the_papers_rank_count(void **state) {
    parexp_error error;
    parexp_plan plan;
    const parexp_query query = {.bits = 1024, .phi = 1.14, .method = plain};
    assert_ok(parexp_plan_make(*state, &plan, &query, &error) == PAREXP_OK, error);
    assert_int_equal(plan.paper_ranks, 8);
    assert_string_equal(plan.method.schedule, "balanced");
    assert_int_equal(plan.cuts[plan.cut_count - 1], 1024);
    parexp_plan_free(&plan);
    assert_int_equal(parexp_plan_make(*state, &plan, &(parexp_query){0}, NULL), PAREXP_BAD_INPUT);
    parexp_plan_free(&plan);
}

static bool stop_at_once(void *asked) {
    ++*(int *)asked;
    return true;
}

static bool stop_through_the_context(void *context) {
    parexp_stop(context);
    return false;
}

/* Left alone, each of these calls would take many minutes. */
static void a_long_call_stops_and_the_next_one_works(void **state) {
    mpz_t x, e, m;
    mpz_init_set_ui(x, 3);
    mpz_inits(e, m, NULL);
    mpz_setbit(e, 1 << 28);
    mpz_sub_ui(e, e, 12345);
    mpz_setbit(m, 4096);
    mpz_sub_ui(m, m, 1);
    int asked = 0;
    parexp_stop_when(*state, stop_at_once, &asked);
    assert_int_equal(parexp_powmod(*state, x, x, e, m, NULL, NULL), PAREXP_STOPPED);
    parexp_stop_when(*state, stop_through_the_context, *state);
    const parexp_method split = {.schedule = "pipeline", .threads = 2};
    assert_int_equal(parexp_powmod(*state, x, x, e, m, &split, NULL), PAREXP_STOPPED);
    parexp_stop_when(*state, NULL, NULL);
    assert_int_equal(asked, 1);
    assert_int_equal(mpz_get_ui(x), 3);
    parexp_stop(*state); /* no call is in progress */
    mpz_set_ui(e, 5);
    assert_int_equal(parexp_powmod(*state, x, x, e, m, &split, NULL), PAREXP_OK);
    assert_int_equal(mpz_get_ui(x), 243);
    mpz_clears(x, e, m, NULL);
}

static void cuts_are_planned_and_used_until_they_are_removed(void **state) {
    parexp_error error;
    parexp_plan plan;
    const parexp_query query = {.bits = 1024, .phi = 1.14, .method = plain};
    assert_int_equal(parexp_set_cuts(*state, (const size_t[]){900, 600}, 2, &error),
                     PAREXP_BAD_INPUT);
    assert_non_null(strstr(error.message, "600 is out of order"));
    assert_int_equal(parexp_set_cuts(*state, (const size_t[]){600, 900}, 2, &error), PAREXP_OK);
    assert_ok(parexp_plan_make(*state, &plan, &query, &error) == PAREXP_OK, error);
    assert_memory_equal(plan.cuts, ((const size_t[]){600, 900, 1024}), 3 * sizeof(size_t));
    parexp_plan_free(&plan);
    assert_int_equal(parexp_set_cuts(*state, NULL, 0, NULL), PAREXP_OK);
    assert_ok(parexp_plan_make(*state, &plan, &query, &error) == PAREXP_OK, error);
    assert_string_equal(plan.method.schedule, "balanced");
    parexp_plan_free(&plan);
}

/* More kinds of work than the context keeps methods for, with moduli that are new or come again. */
static void a_stream_of_unlike_calls_agrees_with_gmp(void **state) {
    gmp_randstate_t random;
    gmp_randinit_mt(random);
    enum { MOST = 20 };
    mpz_t g[MOST], e[MOST], m[MOST], r[MOST], expected;
    parexp_power powers[MOST];
    mpz_init(expected);
    for (size_t i = 0; i < MOST; i++) {
        mpz_inits(g[i], e[i], r[i], NULL);
        mpz_init_set_ui(m[i], 1);
        powers[i] = (parexp_power){r[i], g[i], e[i], m[i]};
    }
    for (int call = 0; call < 600; call++) {
        const size_t count = call % 3 ? 1 : 1 + gmp_urandomm_ui(random, MOST);
        const unsigned long bits = 60 + 64 * gmp_urandomm_ui(random, 4);
        for (size_t i = 0; i < count; i++) {
            if (call % 7 < 5) {
                mpz_rrandomb(m[i], random, bits + gmp_urandomm_ui(random, 8));
            }
            mpz_urandomb(g[i], random, bits + 8);
            mpz_urandomb(e[i], random, call % 2 ? 17 : bits);
        }
        assert_int_equal(parexp_powmod_batch(*state, powers, count, NULL, NULL), PAREXP_OK);
        for (size_t i = 0; i < count; i++) {
            mpz_powm(expected, g[i], e[i], m[i]);
            assert_int_equal(mpz_cmp(r[i], expected), 0);
        }
    }
    for (size_t i = 0; i < MOST; i++) {
        mpz_clears(g[i], e[i], m[i], r[i], NULL);
    }
    mpz_clear(expected);
    gmp_randclear(random);
}

#define assert_refused(call, cause)                                                                \
    assert_true(!(call) && error.status == PAREXP_BAD_INPUT && strstr(error.message, cause))

static void a_null_argument_is_refused_by_name(void **state) {
    parexp_error error;
    parexp_curve *bare = parexp_curve_parse("p = 97\na = 2\nb = 3", &error);
    parexp_point p;
    parexp_point_init(&p);
    mpz_t k;
    mpz_init_set_ui(k, 7);
    const mpz_srcptr ks[] = {k};
    const parexp_point *const generators[] = {NULL};
    assert_refused(parexp_curve_parse(NULL, &error), "text");
    assert_refused(!parexp_point_add(&p, bare, NULL, &p, &error), "point");
    assert_refused(!parexp_scalar_mult_batch(*state, NULL, 1, NULL, &error), "batch");
    assert_refused(!parexp_scalar_mult(*state, &p, bare, NULL, &p, NULL, &error), "scalar");
    assert_refused(!parexp_multi_powmod(*state, k, ks, ks, 1, NULL, NULL, &error), "modulus");
    assert_refused(!parexp_multi_scalar_mult(*state, &p, bare, ks, generators, 1, NULL, &error),
                   "generator");
    assert_refused(parexp_table_open(*state, NULL, k, NULL, &error), "base");
    assert_refused(parexp_table_open_point(*state, NULL, &p, NULL, &error), "curve");
    parexp_table *table = parexp_table_open(*state, k, k, NULL, &error);
    assert_refused(!parexp_table_powmod(table, k, NULL, &error), "exponent");
    parexp_table_close(table);
    parexp_close(NULL);
    mpz_clear(k);
    parexp_point_clear(&p);
    parexp_curve_close(bare);
}

static void a_communicator_is_refused_before_mpi_starts(void **state) {
    (void)state;
    parexp_error error;
    assert_null(parexp_open(0, &error));
    assert_non_null(strstr(error.message, "MPI"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_may_be_an_operand_and_survives_a_failure),
        cmocka_unit_test(points_multiply_and_add_on_a_curve_of_ones_own),
        cmocka_unit_test(points_are_parsed_together_and_written),
        cmocka_unit_test(a_plan_has_the_papers_rank_count),
        cmocka_unit_test(a_long_call_stops_and_the_next_one_works),
        cmocka_unit_test(cuts_are_planned_and_used_until_they_are_removed),
        cmocka_unit_test(a_stream_of_unlike_calls_agrees_with_gmp),
        cmocka_unit_test(a_null_argument_is_refused_by_name),
        cmocka_unit_test(a_communicator_is_refused_before_mpi_starts),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
