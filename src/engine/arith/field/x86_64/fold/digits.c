/* Why the arithmetic is exact. Write w for the width, and K for the number of high digits that
 * are folded: N + 1, and two more for each share after the first, whose carries are not passed on.
 * No sum has more than K terms x * y with |x|, |y| <= D, and D^2 < 1.01 * B^2 / 4.
 *
 * 1. A sum is held as high + low. `high` starts at 1.5 * 2^52 * 2B, so its unit is 2B while it
 *    strays by less than 2^52 * B. It strays by at most 2 * K * D^2 (Winograd's sums have K/2
 *    terms of up to 4 * D^2, or start from -K * D^2 / 2), which K < 2^(53 - w) keeps in range.
 * 2. Each term's rounding error, at most B, is added to `low`. A fold adds K/2 of them for its own
 *    terms and K/2 for the digits' correction. Each share adds `stride` for the table's, and P/2
 *    for the P zeros that pad its digits to whole pairs of rows.
 * 3. A column's `low` is added to the next lower column's high / B, at most 1.01 * K * B / 4 + 2K,
 *    and to one kept digit from each of at most two shares. With `shares` = S, the total is below
 *    (1.26 * K + S * (stride + P/2) + min(S, 2) / 2) * B. `is_exact` keeps that within 2^53.
 * 4. One rounding pass leaves digits of at most B/2 plus a carry of at most 2^(53 - w) + 1.
 * 5. A table row leaves log2(K) + 1 bits of its top digit unused, so the fold carries little more
 *    than B/4 into the element's top digit, and nothing beyond. The square of such a digit is far
 *    below B^2 / 2, so a product has at most 2N digits. */
#include "arith/field/x86_64/fold/digits.h"

enum { WIDEST = 50 };

static size_t folded_digits(size_t digits, size_t shares) {
    return digits + 1 + 2 * (shares - 1);
}

static bool is_exact(const px_fold_shape *shape, size_t shares) {
    const size_t folded = folded_digits(shape->digits, shares);
    const size_t pair = 2 * shape->stride;
    const size_t padding = shares == 1 ? px_ceil_div(folded, pair) * pair - folded : pair - 1;
    const size_t hundredths =
        126 * folded + shares * (100 * shape->stride + 50 * padding) + 50 * PX_MIN(shares, 2);
    return hundredths <= (size_t)100 << (53 - shape->width);
}

/* Sharing rows shrinks the table, which then stays in a nearer cache, but adds digits. */
static size_t stride_for(size_t bits, size_t shares) {
    const size_t area = bits * bits / shares;
    if (area <= (size_t)2600 * 2600) {
        return 1;
    }
    return area <= (size_t)10000 * 10000 ? 2 : PX_FOLD_MAX_STRIDE;
}

static px_fold_shape shape_at(unsigned width, size_t bits, size_t shares) {
    px_fold_shape shape = {.width = width, .stride = stride_for(bits, shares)};
    const size_t spare_bits = 53 - width + 1; /* K < 2^(53 - w) */
    shape.table_digits = px_ceil_div(bits + spare_bits, width);
    shape.digits = shape.table_digits + shape.stride;
    shape.vectors = px_ceil_div(shape.digits, PX_FOLD_LANES);
    return shape;
}

px_fold_shape px_fold_shape_for(size_t bits, size_t shares) {
    px_fold_shape shape = shape_at(WIDEST, bits, shares);
    while (!is_exact(&shape, shares)) {
        shape = shape_at(shape.width - 1, bits, shares);
    }
    return shape;
}

void px_fold_split(double *digits, size_t count, unsigned width, const mp_limb_t *x, size_t n) {
    const unsigned unused = GMP_NUMB_BITS - width;
    int64_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t digit = (int64_t)(px_word_at(x, n, i * width) << unused) >> unused;
        digits[i] = (double)(digit + carry);
        carry = digit < 0;
    }
}
