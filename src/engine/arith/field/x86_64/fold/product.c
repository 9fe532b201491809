/* Product scanning. Vector v of the columns is the sum over i of a[i] * b[4v - i .. 4v - i + 3]:
 * a broadcast digit times a window. A block of adjacent vectors shares one of the two at each
 * step: the digit in the lower half of the product, the window in the upper half. That way its
 * sums all start together, or all end together, and only their other end is a staircase. */
#include "arith/field/x86_64/fold/share.h"

#include <stdbool.h>

#include "arith/field/x86_64/fold/vector.h"

/* What is known at compile time about a block. */
typedef struct {
    int width; /* in vectors */
    bool upper;
    bool square;
} block_form;

typedef struct {
    px_radix radix;
    px_vector highs, carries; /* from the vector before */
    double *digits;
    const double *a, *b;
    ptrdiff_t length; /* of a factor */
} scan;

/* Two steps for the sums first <= c < last. `shared` moves up one factor, `own` down the other. */
typedef struct {
    const double *shared, *own;
} cursor;

PX_FMA_INLINE px_vector fetch(const double *at, bool window) {
    return window ? _mm256_loadu_pd(at) : _mm256_broadcast_sd(at);
}

PX_FMA_INLINE void step(px_sum *sums, int first, int last, cursor *at, bool upper) {
    const px_vector shared = fetch(at->shared, upper);
    PX_FOLD_UNROLLED
    for (int c = 0; c < PX_FOLD_BLOCK; c++) {
        if (c >= first && c < last) {
            px_accumulate(&sums[c], shared, fetch(at->own + PX_FOLD_LANES * c, !upper));
        }
    }
    at->shared++;
    at->own--;
}

PX_FMA_INLINE void step_pair(px_sum *sums, int first, int last, cursor *at, bool upper) {
    step(sums, first, last, at, upper);
    step(sums, first, last, at, upper);
}

/* Neighbouring vectors differ by four steps in a product, and by two in a square. */
PX_FMA_INLINE void staircase(px_sum *sums, cursor *at, block_form form) {
    PX_FOLD_UNROLLED
    for (int stair = 1; stair < PX_FOLD_BLOCK; stair++) {
        const int first = form.upper ? 0 : stair;
        const int last = form.upper ? stair : form.width;
        if (stair < form.width) {
            step_pair(sums, first, last, at, form.upper);
        }
        if (stair < form.width && !form.square) {
            step_pair(sums, first, last, at, form.upper);
        }
    }
}

/* A square sums each a[i] * a[j] with i < j once, and half of each a[i]^2. These are the terms of
 * the two rows that cross the diagonal in one vector; `middle` is a + 2v. */
PX_FMA_INLINE void add_diagonal(px_sum *sum, const double *middle) {
    const px_vector even = _mm256_mul_pd(_mm256_loadu_pd(middle), _mm256_setr_pd(0.5, 1, 1, 1));
    const px_vector odd = _mm256_mul_pd(_mm256_loadu_pd(middle - 1), _mm256_setr_pd(0, 0, 0.5, 1));
    px_accumulate(sum, _mm256_broadcast_sd(middle), even);
    px_accumulate(sum, _mm256_broadcast_sd(middle + 1), odd);
}

PX_FMA_INLINE void emit(scan *s, ptrdiff_t v, px_sum sum, bool doubled) {
    const px_vector high =
        px_opaque(_mm256_fmsub_pd(sum.high, s->radix.inverse, _mm256_set1_pd(0x1.8p53)));
    px_vector columns = px_add(sum.low, px_shift_up(&s->highs, high));
    if (doubled) {
        columns = px_add(columns, columns);
    }
    _mm256_store_pd(s->digits + PX_FOLD_LANES * v, px_carry(&s->radix, &s->carries, columns));
}

/* How many pairs of steps every sum of the block at v takes. */
PX_FMA_INLINE ptrdiff_t common_pairs(const scan *s, ptrdiff_t v, block_form form) {
    const ptrdiff_t last = v + form.width - 1;
    if (form.upper) {
        return form.square ? s->length / 2 - last : s->length - 2 * last;
    }
    return form.square ? v : 2 * v + 2;
}

PX_FMA_INLINE void block(scan *s, ptrdiff_t v, block_form form) {
    px_sum sums[PX_FOLD_BLOCK];
    PX_FOLD_UNROLLED
    for (int c = 0; c < PX_FOLD_BLOCK; c++) {
        sums[c] = (px_sum){s->radix.bias, _mm256_setzero_pd()};
        if (form.square && c < form.width) {
            add_diagonal(&sums[c], s->a + 2 * (v + c));
        }
    }
    const ptrdiff_t upper_start = form.square ? 2 * v + 1 : PX_FOLD_LANES * v - s->length + 1;
    const ptrdiff_t start = form.upper ? upper_start : 0;
    cursor at = {s->a + start, s->b + PX_FOLD_LANES * v - start};
    if (form.upper) {
        staircase(sums, &at, form);
    }
    for (ptrdiff_t pairs = common_pairs(s, v, form); pairs > 0; pairs--) {
        step_pair(sums, 0, form.width, &at, form.upper);
    }
    if (!form.upper) {
        staircase(sums, &at, form);
    }
    PX_FOLD_UNROLLED
    for (int c = 0; c < PX_FOLD_BLOCK; c++) {
        if (c < form.width) {
            emit(s, v + c, sums[c], form.square);
        }
    }
}

PX_FMA_INLINE void narrow_block(scan *s, ptrdiff_t v, ptrdiff_t width, bool upper, bool square) {
    if (width == 1) {
        block(s, v, (block_form){1, upper, square});
    } else if (width == 2) {
        block(s, v, (block_form){2, upper, square});
    } else if (width == 3) {
        block(s, v, (block_form){3, upper, square});
    }
}

/* The narrow blocks, which cannot hide their latency, get the shortest columns. */
PX_FMA_INLINE void scan_range(scan *s, ptrdiff_t v, ptrdiff_t to, bool square) {
    /* Either form works a vector past the middle, thanks to the padding. */
    const ptrdiff_t half = (s->length + 2) / PX_FOLD_LANES;
    const ptrdiff_t middle = v > 0 && PX_FOLD_LANES * v + 6 >= s->length ? v : PX_MIN(half, to);
    const ptrdiff_t odd_ones = (middle - v) % PX_FOLD_BLOCK;
    narrow_block(s, v, odd_ones, false, square);
    for (v += odd_ones; v < middle; v += PX_FOLD_BLOCK) {
        block(s, v, (block_form){PX_FOLD_BLOCK, false, square});
    }
    for (; v + PX_FOLD_BLOCK <= to; v += PX_FOLD_BLOCK) {
        block(s, v, (block_form){PX_FOLD_BLOCK, true, square});
    }
    narrow_block(s, v, to - v, true, square);
    emit(s, to, (px_sum){s->radix.bias, _mm256_setzero_pd()}, square);
}

PX_FMA void px_fold_product(double *digits, const double *a, const double *b,
                            const px_fold_shape *shape, px_range range) {
    scan s = {.radix = px_radix_of(shape->width),
              .digits = digits,
              .a = a,
              .b = b,
              .length = (ptrdiff_t)shape->digits};
    if (a == b) {
        scan_range(&s, (ptrdiff_t)range.from, (ptrdiff_t)range.to, true);
    } else {
        scan_range(&s, (ptrdiff_t)range.from, (ptrdiff_t)range.to, false);
    }
}
