/* GMP's integers into and out of the lanes, and their bits for windows. */
#ifndef PX_LANES_NUMBERS_H
#define PX_LANES_NUMBERS_H

#include "arith/lanes/arithmetic.h"

/* A count of words or vectors, rounded up to what `gather` and `scatter` move. */
static inline size_t px_padded(size_t count) {
    return px_ceil_div(count, PX_MAX_WIDTH) * PX_MAX_WIDTH;
}

/* r = the numbers, one for each lane, which must fit the digits. A conversion needs
 * 2 px_padded(digits) vectors of scratch. */
void px_lanes_load(const px_lane_arithmetic *arithmetic, px_word *r, size_t digits,
                   const mpz_srcptr *numbers, px_word *scratch);

/* Puts the lanes of a into `scratch`. The second function then returns one of them, in place, as
 * its n limbs modulo m. */
void px_lanes_store(const px_lane_arithmetic *arithmetic, px_word *scratch, const px_word *a,
                    size_t digits);
mp_limb_t *px_stored_lane(const px_lane_arithmetic *arithmetic, px_word *scratch, size_t digits,
                          size_t lane, const mp_limb_t *m, size_t n);

#define PX_EVERY_LANE SIZE_MAX /* a count of rows */

/* `gather` and `scatter` on `count` rows that lie `stride` words apart. Spare lanes repeat the
 * last.
 */
static inline void px_gather_rows(const px_lane_arithmetic *arithmetic, px_word *r, size_t words,
                                  const px_word *first, size_t stride, size_t count) {
    const px_word *rows[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        rows[lane] = first + PX_MIN(lane, count - 1) * stride;
    }
    arithmetic->gather(r, rows, words);
}

static inline void px_scatter_rows(const px_lane_arithmetic *arithmetic, const px_word *a,
                                   size_t words, px_word *first, size_t stride, size_t count) {
    px_word *rows[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        rows[lane] = first + PX_MIN(lane, count - 1) * stride;
    }
    arithmetic->scatter(rows, a, words);
}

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

#endif
