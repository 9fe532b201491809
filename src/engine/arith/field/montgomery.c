/* Montgomery's multiplication (1985): x is held as x * B^n mod m, fully reduced. */
#include <string.h>

#include "arith/field/fixed/montgomery.h"
#include "arith/field/stepwise.h"
#include "base/cpu.h"
#include "base/limits.h"

/* The kernel's own limbs are -1/m mod B^n, then B^(2n) mod m. */
static mp_limb_t *radix_squared(const px_stepwise *self) {
    return self->field.own + self->field.limbs;
}

static void reduce(px_stepwise *self, mp_limb_t *r) {
    const size_t n = self->field.limbs;
    const mp_limb_t *high = self->product + n;
    if (self->blocks->reduce(self->product, self->field.modulus, n, self->field.own, n,
                             self->field.scratch) ||
        mpn_cmp(high, self->field.modulus, n) >= 0) {
        mpn_sub_n(r, high, self->field.modulus, n);
    } else {
        memcpy(r, high, n * sizeof *r);
    }
}

static void encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    px_stepwise_mul(field, r, x, radix_squared((px_stepwise *)field), 1);
}

static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    px_stepwise *self = (px_stepwise *)field;
    memcpy(self->product, a, field->limbs * sizeof *a);
    memset(self->product + field->limbs, 0, field->limbs * sizeof *a);
    reduce(self, x);
}

px_field *px_montgomery_create(const px_field_ops *fixed, const px_blocks *blocks,
                               const mpz_t modulus) {
    static const px_field_ops ops = {encode, decode, px_stepwise_mul, px_sqr_by_mul};
    const size_t n = mpz_size(modulus);
    if (n <= PX_FIXED_MAX_LIMBS) {
        return px_fixed_montgomery_create(fixed, modulus);
    }
    px_stepwise *self = px_stepwise_create(&ops, blocks, reduce, modulus, 2 * n);
    if (!self) {
        return NULL;
    }
    px_negated_inverse(self->field.own, n < blocks->whole_inverse_from ? 1 : n, modulus);
    px_power_of_two_mod(radix_squared(self), 2 * n * GMP_NUMB_BITS, self->field.modulus, n,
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
