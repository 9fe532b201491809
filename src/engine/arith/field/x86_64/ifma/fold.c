/* The fold kernel on 52-bit digits, on one thread. */
#include "arith/field/x86_64/ifma/kernels.h"

#if defined(PX_HAVE_IFMA)
#include "arith/field/x86_64/ifma/fold.h"

static PX_IFMA void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                        size_t times) {
    const px_ifma_fold_field *self = (const px_ifma_fold_field *)field;
    const px_table_shape *s = &self->shape;
    for (; times > 0; times--, a = r) {
        px_make_windows(self->windows, a, s->digits);
        const px_product p = px_product_of(b, a, self->windows, s->digits, s->kept / PX_V8_LANES);
        px_ifma_product(&p, self->product, (px_columns){0, p.x_blocks}, false);
        px_ifma_fold(s, &self->table, r, self->product, true);
    }
}

static px_field *create(const mpz_t modulus, const px_field_config *config, px_error *error) {
    static const px_field_ops ops = {px_ifma_encode, px_ifma_decode, mul, px_sqr_by_mul,
                                     px_free_field};
    (void)config;
    const px_table_shape shape = px_table_shape_for(px_bit_length(modulus), 1);
    const px_power_table table = px_table_for(&shape, shape.kept, shape.product_digits);
    const px_field_ops *unrolled = px_ifma_fold_unrolled(&shape);
    const size_t window_words = px_window_words(shape.digits);
    const size_t product_words = px_table_product_words(&shape);
    px_ifma_fold_field *self =
        px_ifma_frame_create(sizeof *self, unrolled ? unrolled : &ops, modulus, shape.digits,
                             window_words + product_words + px_table_words(&shape, &table), error);
    if (!self) {
        return NULL;
    }
    self->shape = shape;
    self->windows = self->frame.own;
    self->product = self->windows + window_words;
    self->table = table;
    self->table.words = self->product + product_words;
    px_table_fill(&shape, &self->table, &self->frame);
    return &self->frame.field;
}

const px_kernel px_fold_ifma_kernel = {
    .name = "fold-ifma",
    .summary = "52-bit digits, reduced by a table of powers (x86-64 AVX-512 IFMA)",
    .kinds = PX_RESIDUES,
    .features = PX_IFMA_FEATURES,
    .max_bits = PX_IFMA_MAX_BITS,
    .auto_min_bits = 321,
    .auto_max_bits = 16384,
    .create = create,
};
#endif
