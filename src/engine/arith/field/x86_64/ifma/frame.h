/* What the kernels on 52-bit digits share. An element is some number congruent to its value, in
 * digits below B, padded with zeros to whole vectors. */
#ifndef PX_IFMA_FRAME_H
#define PX_IFMA_FRAME_H

#include "arith/field/serial.h"

typedef struct {
    px_field field;
    size_t digits; /* of an element */
    mp_limb_t *modulus;
    mp_limb_t *scratch; /* 4 * field.limbs limbs */
    mp_limb_t *own;     /* the kernel's own words, zeroed and aligned */
} px_ifma_frame;

/* Allocates `size` bytes of state that start with a frame. */
void *px_ifma_frame_create(size_t size, const px_field_ops *ops, const mpz_t modulus, size_t digits,
                           size_t own_words, px_error *error);

void px_ifma_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x);
void px_ifma_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a);

#endif
