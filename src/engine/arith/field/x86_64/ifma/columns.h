/* Schoolbook products of 52-bit digits, column by column. All is inlined into the kernels.
 *
 * A column is eight adjacent words of the result. One factor is read as blocks of four digits,
 * each digit broadcast to all lanes. The other is read as windows: window q holds its digits from
 * 4q - 4 up. Every block meets one window in each column. The four digits of a block share that
 * window and keep sums of their own, which are moved into place once, when the column is finished.
 * So no load is unaligned, and there are fewer loads than pairs of multiplications. */
#ifndef PX_IFMA_COLUMNS_H
#define PX_IFMA_COLUMNS_H

#include "arith/field/x86_64/ifma/vector.h"

/* A file whose lengths are constants defines this first, to unroll the loops over columns. */
#ifndef PX_EACH_COLUMN
#define PX_EACH_COLUMN
#endif

enum { PX_BLOCK_DIGITS = 4 };

/* Lane i of at[j] belongs to word i + j of the column. */
typedef struct {
    px_v8 at[PX_BLOCK_DIGITS + 1];
} px_sums;

/* Up to four digits, each in all lanes. */
typedef struct {
    px_v8 digit[PX_BLOCK_DIGITS];
} px_block;

PX_IFMA_INLINE px_sums px_no_sums(void) {
    const px_v8 zero = px_v8_all(0);
    return (px_sums){{zero, zero, zero, zero, zero}};
}

PX_IFMA_INLINE px_block px_block_at(const mp_limb_t *x, size_t digits) {
    px_block block;
    PX_V8_UNROLLED for (size_t j = 0; j < digits; j++) {
        block.digit[j] = px_v8_all(x[j]);
    }
    return block;
}

/* sums += block * y. On a square's diagonal, digit j takes only the lanes above lane j. */
PX_IFMA_INLINE void px_sums_add(px_sums *sums, const px_block *block, size_t digits,
                                const mp_limb_t *y, bool diagonal) {
    const px_v8 window = px_v8_load_once(y);
    PX_V8_UNROLLED for (size_t j = 0; j < digits; j++) {
        const unsigned lanes = diagonal ? PX_ALL_LANES << (j + 1) & PX_ALL_LANES : PX_ALL_LANES;
        sums->at[j] = px_v8_add_low(sums->at[j], block->digit[j], window, lanes);
    }
    PX_V8_UNROLLED for (size_t j = 0; j < digits; j++) {
        const unsigned lanes = diagonal ? PX_ALL_LANES << (j + 1) & PX_ALL_LANES : PX_ALL_LANES;
        sums->at[j + 1] = px_v8_add_high(sums->at[j + 1], block->digit[j], window, lanes);
    }
}

/* The words of a column, with what the column below spills into it. `below` becomes `sums`. */
PX_IFMA_INLINE px_v8 px_sums_finish(const px_sums *sums, px_sums *below, size_t digits) {
    px_v8 halves[2] = {sums->at[0], px_v8_all(0)};
    PX_V8_UNROLLED for (size_t j = 1; j <= digits; j++) {
        const px_v8 moved = px_v8_move_up(sums->at[j], below->at[j], j);
        halves[j % 2] = px_v8_add_exact(halves[j % 2], moved);
        below->at[j] = sums->at[j];
    }
    return px_v8_add_exact(halves[0], halves[1]);
}

/* One pass of carries over a stream of columns. It leaves a word at B or above about once in 2^45
 * random words, and px_carries_settle then finishes the job. */
typedef struct {
    px_v8 last; /* the carries out of the last column's words */
    px_v8 seen; /* every word so far, ORed */
} px_carries;

PX_IFMA_INLINE px_carries px_no_carries(void) {
    return (px_carries){px_v8_all(0), px_v8_all(0)};
}

PX_IFMA_INLINE px_v8 px_carry_column(px_carries *carries, px_v8 words) {
    const px_v8 out = px_v8_shift_right(words, PX_DIGIT_BITS);
    const px_v8 in = px_v8_move_up(out, carries->last, 1);
    const px_v8 digits = px_v8_add(words & px_v8_all(PX_DIGIT_MAX), in);
    carries->last = out;
    carries->seen |= digits;
    return digits;
}

