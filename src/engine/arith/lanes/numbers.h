/* GMP's integers into and out of the lanes, and their bits for windows. */
#ifndef PX_LANES_NUMBERS_H
#define PX_LANES_NUMBERS_H

#include "arith/lanes/arithmetic.h"

/* A count of words or vectors, rounded up to what `gather` and `scatter` move. */
static inline size_t px_padded(size_t count) {
    return px_ceil_div(count, PX_MAX_WIDTH) * PX_MAX_WIDTH;
}

/* The vectors of scratch that a conversion of this many digits needs. */
static inline size_t px_conversion_room(size_t digits) {
    return 2 * px_padded(digits);
}

/* r = the numbers, one for each lane, which must fit the digits. */
void px_lanes_load(const px_lane_arithmetic *arithmetic, px_word *r, size_t digits,
                   const mpz_srcptr *numbers, px_word *scratch);

/* results[i] = lane i of a, reduced by moduli[i]. A lane whose result is NULL is skipped. */
void px_lanes_store(const px_lane_arithmetic *arithmetic, const mpz_ptr *results, const px_word *a,
                    size_t digits, const mpz_srcptr *moduli, px_word *scratch);

/* -1/m mod 2^52, for odd m. */
static inline px_word px_digit_inverse(const mpz_t m) {
    return -px_limb_inverse(mpz_getlimbn(m, 0)) & PX_DIGIT_MASK;
}

/* Bits `at` to `at + count - 1` of k >= 0, for count < 64. */
static inline px_word px_bits_at(const mpz_t k, size_t at, unsigned count) {
    const mp_size_t limb = (mp_size_t)(at / 64);
    const __uint128_t both = (__uint128_t)mpz_getlimbn(k, limb + 1) << 64 | mpz_getlimbn(k, limb);
    return (px_word)(both >> at % 64) & ((UINT64_C(1) << count) - 1);
}

/* Sorts the indices by falling keys, and keeps the order of equals. A register takes as long as its
 * longest request, so like should go with like, and the shortest into one that is not full. */
void px_sort_longest_first(unsigned char *indices, size_t count, const uint64_t *keys);

#endif
