/* The fold is a product of a matrix (the table) and a vector (the high digits x). It takes rows
 * in pairs by Winograd's identity (1968), which trades half the multiplications for additions:
 *
 *     x0 * t0 + x1 * t1 = (x0 + t1) * (x1 + t0) - x0 * x1 - t0 * t1
 *
 * The sum of the t0 * t1 is tabulated, and the sum of the x0 * x1 is the same for every column.
 *
 * The table is cut into panels of up to four vectors of columns, stored in the order of use: each
 * vector's starting sum, then for each pair of rows each vector's t1 and t0. With a stride s, row
 * i is B^(first_folded + s * i) mod m and serves s digits, in s passes whose sums are shifted. */
#include "arith/field/x86_64/fold/share.h"

#include <string.h>

#include "arith/field/x86_64/fold/vector.h"
#include "base/limits.h"

enum { LANES = PX_FOLD_LANES, PAIR = 2 * LANES };

static size_t table_vectors(const px_fold_shape *shape) {
    return px_ceil_div(shape->table_digits, LANES);
}

/* Panels of three hide latency nearly as well as panels of four; narrower ones do not. */
static size_t panel_width(size_t vectors_left) {
    if (vectors_left <= PX_FOLD_BLOCK) {
        return vectors_left;
    }
    return vectors_left % PX_FOLD_BLOCK ? PX_FOLD_BLOCK - 1 : PX_FOLD_BLOCK;
}

static size_t panel_doubles(const px_fold_share *share, size_t width) {
    return (share->pairs + 1) * width * PAIR;
}

/* The terms in flight. Each is spread over three steps, so that its instructions reach the
 * processor's scheduler about when their operands do. */
typedef struct {
    px_vector p, q;     /* the last term's factors */
    px_vector old_high; /* its sum's high part without it */
    px_vector error;    /* the rounding error of the term before */
} pipeline;

/* Starts (x0 + t[0]) * (x1 + t[1]) in `sum`, and continues the terms of the two sums before. The
 * error is added by a multiply-add, to load the multipliers and the adders equally. */
PX_FMA_INLINE void advance(pipeline *pipe, px_sum *sum, const px_sum *last, px_sum *before_last,
                           px_vector x0, px_vector x1, const px_vector *t) {
    __asm__("vfmadd231pd %[one], %[error], %[low]\n\t"
            "vsubpd %[last], %[old], %[error]\n\t"
            "vfmadd231pd %[p], %[q], %[error]\n\t"
            "vaddpd %[t1], %[x0], %[p]\n\t"
            "vaddpd %[t0], %[x1], %[q]\n\t"
            "vmovapd %[high], %[old]\n\t"
            "vfmadd231pd %[p], %[q], %[high]"
            : [p] "+&x"(pipe->p), [q] "+&x"(pipe->q), [old] "+&x"(pipe->old_high),
              [error] "+&x"(pipe->error), [low] "+&x"(before_last->low), [high] "+x"(sum->high)
            : [last] "x"(last->high), [x0] "x"(x0), [x1] "x"(x1), [t1] "m"(t[0]), [t0] "m"(t[1]),
              [one] "x"(_mm256_set1_pd(1)));
}

/* sums = the panel's starting sums + its terms for the digits x[0], x[stride], x[2 * stride]... */
PX_FMA_INLINE void sum_panel(px_sum *sums, int width, const px_vector *t, size_t pairs,
                             const double *x, size_t stride) {
    PX_FOLD_UNROLLED
    for (int c = 0; c < PX_FOLD_BLOCK; c++) {
        if (c < width) {
            sums[c] = (px_sum){t[2 * c], t[2 * c + 1]};
        }
    }
    px_sum *last = &sums[width - 1];
    pipeline pipe = {.old_high = last->high};
    for (const px_vector *end = t + 2 * width * pairs; t != end; x += 2 * stride) {
        const px_vector x0 = _mm256_broadcast_sd(x);
        const px_vector x1 = _mm256_broadcast_sd(x + stride);
        t += 2 * width;
        PX_FOLD_UNROLLED
        for (int c = 0; c < PX_FOLD_BLOCK; c++) {
            if (c < width) {
                advance(&pipe, &sums[c], &sums[(c + width - 1) % width],
                        &sums[(c + 2 * width - 2) % width], x0, x1, t + 2 * c);
            }
        }
    }
    px_sum *before_last = &sums[(2 * width - 2) % width];
    before_last->low = px_add(before_last->low, pipe.error);
    const px_vector error = _mm256_fmadd_pd(pipe.p, pipe.q, px_sub(pipe.old_high, last->high));
    last->low = px_add(last->low, px_opaque(error));
}

typedef struct {
    px_radix radix;
    px_vector carried[PX_FOLD_MAX_STRIDE]; /* by each pass, from the vector before */
    /* Each pass's sum of x0 * x1. The high part is divided by B, and includes the bias. */
    double excess_high[LANES], excess_low[LANES];
} fold;

