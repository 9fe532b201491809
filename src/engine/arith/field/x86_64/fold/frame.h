/* What the serial and the threaded fold kernel have in common: the encoding of elements. */
#ifndef PX_FOLD_FRAME_H
#define PX_FOLD_FRAME_H

#include "arith/field/field.h"
#include "arith/field/x86_64/fold/share.h"

/* The first member of both kernels' state. */
typedef struct {
    px_field field;
    px_fold_shape shape;
    mp_limb_t *modulus;
    mp_limb_t *scratch;
    double *digits; /* one element */
} px_fold_frame;

/* Allocates `size` zeroed bytes that begin with a frame, or returns NULL. Release with px_free. */
void *px_fold_frame_create(size_t size, const px_field_ops *ops, const px_fold_shape *shape,
                           const mpz_t modulus);

void px_fold_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x);
void px_fold_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a);

/* Copies the factors into the share, and returns its second one: share->a if b is NULL. */
const double *px_fold_load(px_fold_share *share, const mp_limb_t *a, const mp_limb_t *b);
void px_fold_store(const px_fold_share *share, mp_limb_t *r);

#endif
