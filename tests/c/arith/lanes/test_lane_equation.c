/* Points checked and decompressed in lanes, against the same done singly. */
#include <stdlib.h>

#include "arith/curve/equation.h"
#include "arith/lanes/equation.h"
#include "base/cpu.h"
#include "check.h"
#include "curve_samples.h"

enum { MOST = 1100 };

/* Half of all x have no point. Some given y are wrong, and some coordinates are out of range. */
static px_y_rule draw(px_request *request, px_rng *rng, bool compressed) {
    const px_domain *curve = request->domain;
    px_value *point = &request->base;
    px_rng_below(point->x, rng, curve->modulus);
    const uint64_t choice = px_rng_next(rng) % 32;
    if (choice < 2) {
        choice ? mpz_sub_ui(point->x, curve->modulus, 1) : mpz_set_ui(point->x, 0);
    }
    if (!compressed && !px_curve_solve(point->y, curve, point->x, choice & 1)) {
        px_rng_below(point->y, rng, curve->modulus);
    }
    mpz_ptr spoilt = choice & 1 ? point->x : point->y;
    if (choice >= 28) {
        (choice & 2 ? mpz_add : mpz_sub)(spoilt, spoilt, curve->modulus);
    } else if (choice >= 26) {
        mpz_combit(spoilt, px_rng_next(rng) % px_domain_bits(curve));
    }
    point->infinity = choice == 2;
    return compressed ? (px_y_rule)(PX_Y_EVEN + px_rng_next(rng) % 4) : PX_Y_GIVEN;
}

/* The rows take turns among the curves, and between given and compressed points. */
static void compare(const px_domain *curves, size_t curve_count, size_t count) {
    static px_request requests[MOST];
    static px_value expected[MOST];
    px_y_rule rules[MOST];
    bool good[MOST];
    px_error error = {0};
    px_rng rng = px_rng_make(count, mpz_get_ui(curves->modulus));
    for (size_t i = 0; i < count; i++) {
        px_request_init(&requests[i], &curves[i / 2 % curve_count]);
        px_y_rule rule = rules[i] = draw(&requests[i], &rng, i % 2);
        px_value_init(&expected[i]);
        px_value_set(&expected[i], &requests[i].base);
        good[i] = px_point_finish(&expected[i], &rule, requests[i].domain, &error);
    }
    px_lanes_finish_points(requests, rules, count);
    size_t wanted = 0, finished = 0;
    for (size_t i = 0; i < count; i++) {
        wanted += good[i] && !expected[i].infinity;
        finished += rules[i] == PX_Y_CHECKED;
        assert_int_equal(px_point_finish(&requests[i].base, &rules[i], requests[i].domain, &error),
                         good[i]);
        assert_true(!good[i] || px_value_equal(&requests[i].base, &expected[i]));
        px_request_clear(&requests[i]);
        px_value_clear(&expected[i]);
    }
    if (px_cpu_features() & PX_CPU_FMA && px_domain_bits(curves) > 100) {
        assert_true(finished >= wanted - (curve_count > 1 ? wanted / 10 : 1));
    }
}

static void on_this_kernel(void) {
    static const char *const names[] = {
        "P-256", "P-224",     "secp256k1", "P-384",           "P-521",          "secp224k1",
        "bn254", "bls12-381", "secp112r2", "brainpoolP320r1", "brainpoolP512r1"};
    px_domain curves[PX_COUNT(names)];
    px_error error = {0};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        px_domain_init(&curves[i]);
        assert_ok(px_curve_lookup(&curves[i], names[i], 1, &error), error);
        compare(&curves[i], 1, 150 + i);
    }
    compare(curves, 3, MOST);
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        px_domain_clear(&curves[i]);
    }
    /* Here y = 0 is common, and has only one encoding. */
    for (const unsigned long *p = (const unsigned long[]){5, 7, 97, 103, 0}; *p; p++) {
        sample_small_curve(curves, PX_PRIME_CURVE, *p, 2, 3);
        compare(curves, 1, 400);
        px_domain_clear(curves);
    }
}

static void lanes_finish_the_good_points_and_no_others(void **state) {
    (void)state;
    on_this_kernel();
    setenv("PAREXP_DISABLE", "ifma", 1);
    on_this_kernel();
}

static size_t allocations;

static void *allocate(size_t size) {
    allocations++;
    return malloc(size);
}

static void *reallocate(void *memory, size_t old_size, size_t size) {
    (void)old_size;
    allocations++;
    return realloc(memory, size);
}

/* The set-up's integers lie on the stack, where GMP must not try to grow them. */
static void checking_allocates_nothing(void **state) {
    (void)state;
    px_domain curve;
    px_request requests[64];
    px_y_rule rules[PX_COUNT(requests)];
    px_domain_init(&curve);
    assert_true(px_curve_lookup(&curve, "P-521", 1, &(px_error){0}));
    for (size_t i = 0; i < PX_COUNT(requests); i++) {
        requests[i] = (px_request){.domain = &curve, .base = {{*curve.gx}, {*curve.gy}, false}};
        rules[i] = PX_Y_GIVEN;
    }
    mp_set_memory_functions(allocate, reallocate, NULL);
    px_lanes_finish_points(requests, rules, PX_COUNT(requests));
    mp_set_memory_functions(NULL, NULL, NULL);
    assert_int_equal(allocations, 0);
    px_domain_clear(&curve);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checking_allocates_nothing),
        cmocka_unit_test(lanes_finish_the_good_points_and_no_others)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
