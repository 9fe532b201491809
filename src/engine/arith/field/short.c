/* The short products of blocks.h: a full product of the corner, and two smaller triangles. Also
 * the reductions that are built on them. */
#include <string.h>

#include "arith/field/blocks.h"

/* From here up a full product costs little more than any part of it. */
enum { FULL_PRODUCT_LIMBS = 2048 };
/* From WRAPPED_LIMBS up a wrapped product beats a short one, and the blocks' scratch is enough. */
enum { WRAPPED_LIMBS = 144, LENGTH_UNIT = 16, SHORTEST_SPLIT = 32 };

/* How many of n limbs go to the triangles; a full product takes the rest. */
static size_t corner(size_t n) {
    if (n >= FULL_PRODUCT_LIMBS) {
        return 0;
    }
    return n <= 48 ? n / 2 : n * 5 / 16;
}

/* r[0 .. n) += a * b mod B^n. */
static void add_low(const px_blocks *blocks, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                    size_t n, mp_limb_t *scratch) {
    if (n <= blocks->row_limbs) {
        for (size_t i = 0; i < n; i++) {
            blocks->add_row(r + i, a, n - i, b[i]);
        }
        return;
    }
    const size_t rest = corner(n);
    const size_t full = n - rest;
    blocks->mul(scratch, a, full, b, full, scratch + 2 * full);
    mpn_add_n(r, r, scratch, n);
    add_low(blocks, r + full, a + full, b, rest, scratch);
    add_low(blocks, r + full, a, b + full, rest, scratch);
}

void px_short_low(const px_blocks *blocks, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                  size_t n, mp_limb_t *scratch) {
    memset(r, 0, n * sizeof *r);
    add_low(blocks, r, a, b, n, scratch);
}

/* A sum that takes the terms a[i] * b[j] of weight i + j >= cut, and perhaps some others. */
typedef struct {
    const px_blocks *blocks;
    mp_limb_t *sum;
    size_t limbs;
    mp_limb_t carry; /* out of the sum */
    const mp_limb_t *a, *b;
    size_t cut;
    mp_limb_t *scratch;
} upper_sum;

static void carry_into(upper_sum *upper, size_t at, mp_limb_t carry) {
    upper->carry += at < upper->limbs
                        ? mpn_add_1(upper->sum + at, upper->sum + at, upper->limbs - at, carry)
                        : carry;
}

/* The first index from `from` up that reaches the cut with a partner below `partners`. */
static size_t first_needed(const upper_sum *upper, size_t from, size_t partners) {
    return from + partners > upper->cut ? from : upper->cut + 1 - partners;
}

static void add_upper_rows(upper_sum *upper, px_range i, px_range j) {
    mp_limb_t *carries = upper->scratch;
    for (size_t row = j.from; row < j.to; row++) {
        const size_t from = first_needed(upper, i.from, row + 1);
        carries[row - j.from] = upper->blocks->add_row(upper->sum + from + row, upper->a + from,
                                                       i.to - from, upper->b[row]);
    }
    mp_limb_t *top = upper->sum + i.to + j.from;
    carry_into(upper, i.to + j.to, mpn_add_n(top, top, carries, j.to - j.from));
}

static void add_upper(upper_sum *upper, px_range i, px_range j) {
    if (i.from == i.to || j.from == j.to || i.to + j.to < upper->cut + 2) {
        return;
    }
    i.from = first_needed(upper, i.from, j.to);
    j.from = first_needed(upper, j.from, i.to);
    const size_t side = PX_MIN(i.to - i.from, j.to - j.from);
    if (side <= upper->blocks->row_limbs) {
        add_upper_rows(upper, i, j);
        return;
    }
    const size_t rest = i.from + j.from >= upper->cut ? 0 : corner(side);
    const size_t i_full = i.from + rest;
    const size_t j_full = j.from + rest;
    const size_t limbs = (i.to - i_full) + (j.to - j_full);
    mp_limb_t *target = upper->sum + i_full + j_full;
    upper->blocks->mul(upper->scratch, upper->a + i_full, i.to - i_full, upper->b + j_full,
                       j.to - j_full, upper->scratch + limbs);
    carry_into(upper, i.to + j.to, mpn_add_n(target, target, upper->scratch, limbs));
    add_upper(upper, (px_range){i.from, i_full}, j);
    add_upper(upper, (px_range){i_full, i.to}, (px_range){j.from, j_full});
}

/* sum[0 .. an + bn) += a * b - e for some 0 <= e < B^exact_from; returns the carry. The terms
 * left out have weights below exact_from - 2, so they total less than bn * B^(exact_from - 1). */
static mp_limb_t add_nearly(const px_blocks *blocks, mp_limb_t *sum, const mp_limb_t *a, size_t an,
                            const mp_limb_t *b, size_t bn, size_t exact_from, mp_limb_t *scratch) {
    upper_sum upper = {.blocks = blocks,
                       .sum = sum,
                       .limbs = an + bn,
                       .a = a,
                       .b = b,
                       .cut = exact_from > 2 ? exact_from - 2 : 0,
                       .scratch = scratch};
    add_upper(&upper, (px_range){0, an}, (px_range){0, bn});
    return upper.carry;
}

void px_short_high(const px_blocks *blocks, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                   size_t n, mp_limb_t *scratch) {
    memset(scratch, 0, 2 * n * sizeof *scratch);
    add_nearly(blocks, scratch, a, n, b, n, n, scratch + 2 * n);
    memcpy(r, scratch + n, n * sizeof *r);
}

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

/* Montgomery's reduction for t = n, by a product modulo B^N - 1. The low half of quotient times
 * modulus is known beforehand, so it does no harm that the high half wraps around onto it. */
static mp_limb_t wrapped_reduce(const px_blocks *blocks, mp_limb_t *x, const mp_limb_t *m, size_t n,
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
    mpn_add_1(sum, sum, length, mpn_add(sum, sum, length, x, n)); /* modulo B^N - 1 */
    /* The sum is (low half of x + quotient * m) / B^n, rotated up by n limbs. */
    mpn_copyi(sum + length, sum, 2 * n - length);
    return mpn_add_n(x + n, x + n, sum + n, n);
}

mp_limb_t px_short_reduce(const px_blocks *blocks, mp_limb_t *x, const mp_limb_t *m, size_t n,
                          const mp_limb_t *inverse, size_t t, mp_limb_t *scratch) {
    if (t == n && n >= WRAPPED_LIMBS) {
        return wrapped_reduce(blocks, x, m, n, inverse, scratch);
    }
    mp_limb_t *quotient = scratch;
    px_short_low(blocks, quotient, x, inverse, t, scratch + t);
    mp_limb_t carry = add_nearly(blocks, x, m, n, quotient, t, t, scratch + t);
    /* The exact sum is a multiple of B^t, so rounding up restores what was left out. */
    if (!mpn_zero_p(x, t)) {
        carry += mpn_add_1(x + t, x + t, n, 1);
    }
    return carry;
}
