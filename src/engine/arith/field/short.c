/* The short products of blocks.h: a full product of the corner, and two smaller triangles. Also
 * the reduction that is built on them. */
#include <string.h>

#include "arith/field/blocks.h"

/* From here up a full product costs little more than any part of it. */
enum { FULL_PRODUCT_LIMBS = 2048 };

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

mp_limb_t px_short_reduce(const px_blocks *blocks, mp_limb_t *x, const mp_limb_t *m, size_t n,
                          const mp_limb_t *inverse, size_t t, mp_limb_t *scratch) {
    mp_limb_t *quotient = scratch;
    px_short_low(blocks, quotient, x, inverse, t, scratch + t);
    mp_limb_t carry = add_nearly(blocks, x, m, n, quotient, t, t, scratch + t);
    /* The exact sum is a multiple of B^t, so rounding up restores what was left out. */
    if (!mpn_zero_p(x, t)) {
        carry += mpn_add_1(x + t, x + t, n, 1);
    }
    return carry;
}
