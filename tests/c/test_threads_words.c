/* Powers of machine words against GMP: each kernel, and parexp_powmod_words on threads. */
#include <stdlib.h>

#include "arith/words/words.h"
#include "base/cpu.h"
#include "base/rng.h"
#include "check.h"
#include "parexp.h"

static px_rng rng = {1};

/* Of any length, often with a run of ones or of zeros at either end. */
static uint64_t draw(void) {
    const uint64_t choice = px_rng_next(&rng);
    const uint64_t word = choice % 4 == 0 ? UINT64_MAX : px_rng_next(&rng);
    const uint64_t cut = word >> (choice >> 2 & 1) * (choice >> 8 & 63)
                                     << (choice >> 3 & 1) * (choice >> 16 & 63);
    return cut + (choice >> 4 & 1);
}

static uint64_t draw_modulus(void) {
    const uint64_t m = draw();
    return m ? m : 1;
}

static uint64_t reference(uint64_t g, uint64_t e, uint64_t m) {
    mpz_t r, base, modulus;
    mpz_init(r);
    mpz_powm_ui(r, mpz_roinit_n(base, &g, 1), e, mpz_roinit_n(modulus, &m, 1));
    const uint64_t power = mpz_get_ui(r);
    mpz_clear(r);
    return power;
}

static void each_kernel_agrees_with_gmp(void **state) {
    (void)state;
    for (size_t round = 0; round < 1500; round++) {
        px_word_block b;
        for (size_t i = 0; i < PX_WORD_BLOCK; i++) {
            b.moduli[i] = draw_modulus() >> round % 3 * 14 | (round % 3 > 0);
            b.bases[i] = round % 5 == 0 ? b.moduli[i] - i % 2 : draw();
            b.exponents[i] = draw() >> round % 64;
        }
        const size_t count = round % 2 ? PX_WORD_BLOCK : round / 2 % PX_WORD_BLOCK;
        uint64_t portable[PX_WORD_BLOCK], tuned[PX_WORD_BLOCK];
        px_word_powers(portable, &b, count, 0);
        px_word_powers(tuned, &b, count, px_cpu_features());
        for (size_t i = 0; i < count; i++) {
            const uint64_t expected = reference(b.bases[i], b.exponents[i], b.moduli[i]);
            assert_int_equal(portable[i], expected);
            assert_int_equal(tuned[i], expected);
            assert_int_equal(parexp_powmod_word(b.bases[i], b.exponents[i], b.moduli[i]), expected);
        }
    }
    assert_int_equal(parexp_powmod_word(2, 3, 0), UINT64_MAX);
}

static void inverses_agree_with_gmp(void **state) {
    (void)state;
    mpz_t r, base, modulus;
    mpz_init(r);
    for (int round = 0; round < 5000; round++) {
        uint64_t g = draw(), m = draw_modulus(), inverse = g;
        const bool exists =
            m == 1 || mpz_invert(r, mpz_roinit_n(base, &g, 1), mpz_roinit_n(modulus, &m, 1));
        assert_int_equal(px_word_invert(&inverse, m), exists);
        assert_true(!exists || m == 1 || inverse == mpz_get_ui(r));
    }
    mpz_clear(r);
}

static bool stop_at_once(void *data) {
    (void)data;
    return true;
}

static void threads_share_a_batch_and_find_its_first_fault(void **state) {
    (void)state;
    enum { COUNT = 9001 };
    static uint64_t rows[COUNT][2], results[COUNT + 1];
    const uint64_t exponent = draw();
    for (size_t i = 0; i < COUNT; i++) {
        rows[i][0] = draw();
        rows[i][1] = draw_modulus();
    }
    const parexp_words g = {rows[COUNT - 1], -2, false}, e = {&exponent, 0, false},
                       m = {*rows + 1, 2, false};
    parexp_context *context = parexp_open_alone(NULL);
    parexp_error error;
    for (int threads = -1; threads <= 3; threads++) {
        assert_ok(!parexp_powmod_words(context, results, g, e, m, COUNT, threads, &error), error);
        assert_int_equal(error.index, -1);
        assert_int_equal(results[COUNT], 0);
        for (size_t i = 0; i < COUNT; i++) {
            assert_int_equal(results[i], reference(rows[COUNT - 1 - i][0], exponent, rows[i][1]));
            results[i] = 0;
        }
    }
    for (size_t bad = COUNT - 1; bad > 1000; bad -= 1000) {
        rows[bad][1] = 0;
        assert_int_equal(parexp_powmod_words(context, results, g, e, m, COUNT, 2, &error),
                         PAREXP_BAD_INPUT);
        assert_int_equal(error.index, bad);
    }
    assert_int_equal(parexp_powmod_words(context, NULL, g, e, m, 1, 0, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_powmod_words(context, results, g, e, m, 1, -2, NULL), PAREXP_BAD_INPUT);
    assert_int_equal(parexp_powmod_words(context, NULL, g, e, m, 0, 0, NULL), PAREXP_OK);

    /* Far more than fits into the 50 ms before the first poll. */
    enum { MANY = 1 << 25 };
    const parexp_words same = {&(uint64_t){UINT64_MAX}, 0, false};
    uint64_t *room = malloc(MANY * sizeof *room);
    parexp_stop_when(context, stop_at_once, NULL);
    assert_true(!room || parexp_powmod_words(context, room, same, same, same, MANY, 2, NULL) ==
                             PAREXP_STOPPED);
    free(room);
    parexp_close(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_agrees_with_gmp),
        cmocka_unit_test(inverses_agree_with_gmp),
        cmocka_unit_test(threads_share_a_batch_and_find_its_first_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
