#include "arith/field/x86_64/fold/frame.h"

#include <string.h>

_Static_assert(sizeof(double) == sizeof(mp_limb_t), "an element keeps one digit in each limb");

static size_t element_limbs(const px_fold_shape *shape) {
    return PX_FOLD_LANES * shape->vectors;
}

void *px_fold_frame_create(size_t size, const px_field_ops *ops, const px_fold_shape *shape,
                           const mpz_t modulus) {
    const size_t n = mpz_size(modulus);
    const size_t limbs = element_limbs(shape);
    const size_t header = px_ceil_div(size, sizeof(mp_limb_t));
    px_fold_frame *frame =
        px_alloc(header + n + px_fold_join_scratch(n) + limbs, sizeof(mp_limb_t));
    if (frame) {
        frame->field = (px_field){.ops = ops, .limbs = limbs, .value_limbs = n};
        frame->shape = *shape;
        frame->modulus = (mp_limb_t *)frame + header;
        frame->scratch = frame->modulus + n;
        frame->digits = (double *)(frame->scratch + px_fold_join_scratch(n));
        px_limbs_from_mpz(frame->modulus, n, modulus);
    }
    return frame;
}

void px_fold_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    px_fold_frame *frame = (px_fold_frame *)field;
    px_fold_split(frame->digits, field->limbs, frame->shape.width, x, field->value_limbs);
    memcpy(r, frame->digits, field->limbs * sizeof *r);
}

void px_fold_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    px_fold_frame *frame = (px_fold_frame *)field;
    memcpy(frame->digits, a, field->limbs * sizeof *a);
    px_fold_join(x, frame->digits, &frame->shape, frame->modulus, field->value_limbs,
                 frame->scratch);
}

const double *px_fold_load(px_fold_share *share, const mp_limb_t *a, const mp_limb_t *b) {
    const size_t bytes = element_limbs(&share->shape) * sizeof *a;
    memcpy(share->a, a, bytes);
    return b ? memcpy(share->b, b, bytes) : share->a;
}

void px_fold_store(const px_fold_share *share, mp_limb_t *r) {
    memcpy(r, share->a, element_limbs(&share->shape) * sizeof *r);
}
