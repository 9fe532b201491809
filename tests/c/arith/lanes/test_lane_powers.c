/* Modular exponentiation in the lanes, against GMP. */
#include <fenv.h>

#include "check.h"
#include "lane_batches.h"
#include "operands.h"

static void set_request(lane_batch *batch, size_t i, size_t bits, size_t exponent_bits, px_rng *rng,
                        unsigned pattern) {
    px_request *request = &batch->requests[i];
    const mpz_ptr modulus = batch->domains[i].modulus;
    request->domain = &batch->domains[i];
    patterned_number(modulus, bits, rng, pattern % OPERAND_PATTERNS);
    mpz_setbit(modulus, 0);
    patterned_number(request->base.x, bits, rng, px_rng_next(rng) % OPERAND_PATTERNS);
    mpz_mod(request->base.x, request->base.x, modulus);
    patterned_number(request->k, exponent_bits, rng, px_rng_next(rng) % OPERAND_PATTERNS);
}

static void check_size(lane_batch *batch, size_t bits, size_t count, px_rng *rng) {
    for (size_t i = 0; i < count; i++) {
        set_request(batch, i, bits, 1 + px_rng_next(rng) % 6, rng, (unsigned)(i + bits));
    }
    assert_int_equal(check_lanes(batch, count, &batch->domains[0]), 0);
}

/* The longest modulus that a count of digits holds, and the shortest that needs the next. */
static void every_count_of_digits(void **state) {
    px_rng rng = px_rng_make(1, 0);
    for (size_t bits = 1; bits < 50; bits += 6) {
        check_size(*state, bits, 8, &rng);
    }
    const size_t dense = full_lane_tests() ? PX_LANES_MAX_MODULUS_BITS / 52 : 64;
    for (size_t digits = 1; digits <= dense; digits++) {
        check_size(*state, 52 * digits - 2, 5, &rng);
        check_size(*state, 52 * digits - 1, 2, &rng);
    }
    const size_t sizes[] = {
        3600, 4096, 4158, 4500, 5000, 6144, 8192, 9000, PX_LANES_MAX_MODULUS_BITS};
    for (size_t i = 0; i < PX_COUNT(sizes); i++) {
        check_size(*state, sizes[i], 4, &rng);
    }
}

/* Narrow registers and shared moduli have a product for each of some lengths, with digits of 52 or
 * 51 bits and up to 8 spare bits. A shorter modulus in the next register changes the product. */
static void every_register_with_shared_and_distinct_moduli(void **state) {
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(2, 0);
    for (size_t bits = 100; bits <= 2100; bits++) {
        const bool at_edge = (bits + 8) % 52 < 6 || (bits + 8) % 51 < 4;
        const size_t count = 1 + px_rng_next(&rng) % 12;
        if (!full_lane_tests() && (!at_edge || px_rng_next(&rng) % 3)) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            set_request(batch, i, i < 8 ? bits : 1 + px_rng_next(&rng) % bits, 5, &rng,
                        (unsigned)px_rng_next(&rng));
            if (i < 8 && bits % 2) {
                batch->requests[i].domain = &batch->domains[0];
                mpz_mod(batch->requests[i].base.x, batch->requests[i].base.x,
                        batch->domains[0].modulus);
            }
        }
        assert_int_equal(check_lanes(batch, count, &batch->domains[0]), 0);
    }
}

static void every_window_with_shared_and_distinct_exponents(void **state) {
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(3, 0);
    for (size_t length = 1; length < 5000; length += 1 + length / 3) {
        for (size_t i = 0; i < 8; i++) {
            set_request(batch, i, 130, i ? 1 + px_rng_next(&rng) % length : length, &rng, 1);
        }
        assert_int_equal(check_lanes(batch, 8, &batch->domains[0]), 0);
        for (size_t i = 1; i < 8; i++) {
            mpz_set(batch->requests[i].k, batch->requests[0].k);
        }
        assert_int_equal(check_lanes(batch, 8, &batch->domains[0]), 0);
    }
    for (unsigned long k = 0; k < 70; k++) {
        mpz_set_ui(batch->requests[0].k, k < 69 ? k : 65537);
        assert_int_equal(check_lanes(batch, 1, &batch->domains[0]), 0);
    }
}

