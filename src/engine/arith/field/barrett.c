/* Barrett's reduction (1986) by two short products. For a modulus of k bits and n limbs, the
 * reciprocal is floor((2^k * B^n - 1) / m), which lies in [B^n, 2 * B^n); its leading 1 is
 * implicit. The estimated quotient is never too large, and at most 5 too small. */
#include <string.h>

#include "arith/field/stepwise.h"

/* r[0 .. n) = product >> k. r has room for n + 1 limbs. */
static void take_top(const px_stepwise *self, mp_limb_t *r) {
    const size_t n = self->field.limbs;
    const unsigned spare_bits = (unsigned)__builtin_clzll(self->field.modulus[n - 1]);
    if (spare_bits == 0) {
        memcpy(r, self->product + n, n * sizeof *r);
    } else {
        mpn_rshift(r, self->product + n - 1, n + 1, GMP_NUMB_BITS - spare_bits);
    }
}

static void reduce(px_stepwise *self, mp_limb_t *r) {
    const size_t n = self->field.limbs;
    const mp_limb_t *reciprocal = self->field.own;
    mp_limb_t *quotient = self->field.own + n; /* its limb n stays 0 */
    mp_limb_t *work = quotient + n + 1;
    take_top(self, work);
    px_short_high(self->blocks, quotient, work, reciprocal, n, self->field.scratch);
    mpn_add_n(quotient, quotient, work, n);
    px_short_low(self->blocks, work, quotient, self->field.modulus, n + 1, self->field.scratch);
    mpn_sub_n(work, self->product, work, n + 1);
    while (mpn_cmp(work, self->field.modulus, n + 1) >= 0) {
        mpn_sub_n(work, work, self->field.modulus, n + 1);
    }
    memcpy(r, work, n * sizeof *r);
}

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    (void)config;
    const size_t n = mpz_size(modulus);
    px_stepwise *self =
        px_stepwise_create(&px_stepwise_value_ops, &px_portable_blocks, reduce, modulus, 3 * n + 2);
    if (!self) {
        return NULL;
    }
    mpn_com(self->product, self->product, 2 * n);
    self->product[2 * n - 1] >>= __builtin_clzll(self->field.modulus[n - 1]);
    mpn_tdiv_qr(self->field.own, self->product, 0, self->product, 2 * n, self->field.modulus, n);
    return &self->field;
}

const px_kernel px_barrett_kernel = {
    .name = "barrett",
    .summary = "Barrett's reduction by short products, on GMP's mpn functions",
    .kinds = PX_RESIDUES | PX_PRIME_CURVE,
    .create = create,
};
