#include "arith/field/wrapped.h"

enum { LENGTH_UNIT = 16, SHORTEST_SPLIT = 32 };

static void add_halves(mp_limb_t *r, const mp_limb_t *x, size_t half) {
    mpn_add_1(r, r, half, mpn_add_n(r, x, x + half, half));
}

/* r = a * b modulo B^n - 1, where 0 may come out as B^n - 1. With h = n / 2, and the products u
 * modulo B^h - 1 and v modulo B^h + 1, twice the result is (u + v) + (u - v) * B^h. */
static void mul_wrapped(const px_blocks *blocks, mp_limb_t *r, const mp_limb_t *a,
                        const mp_limb_t *b, size_t n, mp_limb_t *scratch) {
    if (n % 2 != 0 || n < SHORTEST_SPLIT) {
        blocks->mul(scratch, a, n, b, n, scratch + 2 * n);
        add_halves(r, scratch, n);
        return;
    }
    const size_t h = n / 2;
    bool negative =
        px_subtract_halves(scratch, a, h, n) != px_subtract_halves(scratch + h, b, h, n);
    blocks->mul(r, scratch, h, scratch + h, h, scratch + n);
    mp_limb_t *v = scratch;
    negative ^= px_subtract_halves(v, r, h, n);

    mp_limb_t *sums = scratch + h;
    add_halves(sums, a, h);
    add_halves(sums + h, b, h);
    mp_limb_t *raised = negative ? r + h : r;
    mp_limb_t *lowered = negative ? r : r + h;
    mul_wrapped(blocks, lowered, sums, sums + h, h, sums + n);
    const mp_limb_t carry = mpn_add_n(raised, lowered, v, h);
    const mp_limb_t borrow = mpn_sub_n(lowered, lowered, v, h);
    /* Each half's carry or borrow belongs to the other half. */
    const size_t carry_at = negative ? 0 : h;
    const size_t borrow_at = h - carry_at;
    mpn_add_1(r, r, n, mpn_add_1(r + carry_at, r + carry_at, n - carry_at, carry));
    mpn_sub_1(r, r, n, mpn_sub_1(r + borrow_at, r + borrow_at, n - borrow_at, borrow));
    const mp_limb_t lowest_bit = mpn_rshift(r, r, n, 1); /* halving is a rotation */
    r[n - 1] |= lowest_bit;
}

mp_limb_t px_wrapped_reduce(const px_blocks *blocks, mp_limb_t *x, const mp_limb_t *m, size_t n,
                            const mp_limb_t *inverse, mp_limb_t *scratch) {
    if (mpn_zero_p(x, n)) {
        return 0;
    }
    const size_t length = LENGTH_UNIT * px_ceil_div(n, LENGTH_UNIT);
    mp_limb_t *quotient = scratch;
    px_short_low(blocks, quotient, x, inverse, n, scratch + n);
    mp_limb_t *modulus = quotient + length;
    mp_limb_t *sum = modulus + length;
    mpn_zero(quotient + n, length - n);
    mpn_zero(modulus + n, length - n);
    mpn_copyi(modulus, m, n);
    mul_wrapped(blocks, sum, quotient, modulus, length, sum + length);
    px_add_wrapping(sum, length, x, n);
    /* The sum is (low half of x + quotient * m) / B^n, rotated up by n limbs. */
    mpn_copyi(sum + length, sum, 2 * n - length);
    return mpn_add_n(x + n, x + n, sum + n, n);
}
