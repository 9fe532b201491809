#include "arith/field/stepwise.h"

#include <string.h>

px_stepwise *px_stepwise_create(const px_field_ops *ops, const px_blocks *blocks,
                                px_reduction *reduce, const mpz_t modulus, size_t own_limbs,
                                px_error *error) {
    const size_t n = mpz_size(modulus);
    const size_t limbs = (n + 1) + (2 * n + 1) + px_blocks_scratch(n + 1) + own_limbs;
    px_stepwise *self = px_alloc(1, sizeof *self + limbs * sizeof(mp_limb_t));
    if (!self) {
        (void)px_no_memory(error);
        return NULL;
    }
    self->field = (px_field){.ops = ops, .limbs = n, .value_limbs = n};
    self->blocks = blocks;
    self->reduce = reduce;
    self->modulus = (mp_limb_t *)(self + 1);
    self->product = self->modulus + n + 1;
    self->own = self->product + 2 * n + 1;
    self->scratch = self->own + own_limbs;
    px_limbs_from_mpz(self->modulus, n, modulus);
    return self;
}

void px_stepwise_mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                     size_t times) {
    px_stepwise *self = (px_stepwise *)field;
    for (; times > 0; times--, a = r) {
        self->blocks->mul(self->product, a, field->limbs, b, field->limbs, self->scratch);
        self->reduce(self, r);
    }
}

void px_stepwise_sqr(px_field *field, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    px_stepwise *self = (px_stepwise *)field;
    for (; times > 0; times--, a = r) {
        self->blocks->sqr(self->product, a, field->limbs, self->scratch);
        self->reduce(self, r);
    }
}

static void copy(px_field *field, mp_limb_t *r, const mp_limb_t *a) {
    memmove(r, a, field->limbs * sizeof *r);
}

const px_field_ops px_stepwise_value_ops = {copy, copy, px_stepwise_mul, px_stepwise_sqr,
                                            px_free_field};
