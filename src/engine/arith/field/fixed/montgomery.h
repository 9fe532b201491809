/* Montgomery's multiplication for short moduli, unrolled for each number of limbs. The encoding is
 * that of px_montgomery_create. */
#ifndef PX_FIXED_MONTGOMERY_H
#define PX_FIXED_MONTGOMERY_H

#include "arith/field/field.h"
#include "arith/field/fixed/inline.h"

typedef struct {
    px_field field;
    mp_limb_t minus_inverse[2]; /* -1/m mod B^2 */
    mp_limb_t modulus[PX_FIXED_MAX_LIMBS];
    mp_limb_t zeros[PX_FIXED_MAX_LIMBS];
    mp_limb_t radix_squared[PX_FIXED_MAX_LIMBS];
} px_fixed_montgomery;

/* Entry n - 1 is for n limbs. */
extern const px_field_ops px_fixed_portable_ops[PX_FIXED_MAX_LIMBS];
extern const px_field_ops px_fixed_adx_ops[PX_FIXED_MAX_LIMBS];

/* The operations that are the same for every length. */
void px_montgomery_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x);
void px_fixed_montgomery_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a);

#endif
