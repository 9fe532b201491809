#include "arith/field/x86_64/ifma/fold_rows.h"

/* power = power * 2^bits mod m, for bits <= 256. It has room for five more limbs. */
static void shift_and_reduce(mp_limb_t *power, size_t bits, const mp_limb_t *m, size_t n) {
    const size_t whole = bits / GMP_NUMB_BITS;
    mp_limb_t quotient[6];
    mpn_copyd(power + whole, power, n);
    mpn_zero(power, whole);
    power[whole + n] =
        mpn_mul_1(power + whole, power + whole, n, (mp_limb_t)1 << bits % GMP_NUMB_BITS);
    mpn_tdiv_qr(quotient, power, 0, power, whole + n + 1, m, n);
}

void px_table_fill(const px_table_shape *shape, const px_power_table *table, px_field *field) {
    const size_t n = field->value_limbs;
    mp_limb_t *power = field->scratch;
    mp_limb_t *row = power + 2 * field->limbs;
    px_power_of_two_mod(power, PX_DIGIT_BITS * table->first, field->modulus, n, field->scratch);
    for (size_t i = 0; i < table->rows; i++) {
        px_digits_split(row, PX_V8_LANES * shape->row_vectors, power, n);
        for (size_t column = 0; column < shape->row_vectors;) {
            const size_t width = px_panel_width(shape->row_vectors - column, shape->stride);
            mpn_copyi(table->words + PX_V8_LANES * (column * table->rows + i * width),
                      row + PX_V8_LANES * column, PX_V8_LANES * width);
            column += width;
        }
        shift_and_reduce(power, PX_DIGIT_BITS * shape->stride, field->modulus, n);
    }
}

/* Each branch is compiled for its own stride. */
PX_IFMA void px_ifma_fold(const px_table_shape *shape, const px_power_table *table, mp_limb_t *r,
                          const mp_limb_t *product, bool carry) {
    px_table_shape s = *shape;
    if (s.stride == 2) {
        s.stride = 2;
        px_fold_columns(s, *table, r, product, carry);
    } else {
        s.stride = 4;
        px_fold_columns(s, *table, r, product, carry);
    }
}
