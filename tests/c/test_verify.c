/* The verifier passes right results, keeps to its share, and finds a wrong one. */
#include <math.h>

#include "api/api.h"
#include "check.h"

enum { COUNT = 40 };

static parexp_context *context;
static parexp_curve *curve;
static mpz_t numbers[COUNT], results[COUNT], modulus;
static mpz_srcptr list[COUNT];
static parexp_point points[COUNT];

static parexp_status powers(parexp_error *error) {
    parexp_power batch[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        batch[i] = (parexp_power){results[i], numbers[i], numbers[COUNT - 1 - i], modulus};
    }
    return parexp_powmod_batch(context, batch, COUNT, NULL, error);
}

static parexp_status multiples(parexp_error *error) {
    parexp_multiple batch[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        batch[i] = (parexp_multiple){&points[i], curve, numbers[i], NULL};
    }
    return parexp_scalar_mult_batch(context, batch, COUNT, NULL, error);
}

static parexp_status product(parexp_error *error) {
    return parexp_multi_powmod(context, *results, list, list, COUNT, modulus, NULL, error);
}

static parexp_status sum(parexp_error *error) {
    const parexp_point *generators[COUNT] = {0};
    return parexp_multi_scalar_mult(context, points, curve, list, generators, COUNT, NULL, error);
}

static parexp_status short_sums(parexp_error *error) {
    const parexp_point *generators[COUNT] = {0};
    static const size_t counts[] = {1, 2, 3, 1, 2, 3, 0, 4, 4, 4, 4, 12};
    return parexp_multi_scalar_mult_batch(context, points, curve, list, generators, counts,
                                          PX_COUNT(counts), NULL, error);
}

static void a_fault_is_found_at_every_share_but_0(void **state) {
    (void)state;
    parexp_status (*const calls[])(parexp_error *) = {powers, multiples, product, sum, short_sums};
    static const double shares[] = {0, 0.25, 1};
    parexp_error error;
    for (size_t i = 0; i < PX_COUNT(calls) * PX_COUNT(shares); i++) {
        const double share = shares[i % PX_COUNT(shares)];
        assert_int_equal(parexp_set_verify(context, share, NULL), PAREXP_OK);
        assert_ok(calls[i / PX_COUNT(shares)](&error) == PAREXP_OK, error);
        context->verifier.injects = true;
        assert_int_equal(calls[i / PX_COUNT(shares)](&error), share ? PAREXP_WRONG : PAREXP_OK);
        context->verifier.injects = false;
    }
}

static void single_calls_share_one_sample(void **state) {
    (void)state;
    parexp_set_verify(context, 0.1, NULL);
    context->verifier.injects = true;
    int caught = 0;
    for (int i = 0; i < 50; i++) {
        caught += parexp_powmod(context, *results, *list, *list, modulus, NULL, NULL) != PAREXP_OK;
    }
    context->verifier.injects = false;
    assert_int_equal(caught, 5);
}

static void a_share_outside_0_to_1_is_refused(void **state) {
    (void)state;
    assert_int_equal(parexp_set_verify(context, 1.5, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_set_verify(context, NAN, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_set_verify(NULL, 1, NULL), PAREXP_BAD_INPUT);
}

int main(void) {
    context = parexp_open_alone(NULL);
    curve = parexp_curve_open("secp160r1", 0, NULL);
    mpz_init_set_str(modulus, "170141183460469231731687303715884105727", 10);
    for (long i = 0; i < COUNT; i++) {
        mpz_init_set_si(numbers[i], (2 * i - COUNT + 1) * 1000003);
        mpz_init(results[i]);
        parexp_point_init(&points[i]);
        list[i] = numbers[i];
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_found_at_every_share_but_0),
        cmocka_unit_test(single_calls_share_one_sample),
        cmocka_unit_test(a_share_outside_0_to_1_is_refused),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    parexp_close(context);
    return failed;
}
