/* Montgomery products of any length that is a multiple of the block. Include a vector header first.
 * px_column_bound in moduli.c bounds every column that arises here. */
#include "arith/lanes/templates/blocks.h"

PRIMITIVE const factor *as_factors(factor *room, const vector *a, size_t n) {
    if (NATIVE_PRODUCTS) {
        return a;
    }
    for (size_t i = 0; i < n; i++) {
        room[i] = to_factor(a[i]);
    }
    return room;
}

typedef void strip_function(vector *t, size_t filled, const factor *a, const factor *b, size_t n);
typedef void product_function(int levels, vector *t, const vector *a, const vector *b, size_t n,
                              vector *scratch);

/* t = ab for n digits each, as a square if b is a. Needs 2n vectors of scratch. */
INLINE void schoolbook(int k, strip_function *strip, vector *t, const vector *a, const vector *b,
                       size_t n, vector *scratch) {
    const factor *x = as_factors(scratch, a, n);
    if (b != a) {
        const factor *y = as_factors(scratch + n, b, n);
        for (size_t row = 0; row < n; row += k) {
            strip(t + row, row ? n : 0, x + row, y, n);
        }
        return;
    }
    for (size_t row = 0; row < n; row += k) {
        const size_t rest = n - row - k;
        if (rest) {
            strip(t + 2 * row + k, row ? rest : 0, x + row, x + row + k, rest);
        }
        add_diagonal(k, t + 2 * row, row ? t + 2 * row : zeros, rest ? t + 2 * row + k : zeros,
                     x + row);
    }
}

/* r = the low `half` digits of the sum of a's two parts. Returns all ones where that sum carries.
 */
INLINE vector add_halves(int k, vector *r, const vector *a, size_t half, size_t n) {
    vector carry = {0};
    for (size_t at = 0; at < half; at += k) {
        const vector *upper = half + at < n ? a + half + at : zeros;
        UNROLLED for (int i = 0; i < k; i++) {
            const vector sum = a[at + i] + upper[i] + carry;
            r[at + i] = sum & PX_DIGIT_MASK;
            carry = sum >> PX_DIGIT_BITS;
        }
    }
    return -carry;
}

/* The same as `schoolbook`, by one level of Karatsuba's method over `product`. All levels together
 * need 4n + 8k * levels vectors of scratch. */
INLINE void karatsuba(int k, product_function *product, int levels, vector *t, const vector *a,
                      const vector *b, size_t n, vector *scratch) {
    const size_t half = px_larger_half(n, (size_t)k);
    vector *middle = scratch;
    vector *a_sum = scratch + 2 * half;
    vector *b_sum = b == a ? a_sum : a_sum + half;
    scratch = b_sum + half;
    const vector a_carry = add_halves(k, a_sum, a, half, n);
    const vector b_carry = b == a ? a_carry : add_halves(k, b_sum, b, half, n);
    product(levels - 1, t, a, b, half, scratch);
    product(levels - 1, t + 2 * half, a + half, b + half, n - half, scratch);
    product(levels - 1, middle, a_sum, b_sum, half, scratch);
    middle[2 * half - 1] += a_carry & b_carry & (PX_DIGIT_MASK + 1);
    for (size_t at = 0; at < half; at += k) {
        const vector *top = 3 * half + at < 2 * n ? t + 3 * half + at : zeros;
        vector *second = t + half + at;
        vector *third = second + half;
        UNROLLED for (int i = 0; i < k; i++) {
            const vector shared = second[i] - third[i];
            const vector carried = (a_sum[at + i] & b_carry) + (b_sum[at + i] & a_carry);
            second[i] = middle[at + i] + shared - t[at + i];
            third[i] = middle[half + at + i] + carried - shared - top[i];
        }
    }
}

/* Stores the modulus as factors, and m[j] - m[i] for its blocks 0 < i < j. */
FUNCTION void prepare(const px_lane_moduli *m) {
    const size_t k = m->montgomery->block;
    const vector *digits = (const vector *)m->modulus;
    for (size_t i = 0; i < m->digits; i++) {
        ((factor *)m->factors)[i] = to_factor(digits[i]);
    }
    vector *r = (vector *)m->table;
    for (size_t j = k; m->paired && j < m->digits; j += k) {
        for (size_t i = k; i < j; i += k, r += difference_length(k)) {
            vector sign = {0};
            for (size_t at = 0; at < k; at++) {
                sign = sign_of(digits[j + at] - digits[i + at] + sign);
            }
            vector borrow = sign;
            for (size_t at = 0; at < k; at++) {
                const vector digit = digits[j + at] - digits[i + at] + borrow;
                borrow = sign_of(digit);
                r[at] = (digit ^ sign) & PX_DIGIT_MASK;
                r[NATIVE_PRODUCTS ? at : at + k] = to_factor(r[at]);
            }
            r[difference_length(k) - 1] = sign;
        }
    }
}

