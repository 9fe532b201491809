/* Products modulo B^n, unrolled for each small n. */
#ifndef PX_FIXED_LOW_H
#define PX_FIXED_LOW_H

#include "arith/field/fixed/inline.h"

/* r = a * b^times, or a^(2^times) if b is NULL; times >= 1. r may be a, or b if times is 1. */
typedef void px_low_chain(mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b, size_t times);

/* Entry n - 1 is for n limbs. */
extern px_low_chain *const px_low_chains[PX_FIXED_MAX_LIMBS];

#endif
