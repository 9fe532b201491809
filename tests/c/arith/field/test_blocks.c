/* The portable and the tuned building blocks against GMP's integers. */
#include <string.h>

#include "arith/field/blocks.h"
#include "check.h"
#include "operands.h"

/* Exactly sized operands, so that cmocka's guards and ASan see any overrun. */
typedef struct {
    const px_blocks *blocks;
    size_t an, bn;
    mp_limb_t *a, *b, *scratch;
    mpz_t x, y, product, expected, actual;
} trial;

static mp_limb_t *new_limbs(size_t n) {
    return test_malloc(n * sizeof(mp_limb_t));
}

/* Frees r, and leaves expected - r in t->actual. */
static void take_shortfall(trial *t, mp_limb_t *r, size_t n) {
    px_limbs_to_mpz(t->actual, r, n);
    mpz_sub(t->actual, t->expected, t->actual);
    test_free(r);
}

static void expect(trial *t, mp_limb_t *r, size_t n, unsigned long tolerance, const char *what) {
    take_shortfall(t, r, n);
    if (mpz_sgn(t->actual) < 0 || mpz_cmp_ui(t->actual, tolerance) > 0) {
        fail_msg("wrong %s on %zu and %zu limbs", what, t->an, t->bn);
    }
}

static void check_products(trial *t) {
    mpz_set(t->expected, t->product);
    for (int swapped = 0; swapped < 2; swapped++) {
        mp_limb_t *r = new_limbs(t->an + t->bn);
        if (swapped) {
            t->blocks->mul(r, t->b, t->bn, t->a, t->an, t->scratch);
        } else {
            t->blocks->mul(r, t->a, t->an, t->b, t->bn, t->scratch);
        }
        expect(t, r, t->an + t->bn, 0, "product");
    }
}

static void check_balanced(trial *t) {
    const size_t n = t->an;
    mp_limb_t *r = new_limbs(2 * n);
    t->blocks->sqr(r, t->a, n, t->scratch);
    mpz_mul(t->expected, t->x, t->x);
    expect(t, r, 2 * n, 0, "square");

    r = new_limbs(n);
    px_short_low(t->blocks, r, t->a, t->b, n, t->scratch);
    mpz_fdiv_r_2exp(t->expected, t->product, 64 * n);
    expect(t, r, n, 0, "low product");

    r = new_limbs(n);
    px_short_high(t->blocks, r, t->a, t->b, n, t->scratch);
    mpz_fdiv_q_2exp(t->expected, t->product, 64 * n);
    expect(t, r, n, 1, "high product");
}

/* Reduces a patterned number by bn limbs, modulo a made odd. */
static void check_reduction(trial *t, px_rng *rng, unsigned pattern) {
    const size_t n = t->an;
    mp_limb_t *x = new_limbs(n + t->bn + 1);
    fill_limbs(x, n + t->bn, rng, pattern);
    t->a[0] |= 1;
    mpz_setbit(t->x, 0);
    px_negated_inverse(t->b, t->bn, t->x);
    px_limbs_to_mpz(t->y, t->b, t->bn);
    px_limbs_to_mpz(t->expected, x, n + t->bn);
    mpz_mul(t->y, t->y, t->expected);
    mpz_fdiv_r_2exp(t->y, t->y, 64 * t->bn);
    mpz_addmul(t->expected, t->y, t->x);
    assert_true(mpz_divisible_2exp_p(t->expected, 64 * t->bn));
    x[n + t->bn] = t->blocks->reduce(x, t->a, n, t->b, t->bn, t->scratch);
    memset(x, 0, t->bn * sizeof *x);
    expect(t, x, n + t->bn + 1, 0, "reduction");
}

/* an >= bn. */
static void check_table(const px_blocks *blocks, size_t an, size_t bn, unsigned pattern) {
    px_rng rng = px_rng_make(an, bn * OPERAND_PATTERNS + pattern);
    trial t = {.blocks = blocks, .an = an, .bn = bn, .a = new_limbs(an), .b = new_limbs(bn)};
    t.scratch = new_limbs(px_blocks_scratch(an));
    mpz_inits(t.x, t.y, t.product, t.expected, t.actual, NULL);
    fill_limbs(t.a, an, &rng, pattern);
    fill_limbs(t.b, bn, &rng, pattern);
    px_limbs_to_mpz(t.x, t.a, an);
    px_limbs_to_mpz(t.y, t.b, bn);
    mpz_mul(t.product, t.x, t.y);
    check_products(&t);
    if (an == bn) {
        check_balanced(&t);
    }
    check_reduction(&t, &rng, pattern);
    mpz_clears(t.x, t.y, t.product, t.expected, t.actual, NULL);
    test_free(t.a);
    test_free(t.b);
    test_free(t.scratch);
}

static void check_shape(size_t an, size_t bn) {
    for (unsigned pattern = 0; pattern < OPERAND_PATTERNS; pattern++) {
        check_table(&px_portable_blocks, an, bn, pattern);
        check_table(px_best_blocks(), an, bn, pattern);
    }
}

static void every_small_rectangle(void **state) {
    (void)state;
    for (size_t an = 1; an <= 50; an++) {
        for (size_t bn = 1; bn <= an; bn++) {
            check_shape(an, bn);
        }
    }
}

static void every_limb_count(void **state) {
    (void)state;
    px_rng rng = px_rng_make(1, 0);
    for (size_t n = 51; n <= 300; n++) {
        check_shape(n, n);
        check_shape(n, 1 + px_rng_next(&rng) % n);
    }
}

static void long_operands(void **state) {
    (void)state;
    check_shape(1023, 1023);
    check_shape(2100, 2100);
    check_shape(2500, 700);
    check_shape(2500, 9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_rectangle),
        cmocka_unit_test(every_limb_count),
        cmocka_unit_test(long_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
