/* The fold kernel on one thread. */
#include "arith/field/serial.h"

#if defined(__x86_64__)
#include "arith/field/x86_64/fold/frame.h"
#include "arith/field/x86_64/fold/vector.h"
#include "base/cpu.h"

typedef struct {
    px_fold_frame frame;
    px_fold_share *share;
    double *columns;
} fold_field;

/* Squares if b is NULL. */
static void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times) {
    fold_field *self = (fold_field *)field;
    const unsigned mode = px_round_to_nearest();
    const double *factor = px_fold_load(self->share, a, b);
    for (; times > 0; times--) {
        px_fold_share_multiply(self->share, self->columns, factor);
        px_fold_share_gather(self->share, self->columns, 1, 0);
    }
    px_fold_store(self->share, r);
    px_restore_rounding(mode);
}

static void destroy(px_field *field) {
    fold_field *self = (fold_field *)field;
    px_free(self->share);
    px_free(self->columns);
    px_free(self);
}

static px_field *create(const mpz_t modulus, const px_field_config *config, px_error *error) {
    static const px_field_ops ops = {px_fold_encode, px_fold_decode, mul, px_sqr_by_mul, destroy};
    (void)config;
    const px_fold_shape shape = px_fold_shape_for(px_bit_length(modulus), 1);
    fold_field *self = px_fold_frame_create(sizeof *self, &ops, &shape, modulus);
    if (self) {
        const px_fold_ranges all = {.upper = {0, px_fold_product_vectors(&shape)}};
        self->share = px_fold_share_create(&shape, all, modulus);
        self->columns = px_alloc(self->frame.field.limbs, sizeof(double));
        if (self->share && self->columns) {
            return &self->frame.field;
        }
        destroy(&self->frame.field);
    }
    (void)px_no_memory(error);
    return NULL;
}

const px_kernel px_fold_kernel = {
    .name = "fold-fma",
    .summary = "exact floating-point digits, reduced by a table of powers (x86-64 AVX2 and FMA)",
    .kinds = PX_RESIDUES,
    .features = PX_CPU_FMA,
    .max_bits = PX_FOLD_MAX_BITS,
    .auto_min_bits = 512,
    .auto_max_bits = PX_FOLD_MAX_BITS,
    .outrun = {PX_CPU_IFMA, 0},
    .create = create,
};
#endif
