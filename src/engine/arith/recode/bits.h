/* The bits and the fixed-width digits of a scalar, whose limbs are followed by a zero limb. */
#ifndef PX_RECODE_BITS_H
#define PX_RECODE_BITS_H

#include <stdbool.h>

#include "base/limbs.h"

static inline unsigned px_bit_at(const mp_limb_t *k, size_t at) {
    return k[at / GMP_NUMB_BITS] >> at % GMP_NUMB_BITS & 1;
}

/* The 64 bits from a position upwards. */
static inline mp_limb_t px_bits_from(const mp_limb_t *k, size_t at) {
    const mp_limb_t *limb = k + at / GMP_NUMB_BITS;
    return (mp_limb_t)(((__uint128_t)limb[1] << GMP_NUMB_BITS | limb[0]) >> at % GMP_NUMB_BITS);
}

/* The bits from one below a position upwards. */
static inline mp_limb_t px_bits_below(const mp_limb_t *k, size_t at) {
    return at ? px_bits_from(k, at - 1) : k[0] << 1;
}

/* The digit of `length` bits, from px_bits_below at its position. A signed one is Booth's: it
 * borrows its top bit from the digit above and repays the digit below, so it needs no carry, and
 * its size is at most 2^(length - 1). */
static inline int px_digit_of(mp_limb_t bits_below, int length, bool is_signed) {
    const int bits = (int)(bits_below & ((2U << length) - 1));
    return is_signed ? ((bits + 1) >> 1) - (bits & 1 << length) : bits >> 1;
}

static inline int px_digit_at(const mp_limb_t *k, size_t at, int length, bool is_signed) {
    return px_digit_of(px_bits_below(k, at), length, is_signed);
}

#endif
