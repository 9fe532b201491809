/* The recodings whose digits stand at bit positions. */
#include "arith/recode/recode.h"

static px_digit digit_at(size_t position, int value) {
    return (px_digit){.position = (uint32_t)position, .value = (int16_t)value};
}

/* Odd digits of `window` bits from the low end. A signed digit borrows from the bits above it;
 * while that carry is pending, it turns a run of ones into zeros. */
static inline size_t scan_windows(px_digit *digits, px_bits k, int window, bool is_signed) {
    const uint64_t mask = ((uint64_t)1 << window) - 1;
    size_t count = 0;
    uint64_t carry = 0;
    for (size_t position = 0; position <= k.length;) {
        const uint64_t word = px_bits_from(k.limbs, position);
        /* Look only as far as leaves a whole window in the word. */
        const int end = 64 - window;
        int at = 0;
        for (uint64_t left = word ^ -carry; left && (at = __builtin_ctzll(left)) < end;) {
            const uint64_t value = (word >> at & mask) + carry;
            carry = is_signed ? value >> (window - 1) : 0;
            digits[count++] = digit_at(position + (size_t)at, (int)value - (int)(carry << window));
            left = (word ^ -carry) & UINT64_MAX << window << at;
            at += window;
        }
        position += (size_t)PX_MAX(at, end);
    }
    return count;
}

size_t px_window_digits(px_digit *digits, px_bits k, int window) {
    return scan_windows(digits, k, window, false);
}

size_t px_wnaf_digits(px_digit *digits, px_bits k, int window) {
    return scan_windows(digits, k, window, true);
}

static int mof_at(px_bits k, size_t position) {
    return (position > 0 && px_bit(k, position - 1)) - px_bit(k, position);
}

/* Windows over the mutual opposite form, from the top. */
size_t px_wmof_digits(px_digit *digits, px_bits k, int window) {
    size_t first = k.length + 1; /* the digits are written downwards from here */
    for (size_t above = k.length + 1; above > 0;) {
        int value = mof_at(k, --above);
        if (value == 0) {
            continue;
        }
        for (int taken = 1; taken < window && above > 0; taken++) {
            value = 2 * value + mof_at(k, --above);
        }
        const int zeros = __builtin_ctz((unsigned)value);
        digits[--first] = digit_at(above + (size_t)zeros, value / (1 << zeros));
    }
    const size_t count = k.length + 1 - first;
    memmove(digits, digits + first, count * sizeof *digits);
    return count;
}

/* k = 2^n - (the n-bit complement of k) - 1. */
size_t px_complementary_digits(px_digit *digits, px_bits k, int window) {
    (void)window;
    if (k.length == 0) {
        return 0;
    }
    size_t count = 0;
    digits[count++] = digit_at(0, -1);
    for (size_t position = 0; position < k.length; position++) {
        if (!px_bit(k, position)) {
            digits[count++] = digit_at(position, -1);
        }
    }
    digits[count++] = digit_at(k.length, 1);
    return count;
}
