/* The last correction of a threaded product: a division whose quotient is short. */
#ifndef PX_REMAINDER_H
#define PX_REMAINDER_H

#include "base/limbs.h"

typedef struct {
    const mp_limb_t *modulus;
    const mp_limb_t *normalised; /* the modulus times 2^shift, with its top bit set */
    long limbs;                  /* of each */
    unsigned shift;
} px_divisor;

/* Reduces x in place. It has one limb more than the modulus, and that limb is below 2^30. */
void px_remainder(const px_divisor *divisor, mp_limb_t *x);

#endif
