/* Montgomery's reduction of long numbers by a product modulo B^N - 1. The low half of quotient
 * times modulus is known beforehand, so it does no harm that the high half wraps around onto it. */
#ifndef PX_WRAPPED_H
#define PX_WRAPPED_H

#include "arith/field/blocks.h"

/* From here up it beats a short product, and the blocks' scratch is enough for it. */
enum { PX_WRAPPED_LIMBS = 144 };

/* The `reduce` of blocks.h for t = n >= PX_WRAPPED_LIMBS, on the other blocks of the table. */
mp_limb_t px_wrapped_reduce(const px_blocks *blocks, mp_limb_t *x, const mp_limb_t *m, size_t n,
                            const mp_limb_t *inverse, mp_limb_t *scratch);

/* x[0 .. n) += y[0 .. y_limbs) modulo B^n - 1. The sum is 0 only if both are. */
static inline void px_add_wrapping(mp_limb_t *x, size_t n, const mp_limb_t *y, size_t y_limbs) {
    mpn_add_1(x, x, n, mpn_add(x, x, n, y, y_limbs));
}

#endif
