/* The papers' baseline: GMP's product, then GMP's division. */
#include "arith/field/stepwise.h"

static void divide(px_stepwise *self, mp_limb_t *r) {
    const size_t n = self->field.limbs;
    mpn_tdiv_qr(self->field.scratch, r, 0, self->product, 2 * n, self->field.modulus, n);
}

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    (void)config;
    return (px_field *)px_stepwise_create(&px_stepwise_value_ops, &px_portable_blocks, divide,
                                          modulus, 0);
}

const px_kernel px_plain_kernel = {
    .name = "plain",
    .summary = "GMP's product, then a division, as the papers do",
    .kinds = PX_RESIDUES | PX_PRIME_CURVE,
    .create = create,
};
