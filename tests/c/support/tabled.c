#include "tabled.h"

#include <string.h>

#include "arith/lanes/numbers.h"
#include "check.h"

enum { M, A, B, NUMBERS };

typedef struct {
    px_lane_moduli m;
    size_t width;
    mpz_t x[NUMBERS][PX_MAX_WIDTH];
} trial;

static void write_lane(const trial *t, px_word *r, size_t lane, const mpz_t x) {
    const unsigned bits = t->m.montgomery->digit_bits;
    for (size_t i = 0; i < t->m.digits; i++) {
        r[i * t->width + lane] = px_bits_at(x, i * bits, bits);
    }
}

/* r is a b^times / R^times, or with a for b the square of that each time, and is below 2nm. */
static void expect_products(const trial *t, const px_word *r, int second, size_t times) {
    const size_t n = t->m.digits;
    const unsigned bits = t->m.montgomery->digit_bits;
    mpz_t got, expected, inverse;
    mpz_inits(got, expected, inverse, NULL);
    for (size_t lane = 0; lane < t->width; lane++) {
        const mpz_srcptr m = t->x[M][lane];
        mpz_set_ui(got, 0);
        for (size_t i = n; i-- > 0;) {
            assert_int_equal(r[i * t->width + lane] >> bits, 0);
            mpz_mul_2exp(got, got, bits);
            mpz_add_ui(got, got, r[i * t->width + lane]);
        }
        mpz_mul_ui(expected, m, 2 * n);
        assert_true(mpz_cmp(got, expected) < 0);
        mpz_ui_pow_ui(inverse, 2, n * bits);
        mpz_invert(inverse, inverse, m);
        mpz_set(expected, t->x[A][lane]);
        for (size_t i = 0; i < times; i++) {
            mpz_mul(expected, expected, second == A ? expected : t->x[B][lane]);
            mpz_mul(expected, expected, inverse);
            mpz_mod(expected, expected, m);
        }
        if (!mpz_congruent_p(got, expected, m)) {
            fail_msg("wrong product of %zu digits in lane %zu of %zu", n, lane, t->width);
        }
    }
    mpz_clears(got, expected, inverse, NULL);
}

/* Round 0 has the largest numbers that there can be, and round 1 the modulus 1. The others have
 * long runs of ones and zeros, which make carries travel. */
static void draw_lane(trial *t, size_t lane, size_t bits, unsigned round, gmp_randstate_t random) {
    const mpz_ptr m = t->x[M][lane];
    if (lane > 0 && !t->m.distinct) {
        mpz_set(m, t->x[M][0]);
    } else if (round == 0) {
        mpz_ui_pow_ui(m, 2, bits);
        mpz_sub_ui(m, m, 1 + 2 * lane);
    } else {
        mpz_rrandomb(m, random,
                     round == 1 ? 1 : bits - (round % 4 ? 0 : gmp_urandomm_ui(random, bits)));
        mpz_setbit(m, 0);
    }
    mpz_t bound;
    mpz_init(bound);
    mpz_mul_ui(bound, m, 2 * t->m.digits);
    for (int i = A; i <= B; i++) {
        mpz_rrandomb(t->x[i][lane], random, px_bit_length(bound) - 1);
        if (round == 0) {
            mpz_sub_ui(t->x[i][lane], bound, 1);
        }
    }
    mpz_clear(bound);
}

static void check_product(const px_lane_montgomery *product, size_t width, bool distinct,
                          unsigned rounds, gmp_randstate_t random) {
    const size_t n = product->block;
    const size_t words = px_padded(n + 1) * width;
    px_word *a = px_alloc_limbs((10 + n) * words);
    assert_non_null(a);
    memset(a, 0xFF, (10 + n) * words * sizeof *a); /* nothing may count on zeros */
    px_word *b = a + words;
    px_word *r = b + words;
    trial t = {.m = {product, n, .distinct = distinct, .modulus = r + words,
                     .inverse = r + 2 * words, .factors = r + 3 * words, .work = r + 4 * words,
                     .table = r + 8 * words},
               .width = width};
    for (size_t i = 0; i < NUMBERS * width; i++) {
        mpz_init(t.x[i / width][i % width]);
    }
    size_t bits = n * product->digit_bits;
    while (px_tabled_for(product, bits) != product) {
        bits--;
    }
    for (unsigned round = 0; round < rounds; round++) {
        for (size_t lane = 0; lane < width; lane++) {
            draw_lane(&t, lane, bits, round, random);
            write_lane(&t, t.m.modulus, lane, t.x[M][lane]);
            write_lane(&t, a, lane, t.x[A][lane]);
            write_lane(&t, b, lane, t.x[B][lane]);
            t.m.inverse[lane] = px_digit_inverse(t.x[M][lane]);
        }
        product->prepare(&t.m);
        for (size_t times = 1; times <= 2; times++) {
            product->mul(&t.m, r, a, NULL, times);
            expect_products(&t, r, A, times);
            product->mul(&t.m, r, a, b, times);
            expect_products(&t, r, B, times);
        }
        product->mul(&t.m, b, a, b, 1);
        expect_products(&t, b, B, 1);
    }
    for (size_t i = 0; i < NUMBERS * width; i++) {
        mpz_clear(t.x[i / width][i % width]);
    }
    px_free(a);
}

void check_tabled(const px_lane_montgomery *list, size_t width, bool distinct, unsigned rounds) {
    gmp_randstate_t random;
    gmp_randinit_default(random);
    for (; list && list->block; list++) {
        check_product(list, width, distinct, rounds, random);
    }
    gmp_randclear(random);
}
