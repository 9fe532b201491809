#include "arith/field/stepwise.h"

px_stepwise *px_stepwise_create(const px_field_ops *ops, const px_blocks *blocks,
                                px_reduction *reduce, const mpz_t modulus, size_t own_limbs) {
    const size_t n = mpz_size(modulus);
    px_stepwise *self = px_field_alloc(sizeof *self, ops, modulus, n, own_limbs + 2 * n + 1,
                                       px_blocks_scratch(n + 1));
    if (self) {
        *self = (px_stepwise){self->field, blocks, reduce, self->field.own + own_limbs};
    }
    return self;
}

void px_stepwise_mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                     size_t times) {
    px_stepwise *self = (px_stepwise *)field;
    for (; times > 0; times--, a = r) {
        if (b) {
            self->blocks->mul(self->product, a, field->limbs, b, field->limbs, field->scratch);
        } else {
            self->blocks->sqr(self->product, a, field->limbs, field->scratch);
        }
        self->reduce(self, r);
    }
}

static void copy(px_field *field, mp_limb_t *r, const mp_limb_t *a) {
    mpn_copyi(r, a, (mp_size_t)field->limbs);
}

const px_field_ops px_stepwise_value_ops = {copy, copy, px_stepwise_mul};
