#include "arith/field/fixed/montgomery.h"

#include <string.h>

void px_fixed_montgomery_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    field->ops->mul(field, r, x, ((px_fixed_montgomery *)field)->radix_squared, 1);
}

void px_fixed_montgomery_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    static const mp_limb_t one[PX_FIXED_MAX_LIMBS] = {1};
    field->ops->mul(field, x, a, one, 1);
}

px_field *px_fixed_montgomery_create(const px_field_ops *table, const mpz_t modulus) {
    const size_t n = mpz_size(modulus);
    px_fixed_montgomery *self = px_alloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const mp_limb_t *m = memcpy(self->modulus, mpz_limbs_read(modulus), n * sizeof *m);
    self->field = (px_field){&table[n - 1], n, n, .modulus = self->modulus};
    const mp_limb_t low = self->minus_inverse[0] = -px_limb_inverse(m[0]);
    self->minus_inverse[1] = low * (1 + (mp_limb_t)((__uint128_t)low * m[0] >> 64) + low * m[1]);
    mp_limb_t scratch[3 * PX_FIXED_MAX_LIMBS + 3];
    px_power_of_two_mod(self->radix_squared, 2 * n * GMP_NUMB_BITS, m, n, scratch);
    return &self->field;
}