PX_FMA_INLINE px_vector sum_over_passes(px_vector lanes, size_t stride) {
    if (stride <= 2) {
        lanes = px_add(lanes, _mm256_permute2f128_pd(lanes, lanes, 0x01));
    }
    return stride == 1 ? px_add(lanes, _mm256_permute_pd(lanes, 0x5)) : lanes;
}

PX_FMA_INLINE void find_excess(fold *f, const double *x, size_t pairs, size_t stride) {
    px_sum sum = {f->radix.bias, _mm256_setzero_pd()};
    for (size_t i = 0; i < 2 * stride * pairs; i += PAIR) {
        const px_vector u = _mm256_loadu_pd(x + i);
        const px_vector v = _mm256_loadu_pd(x + i + LANES);
        if (stride == 1) {
            px_accumulate(&sum, _mm256_unpacklo_pd(u, v), _mm256_unpackhi_pd(u, v));
        } else if (stride == 2) {
            px_accumulate(&sum, _mm256_permute2f128_pd(u, v, 0x20),
                          _mm256_permute2f128_pd(u, v, 0x31));
        } else {
            px_accumulate(&sum, u, v);
        }
    }
    const px_vector high = sum_over_passes(px_sub(sum.high, f->radix.bias), stride);
    _mm256_storeu_pd(f->excess_high, _mm256_mul_pd(px_add(high, f->radix.bias), f->radix.inverse));
    _mm256_storeu_pd(f->excess_low, sum_over_passes(sum.low, stride));
}

/* Horner's rule over the passes: columns = B * columns + this pass's sums. */
PX_FMA_INLINE void fold_panel(fold *f, px_vector *columns, int width, const px_vector *panel,
                              const px_fold_share *share, size_t stride) {
    for (size_t pass = stride; pass-- > 0;) {
        px_sum sums[PX_FOLD_BLOCK];
        sum_panel(sums, width, panel, share->pairs, share->digits + share->first_folded + pass,
                  stride);
        const px_vector excess_high = _mm256_broadcast_sd(&f->excess_high[pass]);
        const px_vector excess_low = _mm256_broadcast_sd(&f->excess_low[pass]);
        PX_FOLD_UNROLLED
        for (int c = 0; c < PX_FOLD_BLOCK; c++) {
            if (c < width) {
                px_vector up =
                    px_opaque(_mm256_fmsub_pd(sums[c].high, f->radix.inverse, excess_high));
                up = pass + 1 < stride ? px_add(up, columns[c]) : up;
                columns[c] =
                    px_add(px_sub(sums[c].low, excess_low), px_shift_up(&f->carried[pass], up));
            }
        }
    }
}

/* columns += the product's digits below N - 1. */
PX_FMA_INLINE void add_kept_digits(px_vector *columns, const px_fold_share *share) {
    static const double keep[] = {1, 1, 1, 0, 0, 0, 0};
    const px_vector *digits = (const px_vector *)share->digits;
    const size_t top = share->shape.vectors - 1;
    for (size_t v = share->ranges.lower.from; v < top; v++) {
        columns[v] = px_add(columns[v], digits[v]);
    }
    const px_vector mask =
        _mm256_loadu_pd(keep + LANES * share->shape.vectors - share->shape.digits);
    columns[top] = _mm256_fmadd_pd(digits[top], mask, columns[top]);
}

PX_FMA_INLINE void fold_digits(px_vector *columns, const px_fold_share *share, size_t stride) {
    fold f;
    f.radix = px_radix_of(share->shape.width);
    for (size_t pass = 0; pass < stride; pass++) {
        f.carried[pass] = _mm256_setzero_pd();
    }
    find_excess(&f, share->digits + share->first_folded, share->pairs, stride);
    const size_t vectors = table_vectors(&share->shape);
    const double *panel = share->table;
    for (size_t v = 0, width; v < vectors; v += width, panel += panel_doubles(share, width)) {
        width = panel_width(vectors - v);
        if (width == 4) {
            fold_panel(&f, columns + v, 4, (const px_vector *)panel, share, stride);
        } else if (width == 3) {
            fold_panel(&f, columns + v, 3, (const px_vector *)panel, share, stride);
        } else if (width == 2) {
            fold_panel(&f, columns + v, 2, (const px_vector *)panel, share, stride);
        } else {
            fold_panel(&f, columns + v, 1, (const px_vector *)panel, share, stride);
        }
    }
    if (vectors < share->shape.vectors) {
        px_vector top = _mm256_setzero_pd();
        for (size_t pass = stride; pass-- > 0;) {
            top = px_shift_up(&f.carried[pass], top);
        }
        columns[vectors] = top;
    }
    add_kept_digits(columns, share);
}

