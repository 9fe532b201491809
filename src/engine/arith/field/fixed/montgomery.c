#include "arith/field/fixed/montgomery.h"

#include <stdlib.h>

void px_fixed_montgomery_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    field->ops->mul(field, r, x, ((px_fixed_montgomery *)field)->radix_squared, 1);
}

void px_fixed_montgomery_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    static const mp_limb_t one[PX_FIXED_MAX_LIMBS] = {1};
    field->ops->mul(field, x, a, one, 1);
}

void px_fixed_montgomery_destroy(px_field *field) {
    free(field);
}

/* The state is never written again, so it can share cache lines, and malloc is much the quicker. */
px_field *px_fixed_montgomery_create(const px_field_ops *table, const mpz_t modulus,
                                     px_error *error) {
    const size_t n = mpz_size(modulus);
    px_fixed_montgomery *self = malloc(sizeof *self);
    if (!self) {
        (void)px_no_memory(error);
        return NULL;
    }
    const mp_limb_t *m = mpz_limbs_read(modulus);
    self->field = (px_field){.ops = &table[n - 1], .limbs = n, .value_limbs = n};
    self->minus_inverse = -px_limb_inverse(m[0]);
    for (size_t i = 0; i < n; i++) {
        self->modulus[i] = m[i];
        self->zeros[i] = 0;
    }
    static const mp_limb_t power[2 * PX_FIXED_MAX_LIMBS + 1] = {[2 * PX_FIXED_MAX_LIMBS] = 1};
    mp_limb_t quotient[PX_FIXED_MAX_LIMBS + 2];
    mpn_tdiv_qr(quotient, self->radix_squared, 0, power + 2 * (PX_FIXED_MAX_LIMBS - n), 2 * n + 1,
                m, n);
    return &self->field;
}