/* `words` holds the stream's columns. */
PX_IFMA_INLINE void px_carries_settle(const px_carries *carries, mp_limb_t *words, size_t columns) {
    if (__builtin_expect(px_v8_overlap(carries->seen, px_v8_all(~PX_DIGIT_MAX)), 0)) {
        px_digits_propagate(words, PX_V8_LANES * columns);
    }
}

/* The lanes of a column that hold words below word `end` of the whole number. */
static inline unsigned px_lanes_below(size_t end, size_t column) {
    const size_t first = PX_V8_LANES * column;
    return end >= first + PX_V8_LANES ? PX_ALL_LANES : (1U << (PX_MAX(end, first) - first)) - 1;
}

static inline size_t px_blocks_for(size_t digits) {
    return px_ceil_div(digits, PX_BLOCK_DIGITS);
}

/* The words that the windows of a factor take. They start as zeros, and the last ones stay so. */
static inline size_t px_window_words(size_t digits) {
    return PX_V8_LANES * (2 * px_vectors_for(digits) + 3);
}

/* y has whole vectors, padded with zeros. */
PX_IFMA_INLINE void px_make_windows(mp_limb_t *windows, const mp_limb_t *y, size_t digits) {
    px_v8 below = px_v8_all(0);
    const size_t vectors = px_vectors_for(digits);
    PX_EACH_COLUMN for (size_t v = 0; v < vectors; v++, windows += 2 * PX_V8_LANES) {
        const px_v8 next = px_v8_load(y + PX_V8_LANES * v);
        px_v8_store(windows, px_v8_move_up(next, below, PX_BLOCK_DIGITS));
        px_v8_store(windows + PX_V8_LANES, next);
        below = next;
    }
    px_v8_store(windows, px_v8_move_up(px_v8_all(0), below, PX_BLOCK_DIGITS));
}

typedef struct {
    const mp_limb_t *x; /* whole blocks */
    size_t x_blocks;
    const mp_limb_t *windows; /* of y */
    size_t y_blocks;
    bool square;             /* x and y are the same number */
    const mp_limb_t *addend; /* words to add, by column, or NULL */
    size_t carry_from;       /* the first column that is turned into digits */
} px_product;

PX_IFMA_INLINE const mp_limb_t *px_window(const px_product *p, size_t column, size_t block) {
    return p->windows + PX_V8_LANES * (2 * column + 1 - block);
}

/* The blocks of x that reach a column; for a square, those below its diagonal. */
static inline size_t px_first_block(const px_product *p, size_t column) {
    return PX_MAX(2 * column + 1, p->y_blocks) - p->y_blocks;
}

static inline size_t px_end_block(const px_product *p, size_t column) {
    return p->square ? column : PX_MIN(2 * column + 2, p->x_blocks);
}

/* Adds blocks from .. to - 1 of x to one column, or to two adjacent ones. */
PX_IFMA_INLINE void px_add_blocks(const px_product *p, px_sums *sums, size_t column, size_t count,
                                  size_t from, size_t to) {
    for (size_t i = from; i < to; i++) {
        const px_block block = px_block_at(p->x + PX_BLOCK_DIGITS * i, PX_BLOCK_DIGITS);
        PX_V8_UNROLLED for (size_t k = 0; k < count; k++) {
            px_sums_add(&sums[k], &block, PX_BLOCK_DIGITS, px_window(p, column + k, i), false);
        }
    }
}

PX_IFMA_INLINE void px_add_diagonal(const px_product *p, px_sums *sums, size_t column,
                                    size_t count) {
    const px_block block = px_block_at(p->x + PX_BLOCK_DIGITS * column, PX_BLOCK_DIGITS);
    PX_V8_UNROLLED for (size_t k = 0; k < count; k++) {
        px_sums_add(&sums[k], &block, PX_BLOCK_DIGITS, px_window(p, column + k, column), k == 0);
    }
}