PX_FMA void px_fold_share_multiply(px_fold_share *share, double *columns, const double *b) {
    px_range upper = share->ranges.upper;
    if (share->ranges.lower.to == upper.from) {
        upper.from = share->ranges.lower.from;
    } else {
        px_fold_product(share->digits, share->a, b, &share->shape, share->ranges.lower);
    }
    px_fold_product(share->digits, share->a, b, &share->shape, upper);
    if (share->shape.stride == 1) {
        fold_digits((px_vector *)columns, share, 1);
    } else {
        fold_digits((px_vector *)columns, share, share->shape.stride);
    }
}

PX_FMA void px_fold_share_gather(px_fold_share *share, const double *columns, size_t count,
                                 size_t spacing) {
    const px_radix radix = px_radix_of(share->shape.width);
    const size_t length = LANES * share->shape.vectors;
    double *element = share->a;
    px_vector carries = _mm256_setzero_pd();
    for (size_t i = 0; i < length; i += LANES) {
        px_vector total = _mm256_load_pd(columns + i);
        for (size_t other = 1; other < count; other++) {
            total = px_add(total, _mm256_load_pd(columns + other * spacing + i));
        }
        _mm256_store_pd(element + i, px_carry(&radix, &carries, total));
    }
}

static void store_row(px_fold_share *share, size_t row, const double *digits) {
    const size_t vectors = table_vectors(&share->shape);
    double *panel = share->table;
    for (size_t v = 0, width; v < vectors; v += width, panel += panel_doubles(share, width)) {
        width = panel_width(vectors - v);
        double *slot = panel + (row / 2 + 1) * width * PAIR + (row % 2 ? 0 : LANES);
        for (size_t c = 0; c < width; c++) {
            memcpy(slot + c * PAIR, digits + (v + c) * LANES, LANES * sizeof *digits);
        }
    }
}

static void tabulate_powers(px_fold_share *share, const mpz_t modulus) {
    const px_fold_shape *shape = &share->shape;
    PX_INTEGERS(power);
    mpz_setbit(power, shape->width * share->first_folded);
    for (size_t row = 0; row < 2 * share->pairs; row++) {
        mpz_tdiv_r(power, power, modulus);
        px_fold_split(share->b, shape->table_digits, shape->width, mpz_limbs_read(power),
                      mpz_size(power));
        store_row(share, row, share->b);
        mpz_mul_2exp(power, power, shape->width * shape->stride);
    }
}

/* Each starting sum is minus the sum of its t0 * t1, with a low part of at most B. */
PX_FMA __attribute__((noinline)) static void tabulate_starting_sums(px_fold_share *share) {
    const px_radix radix = px_radix_of(share->shape.width);
    const size_t vectors = table_vectors(&share->shape);
    double *panel = share->table;
    for (size_t v = 0, width; v < vectors; v += width, panel += panel_doubles(share, width)) {
        width = panel_width(vectors - v);
        for (size_t c = 0; c < width; c++) {
            px_vector *start = (px_vector *)panel + 2 * c;
            px_sum sum = {radix.bias, _mm256_setzero_pd()};
            for (size_t pair = 1; pair <= share->pairs; pair++) {
                const px_vector *t = start + 2 * width * pair;
                px_accumulate(&sum, t[0], -t[1]);
            }
            start[0] = px_add(sum.high, sum.low);
            start[1] = px_sub(sum.low, px_sub(start[0], sum.high));
        }
    }
}

px_range px_fold_folded_digits(const px_fold_shape *shape, px_range columns) {
    const size_t from = PX_MAX(shape->digits - 1, LANES * columns.from);
    const size_t to = PX_MIN(2 * shape->digits, LANES * columns.to + 2);
    return (px_range){from, PX_MAX(from, to)};
}

px_fold_share *px_fold_share_create(const px_fold_shape *shape, px_fold_ranges ranges,
                                    const mpz_t modulus) {
    const px_range folded = px_fold_folded_digits(shape, ranges.upper);
    const px_fold_share plan = {.shape = *shape,
                                .ranges = ranges,
                                .first_folded = folded.from,
                                .pairs = px_ceil_div(folded.to - folded.from, 2 * shape->stride)};

    /* In doubles, and in whole cache lines. */
    const size_t header = px_ceil_div(sizeof plan, PX_CACHE_LINE) * PAIR;
    const size_t element = px_ceil_div(shape->vectors, 2) * PAIR + PX_FOLD_PAD;
    const size_t product = 2 * element;
    const size_t table = panel_doubles(&plan, table_vectors(shape));
    px_fold_share *share =
        px_alloc(header + PX_FOLD_PAD + 2 * element + product + table, sizeof(double));
    if (!share) {
        return NULL;
    }
    *share = plan;
    share->a = (double *)share + header + PX_FOLD_PAD;
    share->b = share->a + element;
    share->digits = share->b + element;
    share->table = share->digits + product;
    tabulate_powers(share, modulus);
    PX_DEFAULT_FLOATS();
    tabulate_starting_sums(share);
    return share;
}
