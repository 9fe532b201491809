/* Montgomery's multiplication (1985): x is held as x * B^n mod m, fully reduced. */
#include <string.h>

#include "arith/field/fixed/montgomery.h"
#include "arith/field/stepwise.h"
#include "base/cpu.h"

/* A field's own limbs are B^(2n) mod m, and for a long modulus then -1/m mod B^n. */
void px_montgomery_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    field->ops->mul(field, r, x, field->own, 1);
}

void px_fixed_montgomery_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    static const mp_limb_t one[PX_FIXED_MAX_LIMBS] = {1};
    field->ops->mul(field, x, a, one, 1);
}

static px_field *create_fixed(const px_field_ops *table, const mpz_t modulus) {
    const size_t n = mpz_size(modulus);
    px_fixed_montgomery *self = px_alloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const mp_limb_t *m = memcpy(self->modulus, mpz_limbs_read(modulus), n * sizeof *m);
    self->field = (px_field){&table[n - 1], n, n, self->modulus, .own = self->radix_squared};
    const mp_limb_t low = self->minus_inverse[0] = -px_limb_inverse(m[0]);
    self->minus_inverse[1] = low * (1 + (mp_limb_t)((__uint128_t)low * m[0] >> 64) + low * m[1]);
    mp_limb_t scratch[3 * PX_FIXED_MAX_LIMBS + 3];
    px_power_of_two_mod(self->radix_squared, 2 * n * GMP_NUMB_BITS, m, n, scratch);
    return &self->field;
}

static void reduce(px_stepwise *self, mp_limb_t *r) {
    const size_t n = self->field.limbs;
    const mp_limb_t *high = self->product + n;
    if (self->blocks->reduce(self->product, self->field.modulus, n, self->field.own + n, n,
                             self->field.scratch) ||
        mpn_cmp(high, self->field.modulus, n) >= 0) {
        mpn_sub_n(r, high, self->field.modulus, n);
    } else {
        memcpy(r, high, n * sizeof *r);
    }
}

static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    px_stepwise *self = (px_stepwise *)field;
    memcpy(self->product, a, field->limbs * sizeof *a);
    memset(self->product + field->limbs, 0, field->limbs * sizeof *a);
    reduce(self, x);
}

px_field *px_montgomery_create(const px_field_ops *fixed, const px_blocks *blocks,
                               const mpz_t modulus) {
    static const px_field_ops ops = {px_montgomery_encode, decode, px_stepwise_mul};
    const size_t n = mpz_size(modulus);
    if (n <= PX_FIXED_MAX_LIMBS) {
        return create_fixed(fixed, modulus);
    }
    px_stepwise *self = px_stepwise_create(&ops, blocks, reduce, modulus, 2 * n);
    if (!self) {
        return NULL;
    }
    px_negated_inverse(self->field.own + n, n < blocks->whole_inverse_from ? 1 : n, modulus);
    px_power_of_two_mod(self->field.own, 2 * n * GMP_NUMB_BITS, self->field.modulus, n,
                        self->field.scratch);
    return &self->field;
}

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    (void)config;
    return px_montgomery_create(px_fixed_portable_ops, &px_portable_blocks, modulus);
}

const px_kernel px_montgomery_kernel = {
    .name = "montgomery",
    .summary = "Montgomery's reduction on GMP's mpn functions, subquadratic for long moduli",
    .kinds = PX_RESIDUES | PX_PRIME_CURVE,
    .auto_min_bits = 1,
    .auto_max_bits = 65536,
    .superseded_by = {PX_CPU_ADX, 0},
    .odd_only = true,
    .create = create,
};
