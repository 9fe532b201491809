/* Reduction by a table of powers. The digits of a product from `kept` up are cut into groups of
 * `stride`. Each group is multiplied by its row of the table, the power of B at which the group
 * stands modulo m, and added to the digits that are kept. No step waits for a quotient.
 *
 * Elements are below 2^e. The rows add less than rows * B^stride * m, and the kept words, which
 * need not have been carried, less than (2 * digits + 1) * B^kept. Each is at most 2^(e - 1). */
#ifndef PX_IFMA_TABLE_H
#define PX_IFMA_TABLE_H

#include "arith/field/x86_64/ifma/columns.h"

typedef struct {
    size_t stride;         /* 2 or 4 */
    size_t element_bits;   /* e */
    size_t digits;         /* of an element */
    size_t kept;           /* digits */
    size_t product_digits; /* that can be nonzero */
    size_t row_vectors;
} px_table_shape;

/* A longer stride shrinks the table, which then stays in a nearer cache, but lengthens elements. */
static inline __attribute__((always_inline)) px_table_shape px_table_shape_for(size_t bits,
                                                                               size_t threads) {
    const size_t stride = bits * bits <= (size_t)4608 * 4608 * threads ? 2 : 4;
    const size_t most_rows = px_digits_for(bits) + 8 * threads;
    const size_t e = bits + PX_DIGIT_BITS * stride + px_bits_in(most_rows) + 1;
    return (px_table_shape){.stride = stride,
                            .element_bits = e,
                            .digits = px_digits_for(e),
                            .kept = (e - 1 - px_bits_in(2 * px_digits_for(e))) / PX_DIGIT_BITS,
                            .product_digits = px_digits_for(2 * e),
                            .row_vectors = px_vectors_for(px_digits_for(bits))};
}

/* The rows for the digits from `first` up. Its columns are stored in panels, row by row in each. */
typedef struct {
    mp_limb_t *words;
    size_t first, rows;
} px_power_table;

/* With no words yet. */
static inline px_power_table px_table_for(const px_table_shape *shape, size_t first, size_t end) {
    return (px_power_table){NULL, first, px_ceil_div(PX_MAX(end, first) - first, shape->stride)};
}

static inline size_t px_table_words(const px_table_shape *shape, const px_power_table *table) {
    return PX_V8_LANES * shape->row_vectors * table->rows;
}

/* The words that a product needs, with zeros for the last group to read. */
static inline size_t px_table_product_words(const px_table_shape *shape) {
    return PX_V8_LANES * (px_blocks_for(shape->digits) + 1);
}

void px_table_fill(const px_table_shape *shape, const px_power_table *table, px_field *field);

enum { PX_WIDEST_PANEL = 5 };

/* The columns of the next panel, whose sums must fit the registers. */
static inline size_t px_panel_width(size_t columns_left, size_t stride) {
    const size_t widest = stride == 2 ? PX_WIDEST_PANEL : PX_WIDEST_PANEL - 1;
    return columns_left <= widest ? columns_left : PX_MIN((columns_left + 1) / 2, widest);
}

typedef struct {
    px_table_shape shape;
    px_power_table table;
    const mp_limb_t *product;
    bool carry; /* whether r is to be digits */
    px_sums *below;
    px_carries *carries;
} px_folding;

PX_IFMA_INLINE px_sums px_kept_words(const px_folding *f, size_t column) {
    px_sums sums = px_no_sums();
    sums.at[0] = px_v8_keep(px_v8_load(f->product + PX_V8_LANES * column),
                            px_lanes_below(f->shape.kept, column));
    return sums;
}

PX_IFMA_INLINE void px_fold_store(const px_folding *f, mp_limb_t *r, size_t column,
                                  const px_sums *sums) {
    const px_v8 words = px_sums_finish(sums, f->below, f->shape.stride);
    px_v8_store(r + PX_V8_LANES * column, f->carry ? px_carry_column(f->carries, words) : words);
}

PX_IFMA_INLINE void px_fold_panel(const px_folding *f, mp_limb_t *r, size_t column, size_t width) {
    const size_t stride = f->shape.stride;
    px_sums sums[PX_WIDEST_PANEL];
    PX_V8_UNROLLED for (size_t k = 0; k < width; k++) {
        sums[k] = px_kept_words(f, column + k);
    }
    const mp_limb_t *row = f->table.words + PX_V8_LANES * column * f->table.rows;
    const mp_limb_t *x = f->product + f->table.first;
    for (size_t i = 0; i < f->table.rows; i++, x += stride, row += PX_V8_LANES * width) {
        const px_block block = px_block_at(x, stride);
        PX_V8_UNROLLED for (size_t k = 0; k < width; k++) {
            px_sums_add(&sums[k], &block, stride, row + PX_V8_LANES * k, false);
        }
    }
    PX_V8_UNROLLED for (size_t k = 0; k < width; k++) {
        px_fold_store(f, r, column + k, &sums[k]);
    }
}

/* r = the product's kept words plus the fold of the table's digits; an element if `carry`. */
PX_IFMA_INLINE void px_fold_columns(px_table_shape shape, px_power_table table, mp_limb_t *r,
                                    const mp_limb_t *product, bool carry) {
    px_sums below = px_no_sums();
    px_carries carries = px_no_carries();
    const px_folding f = {shape, table, product, carry, &below, &carries};
    size_t column = 0;
    while (column < shape.row_vectors) {
        const size_t width = px_panel_width(shape.row_vectors - column, shape.stride);
        if (width == 1) {
            px_fold_panel(&f, r, column, 1);
        } else if (width == 2) {
            px_fold_panel(&f, r, column, 2);
        } else if (width == 3) {
            px_fold_panel(&f, r, column, 3);
        } else if (width == 4 || shape.stride == 4) {
            px_fold_panel(&f, r, column, 4);
        } else {
            px_fold_panel(&f, r, column, PX_WIDEST_PANEL);
        }
        column += width;
    }
    if (column < px_vectors_for(shape.digits)) {
        const px_sums sums = px_kept_words(&f, column);
        px_fold_store(&f, r, column++, &sums);
    }
    px_carries_settle(&carries, r, column);
}

/* px_fold_columns out of line, for lengths that are not constants. */
void px_ifma_fold(const px_table_shape *shape, const px_power_table *table, mp_limb_t *r,
                  const mp_limb_t *product, bool carry);

#endif
