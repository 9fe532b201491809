/* Barrett's reduction (1986) on 52-bit digits, with no final subtraction. It is the kernel for
 * short exponents and new moduli: set-up is one division, and a value needs no conversion.
 *
 * For a product t, h = floor(t / B^cut) has `high` digits, and mu = floor(B^(cut + high) / m). The
 * quotient q is h * mu / B^high, from that product's upper columns alone. With d digits in m, q
 * falls short of t / m by less than 4d + 16: 2d + 4 for the carries that h lacks, 2d + 7 for
 * those that q lacks, and one for each rounding. So t - q * m is below (4d + 16) * m, which is the
 * bound on elements, and can be computed modulo B^digits. */
#include "arith/field/x86_64/ifma/columns.h"

typedef struct {
    size_t digits; /* of an element */
    size_t cut, high;
    /* mu is moved up by `padding` digits, which puts q in lane 4 of a column: the first lane that
     * the column below cannot spill into. */
    size_t padding;
    size_t mu_digits; /* with the padding */
} barrett_shape;

typedef struct {
    px_field field;
    barrett_shape shape;
    mp_limb_t *windows, *mu_windows;
    mp_limb_t *complement_windows; /* of B^digits - m */
    mp_limb_t *product, *quotient;
} barrett_field;

static barrett_shape shape_for(size_t bits) {
    const size_t element_bits = bits + px_bits_in(4 * px_digits_for(bits) + 16);
    barrett_shape s = {.digits = px_digits_for(element_bits), .cut = (bits - 1) / PX_DIGIT_BITS};
    s.high = px_digits_for(2 * element_bits) - s.cut;
    s.padding = (PX_V8_LANES + PX_BLOCK_DIGITS - s.high % PX_V8_LANES) % PX_V8_LANES;
    s.mu_digits = s.padding + px_digits_for(PX_DIGIT_BITS * (s.cut + s.high) - bits + 2);
    return s;
}

static PX_IFMA void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                        size_t times) {
    const barrett_field *self = (const barrett_field *)field;
    const barrett_shape s = self->shape;
    const size_t blocks = px_blocks_for(s.digits);
    const size_t top = px_vectors_for(s.digits) - 1;
    const size_t q_at = s.high + s.padding;
    const px_range q_columns = {q_at / PX_V8_LANES, px_vectors_for(q_at + s.digits)};
    const px_product quotient = {.x = self->product + s.cut,
                                 .x_blocks = px_blocks_for(s.high),
                                 .windows = self->mu_windows,
                                 .y_blocks = px_blocks_for(s.mu_digits),
                                 .carry_from = q_columns.from};
    const px_product remainder = {.x = self->quotient + q_at,
                                  .x_blocks = blocks,
                                  .windows = self->complement_windows,
                                  .y_blocks = blocks,
                                  .addend = self->product};
    for (; times > 0; times--, a = r) {
        px_make_windows(self->windows, a, s.digits);
        const px_product whole = px_product_of(b, a, self->windows, s.digits, s.cut / PX_V8_LANES);
        px_ifma_product(&whole, self->product, (px_range){0, blocks}, false);
        px_ifma_product(&quotient, self->quotient, q_columns, false);
        px_ifma_product(&remainder, r, (px_range){0, top + 1}, false);
        mp_limb_t *last = r + PX_V8_LANES * top;
        px_v8_store(last, px_v8_keep(px_v8_load(last), px_lanes_below(s.digits, top)));
    }
}

/* The quotient's words serve as scratch, and are left as zeros. */
static PX_IFMA void set_constants(barrett_field *self) {
    const barrett_shape s = self->shape;
    const mp_limb_t *m = self->field.modulus;
    const size_t n = self->field.value_limbs;
    mp_limb_t *limbs = self->field.scratch;
    const size_t power = PX_DIGIT_BITS * (s.cut + s.high);
    const mp_limb_t *mu = px_power_of_two_mod(limbs, power, m, n, limbs);
    px_digits_split(self->quotient + s.padding, s.mu_digits - s.padding, mu,
                    power / GMP_NUMB_BITS + 2 - n);
    px_make_windows(self->mu_windows, self->quotient, s.mu_digits);

    mpn_zero(self->quotient, s.mu_digits);
    mpn_neg(limbs, m, n);
    limbs[n] = GMP_NUMB_MAX;
    px_digits_split(self->quotient, s.digits, limbs, n + 1);
    px_make_windows(self->complement_windows, self->quotient, s.digits);
    mpn_zero(self->quotient, s.digits);
}

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    static const px_field_ops ops = {px_ifma_encode, px_ifma_decode, mul};
    (void)config;
    const barrett_shape s = shape_for(px_bit_length(modulus));
    const size_t window_words = px_window_words(s.digits);
    const size_t mu_words = px_window_words(s.mu_digits);
    const size_t product_words = PX_V8_LANES * (px_blocks_for(s.digits) + 2);
    barrett_field *self = px_ifma_field_alloc(sizeof *self, &ops, modulus, s.digits,
                                              2 * (window_words + product_words) + mu_words);
    if (!self) {
        return NULL;
    }
    self->shape = s;
    self->windows = self->field.own;
    self->mu_windows = self->windows + window_words;
    self->complement_windows = self->mu_windows + mu_words;
    self->product = self->complement_windows + window_words;
    self->quotient = self->product + product_words;
    set_constants(self);
    return &self->field;
}

const px_kernel px_barrett_ifma_kernel = {
    .name = "barrett-ifma",
    .summary = "Barrett's reduction on 52-bit digits, with little set-up (x86-64 AVX-512 IFMA)",
    .kinds = PX_RESIDUES,
    .features = PX_IFMA_FEATURES,
    .max_bits = PX_IFMA_MAX_BITS,
    .auto_min_bits = 385,
    .auto_max_bits = PX_IFMA_MAX_BITS,
    .create = create,
};