static void paillier_shares_its_modulus_and_exponent(void **state) {
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(4, 0);
    px_domain *domain = &batch->domains[0];
    px_rng_exact_bits(batch->requests[0].k, &rng, 512);
    mpz_setbit(batch->requests[0].k, 0);
    mpz_mul(domain->modulus, batch->requests[0].k, batch->requests[0].k);
    for (size_t i = 0; i < 9; i++) {
        batch->requests[i].domain = domain;
        mpz_set(batch->requests[i].k, batch->requests[0].k);
        px_rng_below(batch->requests[i].base.x, &rng, batch->requests[0].k);
    }
    mpz_set(batch->requests[3].base.x, batch->requests[0].k); /* its square is 0 */
    assert_int_equal(check_lanes(batch, 9, domain), 0);
}

static void every_count_with_mixed_sizes(void **state) {
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(5, 0);
    for (size_t count = 1; count <= PX_LANES_MAX_REQUESTS; count++) {
        for (size_t i = 0; i < count; i++) {
            const size_t bits = i ? 1 + px_rng_next(&rng) % 600 : 600;
            set_request(batch, i, bits, 1 + px_rng_next(&rng) % 12, &rng, (unsigned)i);
        }
        assert_int_equal(check_lanes(batch, count, &batch->domains[0]), 0);
    }
}

static void an_exceptional_request_in_each_position(void **state) {
    enum { ZERO_BASE, UNIT_BASE, ZERO_EXPONENT, ZERO_TO_ZERO, UNIT_MODULUS, EVEN, TOO_LONG, KINDS };
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(6, 0);
    set_request(batch, 9, 256, 1, &rng, 1);
    for (int kind = 0; kind < KINDS; kind++) {
        for (size_t at = 0; at < 9; at++) {
            for (size_t i = 0; i < 9; i++) {
                set_request(batch, i, i == at && kind == TOO_LONG ? 257 : 256, 20, &rng, 1);
            }
            px_request *request = &batch->requests[at];
            if (kind != ZERO_EXPONENT && kind < EVEN) {
                mpz_set_ui(request->base.x, kind == UNIT_BASE);
            }
            if (kind == ZERO_EXPONENT || kind == ZERO_TO_ZERO) {
                mpz_set_ui(request->k, 0);
            } else if (kind == UNIT_MODULUS) {
                mpz_set_ui(batch->domains[at].modulus, 1);
            } else if (kind == EVEN) {
                mpz_add_ui(batch->domains[at].modulus, batch->domains[at].modulus, 1);
            }
            assert_int_equal(check_lanes(batch, 9, &batch->domains[9]), (kind >= EVEN) << at);
        }
    }
}

static void the_callers_rounding_mode_is_ignored_and_kept(void **state) {
    px_rng rng = px_rng_make(7, 0);
    assert_int_equal(fesetround(FE_UPWARD), 0);
    check_size(*state, 1024, 8, &rng);
    volatile double tiny = 0x1p-80;
    volatile double sum = 1 + tiny;
    fesetround(FE_TONEAREST);
    assert_true(sum > 1);
}

static void a_long_run_stops_when_cancelled(void **state) {
    px_rng rng = px_rng_make(9, 0);
    for (size_t i = 0; i < 3; i++) {
        set_request(*state, i, 2048, 60 + i, &rng, 1);
    }
    check_lanes_stop(*state, 1); /* a shared exponent */
    check_lanes_stop(*state, 3);
}

static void even_and_overlong_moduli_are_refused(void **state) {
    lane_batch *batch = *state;
    px_rng rng = px_rng_make(8, 0);
    set_request(batch, 0, PX_LANES_MAX_MODULUS_BITS + 1, 1, &rng, 1);
    mpz_set_ui(batch->domains[1].modulus, 10);
    for (const px_lanes_kernel *const *kernel = usable_lanes(); *kernel; kernel++) {
        for (size_t i = 0; i < 2; i++) {
            px_error error = {0};
            assert_false((*kernel)->takes(&batch->domains[i]));
            assert_null(px_lanes_create(*kernel, &batch->domains[i], NULL, &error));
            assert_int_equal(error.status, PX_BAD_INPUT);
        }
    }
    px_free(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_count_of_digits),
        cmocka_unit_test(every_register_with_shared_and_distinct_moduli),
        cmocka_unit_test(every_window_with_shared_and_distinct_exponents),
        cmocka_unit_test(paillier_shares_its_modulus_and_exponent),
        cmocka_unit_test(every_count_with_mixed_sizes),
        cmocka_unit_test(an_exceptional_request_in_each_position),
        cmocka_unit_test(the_callers_rounding_mode_is_ignored_and_kept),
        cmocka_unit_test(a_long_run_stops_when_cancelled),
        cmocka_unit_test(even_and_overlong_moduli_are_refused),
    };
    return cmocka_run_group_tests(tests, lane_batch_set_up, lane_batch_tear_down);
}