/* r = t / R, for 2n columns t.
 *
 * The quotient q is found block by block. Where the moduli are `paired`, two products of blocks
 * cost one, as q[i] m[j] + q[j] m[i] = (q[i] - q[j]) (m[j] - m[i]) + q[i] m[i] + q[j] m[j] for
 * 0 < i < j (Scott 2015). Each q[i] m[i] then belongs to n/k - 1 neighbouring blocks of columns, so
 * `sums` keeps running sums of them. */
INLINE void reduce(int k, strip_function *strip, const px_lane_moduli *moduli, vector *r,
                   vector *t) {
    const size_t n = moduli->digits;
    const bool paired = moduli->paired;
    const factor *m = (const factor *)moduli->factors;
    const factor inverse = to_factor(*(const vector *)moduli->inverse);
    const vector *differences = (const vector *)moduli->table;
    vector *quotient = t + 2 * n;
    vector *sums = quotient + n;
    /* Native products give the digits of q soon enough. */
    const bool fused = !NATIVE_PRODUCTS && n > (size_t)k;
    for (size_t row = 0; row < n; row += k) {
        factor *q = quotient + row;
        const bool plain = !paired || row == 0;
        const bool summing = !plain && row > (size_t)k;
        if (summing) {
            UNROLLED for (int i = 0; i < k; i++) {
                sums[row + i] += sums[row + i - k];
            }
        }
        if (fused) {
            vector *top = t + row + n - k;
            const block_product meanwhile =
                plain ? (block_product){top, top, top + k, m + n - k}
                      : (block_product){sums + row, summing ? sums + row : zeros, zeros, m + row};
            clear_block(k, q, t + row, m, inverse, &meanwhile);
        } else {
            clear_block(k, q, t + row, m, inverse, NULL);
        }
        if (plain) {
            const size_t rest = n - (fused ? 2 * k : k);
            if (rest) {
                strip(t + row + k, n, q, m + k, rest);
            }
            continue;
        }
        if (!fused) {
            strip(sums + row, summing ? k : 0, q, m + row, k);
        }
        UNROLLED for (int i = 0; i < k; i++) {
            q[i] = from_factor(q[i]);
        }
        const size_t pairs = row / k - 1;
        add_pairs(k, t + row + k, sums + row, quotient + k, differences, pairs);
        differences += pairs * difference_length(k);
    }

    vector all[MAX_BLOCK];
    UNROLLED for (int i = 0; i < k; i++) {
        all[i] = sums[n + i] + sums[n + i - k];
    }
    vector carry = {0};
    for (size_t at = 0; at < n; at += k) {
        vector block[MAX_BLOCK];
        copy_block(k, block, t + n + at);
        if (paired && at > 0) {
            UNROLLED for (int i = 0; i < k; i++) {
                block[i] += all[i] - sums[at + i];
            }
        }
        carry = carry_block(k, r + at, block, carry);
    }
}

#define DEFINE_MONTGOMERY(k)                                                                       \
    FUNCTION void strip_##k(vector *t, size_t filled, const factor *a, const factor *b,            \
                            size_t n) {                                                            \
        add_strip(k, t, filled, a, b, n);                                                          \
    }                                                                                              \
    FUNCTION void product_##k(int levels, vector *t, const vector *a, const vector *b, size_t n,   \
                              vector *scratch) {                                                   \
        if (levels == 0) {                                                                         \
            schoolbook(k, strip_##k, t, a, b, n, scratch);                                         \
        } else {                                                                                   \
            karatsuba(k, product_##k, levels, t, a, b, n, scratch);                                \
        }                                                                                          \
    }                                                                                              \
    FUNCTION void mul_##k(const px_lane_moduli *m, px_word *r, const px_word *a, const px_word *b, \
                          size_t times) {                                                          \
        for (vector *t = (vector *)m->work; times > 0; times--, a = r) {                           \
            product_##k(b ? m->product_levels : m->square_levels, t, (const vector *)a,            \
                        (const vector *)(b ? b : a), m->digits, t + 2 * m->digits);                \
            reduce(k, strip_##k, m, (vector *)r, t);                                               \
        }                                                                                          \
    }
#define MONTGOMERY(k)                                                                              \
    { k, prepare, mul_##k, PX_DIGIT_BITS }
