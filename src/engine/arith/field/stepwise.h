/* What the kernels on whole limbs share: state in one allocation, and chains of single products. */
#ifndef PX_STEPWISE_H
#define PX_STEPWISE_H

#include "arith/field/kernels.h"

typedef struct px_stepwise px_stepwise;

/* r = the fully reduced element that self->product stands for. May clobber the product. */
typedef void px_reduction(px_stepwise *self, mp_limb_t *r);

struct px_stepwise {
    px_field field;
    const px_blocks *blocks;
    px_reduction *reduce;
    mp_limb_t *product; /* 2n + 1 limbs */
};

/* The field's scratch is for the blocks, on up to n + 1 limbs. */
px_stepwise *px_stepwise_create(const px_field_ops *ops, const px_blocks *blocks,
                                px_reduction *reduce, const mpz_t modulus, size_t own_limbs);

void px_stepwise_mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                     size_t times);

/* For kernels whose elements are the values themselves. */
extern const px_field_ops px_stepwise_value_ops;

#endif
