#include "arith/field/x86_64/ifma/frame.h"

#include "arith/field/x86_64/ifma/digits.h"
#include "base/limits.h"

void *px_ifma_frame_create(size_t size, const px_field_ops *ops, const mpz_t modulus, size_t digits,
                           size_t own_words, px_error *error) {
    const size_t n = mpz_size(modulus);
    const size_t limbs = PX_V8_LANES * px_vectors_for(digits);
    const size_t header = px_ceil_div(size, PX_CACHE_LINE) * PX_CACHE_LINE / sizeof(mp_limb_t);
    mp_limb_t *words = px_alloc_limbs(header + own_words + 4 * limbs + n);
    if (!words) {
        (void)px_no_memory(error);
        return NULL;
    }
    px_ifma_frame *self = (px_ifma_frame *)words;
    self->field = (px_field){.ops = ops, .limbs = limbs, .value_limbs = n};
    self->digits = digits;
    self->own = words + header;
    self->scratch = self->own + own_words;
    self->modulus = self->scratch + 4 * limbs;
    px_limbs_from_mpz(self->modulus, n, modulus);
    return self;
}

void px_ifma_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    mp_limb_t *copy = ((px_ifma_frame *)field)->scratch; /* r may be x */
    mpn_copyi(copy, x, field->value_limbs);
    px_digits_split(r, field->limbs, copy, field->value_limbs);
}

void px_ifma_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    const px_ifma_frame *self = (const px_ifma_frame *)field;
    const size_t limbs = px_digits_join(self->scratch, a, self->digits);
    mpn_tdiv_qr(self->scratch + limbs, x, 0, self->scratch, limbs, self->modulus,
                field->value_limbs);
}