/* Doubles a square's cross products, and adds the squares of the column's four digits. */
PX_IFMA_INLINE px_v8 px_complete_square(const px_product *p, size_t column, px_v8 cross) {
    static const mp_limb_t each_twice[PX_V8_LANES] = {0, 0, 1, 1, 2, 2, 3, 3};
    enum { EVEN_LANES = 0x55, ODD_LANES = 0xAA };
    const px_v8 x = px_v8_permute(px_v8_load(px_window(p, column, column)), px_v8_load(each_twice));
    const px_v8 doubled = px_v8_add_exact(cross, cross);
    return px_v8_add_high(px_v8_add_low(doubled, x, x, EVEN_LANES), x, x, ODD_LANES);
}

/* Adds the addend, carries if it is time to, and stores the column. */
PX_IFMA_INLINE void px_store_column(const px_product *p, mp_limb_t *r, size_t column, px_v8 words,
                                    px_carries *carries) {
    if (p->addend) {
        words = px_v8_add_exact(words, px_v8_load(p->addend + PX_V8_LANES * column));
    }
    if (column >= p->carry_from) {
        words = px_carry_column(carries, words);
    }
    px_v8_store(r + PX_V8_LANES * column, words);
}

/* Computes `count` columns, one or two, which share the broadcasts of x. */
PX_IFMA_INLINE void px_product_step(const px_product *p, mp_limb_t *r, size_t column, size_t count,
                                    px_sums *below, px_carries *carries) {
    px_sums sums[2] = {px_no_sums(), px_no_sums()};
    const size_t end = px_end_block(p, column);
    const size_t shared = count == 2 ? PX_MIN(px_first_block(p, column + 1), end) : end;
    px_add_blocks(p, sums, column, 1, px_first_block(p, column), shared);
    px_add_blocks(p, sums, column, count, shared, end);
    if (p->square) {
        PX_V8_UNROLLED for (size_t k = 0; k < count; k++) {
            px_add_diagonal(p, sums + k, column + k, count - k);
        }
    } else if (count == 2) {
        px_add_blocks(p, sums + 1, column + 1, 1, end, px_end_block(p, column + 1));
    }
    PX_V8_UNROLLED for (size_t k = 0; k < count; k++) {
        const px_v8 words = px_sums_finish(&sums[k], below, PX_BLOCK_DIGITS);
        px_store_column(p, r, column + k,
                        p->square ? px_complete_square(p, column + k, words) : words, carries);
    }
}

/* Writes some columns of x * y + addend to their places in r. What lower columns would spill into
 * them is left out. With `spill`, one more column takes what they spill and carry themselves. */
PX_IFMA_INLINE void px_product_columns(const px_product *p, mp_limb_t *r, px_range columns,
                                       bool spill) {
    px_sums below = px_no_sums();
    px_carries carries = px_no_carries();
    size_t column = columns.from;
    PX_EACH_COLUMN for (; column + 2 <= columns.to; column += 2) {
        px_product_step(p, r, column, 2, &below, &carries);
    }
    if (column < columns.to) {
        px_product_step(p, r, column++, 1, &below, &carries);
    }
    if (spill) {
        const px_sums none = px_no_sums();
        const px_v8 words = px_sums_finish(&none, &below, PX_BLOCK_DIGITS);
        px_store_column(p, r, column++, p->square ? px_v8_add_exact(words, words) : words,
                        &carries);
    }
    if (p->carry_from < column) {
        px_carries_settle(&carries, r + PX_V8_LANES * p->carry_from, column - p->carry_from);
    }
}

/* The whole product of two numbers of `digits` digits, which has as many columns as each has
 * blocks. x is NULL to square y. */
static inline px_product px_product_of(const mp_limb_t *x, const mp_limb_t *y,
                                       const mp_limb_t *windows, size_t digits, size_t carry_from) {
    const size_t blocks = px_blocks_for(digits);
    return (px_product){x ? x : y, blocks, windows, blocks, !x, NULL, carry_from};
}

/* px_product_columns out of line, for lengths that are not constants. */
void px_ifma_product(const px_product *product, mp_limb_t *r, px_range columns, bool spill);

#endif
