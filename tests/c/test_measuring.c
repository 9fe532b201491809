/* The median's interval, the seeded inputs, and the test for oversubscription. */
#include <math.h>

#include "base/stats.h"
#include "bench/case.h"
#include "check.h"

static px_estimate of_first_integers(size_t count) {
    static double values[2000];
    for (size_t i = 0; i < count; i++) {
        values[i] = (double)(count - i);
    }
    return px_median(values, count);
}

/* The ranks are those of the sign test's tables. */
static void test_the_medians_interval(void **state) {
    (void)state;
    static const int table[][3] = {
        {6, 1, 6}, {9, 2, 8}, {20, 6, 15}, {100, 40, 61}, {2000, 956, 1045}};
    for (size_t i = 0; i < PX_COUNT(table); i++) {
        const px_estimate estimate = of_first_integers((size_t)table[i][0]);
        assert_true(estimate.median == (table[i][0] + 1) / 2.0);
        assert_int_equal((int)estimate.low, table[i][1]);
        assert_int_equal((int)estimate.high, table[i][2]);
    }
    assert_true(isnan(of_first_integers(5).low));
}

static size_t drawn_weight(const char *recoding, double density, uint64_t round) {
    const size_t bits = 240;
    px_method method = {0};
    px_name_copy(method.recoding, recoding);
    const px_grid grid = {
        .workload = &px_modexp, .bits = {{bits}, 1}, .methods = &method, .density = density};
    px_case c;
    px_request request;
    px_error error;
    assert_ok(px_case_open(&c, &grid, 0, &(px_variant){.operation = px_plain_operation(&px_modexp)},
                           &error),
              error);
    px_request_init(&request, NULL);
    px_case_draw(&request, NULL, &c, round, 0);
    assert_in_range(px_bit_length(request.k), bits - 1, bits);
    mpz_t triple;
    mpz_init(triple);
    mpz_mul_ui(triple, request.k, 3); /* a NAF's digits stand where k and 3k differ */
    const size_t weight =
        *recoding == 'n' ? mpz_hamdist(triple, request.k) : mpz_popcount(request.k);
    mpz_clear(triple);
    px_request_clear(&request);
    px_case_close(&c);
    return weight;
}

static void test_a_fixed_density_is_exact(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 20; round++) {
        assert_int_equal(drawn_weight("binary", 1, round), 240);
        assert_int_equal(drawn_weight("binary", 1.0 / 3, round), 80);
        assert_int_equal(drawn_weight("binary", 0.0001, round), 1);
        assert_int_equal(drawn_weight("naf", 1.0 / 3, round), 80);
        assert_int_equal(drawn_weight("naf", 0.5, round), 120);
    }
}

static void test_oversubscription(void **state) {
    (void)state;
    px_place places[4] = {{.machine = 1, .cpus = {{1}}},
                          {.machine = 1, .cpus = {{2}}},
                          {.machine = 2, .cpus = {{15}}},
                          {.machine = 1, .cpus = {{2}}}};
    const px_world world = {.size = 4, .places = places};
    px_places_share_out(places, 4);
    assert_false(px_world_oversubscribed(&world, 3, 1));
    assert_true(px_world_oversubscribed(&world, 4, 1)); /* two ranks on one CPU */
    assert_true(px_world_oversubscribed(&world, 1, 2)); /* bound to fewer CPUs than threads */
    assert_int_equal(px_ranks_with_cores(&world, 4, 1), 3);

    places[0].cpus = places[1].cpus = (cpu_set_t){{15}};
    px_places_share_out(places, 4);
    assert_false(px_world_oversubscribed(&world, 3, 2));
    assert_true(px_world_oversubscribed(&world, 2, 3));
    places[0].cpu_quota = places[1].cpu_quota = 3;
    px_places_share_out(places, 4);
    assert_true(px_world_oversubscribed(&world, 2, 2));
}

static void test_a_binding_is_written_as_ranges(void **state) {
    (void)state;
    const px_place place = {.cpus = {{0x800000000000010f, 1}}};
    char text[32];
    px_place_binding(&place, text, sizeof text);
    assert_string_equal(text, "0-3,8,63-64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_medians_interval),
        cmocka_unit_test(test_a_fixed_density_is_exact),
        cmocka_unit_test(test_oversubscription),
        cmocka_unit_test(test_a_binding_is_written_as_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
