/* The kernel for one short modulus on the products of interleaved.c. */
#include "arith/field/x86_64/ifma/vector.h"
#include "arith/lanes/numbers.h"

typedef struct {
    px_field field;
    px_lane_moduli m;
    mp_limb_t *r_squared, *unit, inverse;
} montgomery;

static void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times) {
    const px_lane_moduli *m = &((const montgomery *)field)->m;
    m->montgomery->mul(m, r, a, b, times);
}

static void encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    px_ifma_encode(field, r, x);
    mul(field, r, r, ((const montgomery *)field)->r_squared, 1);
}

static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    mul(field, field->scratch, a, ((const montgomery *)field)->unit, 1);
    px_ifma_decode(field, x, field->scratch);
}

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    (void)config;
    static const px_field_ops ops = {encode, decode, mul};
    const px_lane_montgomery *product = px_tabled_for(px_ifma_singles, px_bit_length(modulus));
    const size_t digits = product->block;
    const size_t limbs = px_padded(digits);
    montgomery *self =
        px_ifma_field_alloc(sizeof *self, &ops, modulus, digits, (5 + digits) * limbs);
    if (!self) {
        return NULL;
    }
    px_field *field = &self->field;
    self->r_squared = field->own;
    self->unit = field->own + limbs;
    self->m = (px_lane_moduli){product,
                               digits,
                               .inverse = &self->inverse,
                               .modulus = field->own + 2 * limbs,
                               .factors = field->own + 3 * limbs,
                               .work = field->own + 4 * limbs,
                               .table = field->own + 5 * limbs};
    *self->unit = 1;
    self->inverse = px_digit_inverse(modulus);
    px_ifma_encode(field, self->m.modulus, field->modulus);
    px_power_of_two_mod(self->r_squared, 2 * digits * PX_DIGIT_BITS, field->modulus,
                        field->value_limbs, field->scratch);
    px_ifma_encode(field, self->r_squared, self->r_squared);
    product->prepare(&self->m);
    return field;
}

const px_kernel px_montgomery_ifma_kernel = {
    .name = "montgomery-ifma",
    .summary = "Montgomery's reduction by a table, for short moduli (x86-64 AVX-512 IFMA)",
    .kinds = PX_RESIDUES,
    .features = PX_IFMA_FEATURES,
    .max_bits = 2072, /* the most that px_ifma_singles takes */
    .auto_min_bits = 257,
    .auto_max_bits = 2072,
    .odd_only = true,
    .create = create,
};
