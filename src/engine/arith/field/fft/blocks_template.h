/* Transforms along a block, for any vector width. shape.c counts each butterfly's roundings.
 *
 * The including file first defines WIDTH, TARGET and the type `vector`, and:
 *   mul_add(a, b, c), mul_sub(a, b, c)   c + ab and c - ab, fused or not
 *   shift_in(a, b)                       the last lane of a, and then all but the last of b
 *   widen(p), narrow(v)                  convert from and to a packed_vector
 *   transpose(v)                         transposes WIDTH vectors in place */
#ifndef PX_FFT_BLOCKS_TEMPLATE_H
#define PX_FFT_BLOCKS_TEMPLATE_H

#include "base/cpu.h"

enum { LONGEST_RADIX = 8 };

typedef struct {
    vector re, im;
} pair;

PRIMITIVE vector all(double x) {
    return x - (vector){0};
}

/* Keeps a value in registers, and the steps that make such values in their order. */
PRIMITIVE pair held(pair a) {
#if WIDTH > 2
    __asm__ volatile("" : "+v"(a.re), "+v"(a.im));
#endif
    return a;
}

PRIMITIVE pair pair_at(const double *at) {
    return held(*(const pair *)at);
}

PRIMITIVE pair sum(pair a, pair b) {
    return (pair){a.re + b.re, a.im + b.im};
}

PRIMITIVE pair difference(pair a, pair b) {
    return (pair){a.re - b.re, a.im - b.im};
}

/* c + a * x, for a real x. */
PRIMITIVE pair scaled_sum(pair a, double x, pair c) {
    return (pair){mul_add(a.re, all(x), c.re), mul_add(a.im, all(x), c.im)};
}

PRIMITIVE pair times(pair a, pair b) {
    return (pair){mul_sub(a.im, b.im, a.re * b.re), mul_add(a.re, b.im, a.im * b.re)};
}

/* Between two swaps, a product or a transform is its own conjugate. */
PRIMITIVE pair swapped(pair a) {
    return (pair){a.im, a.re};
}

/* a + ib and a - ib. */
PRIMITIVE void cross(pair *plus, pair *minus, pair a, pair b) {
    *plus = (pair){a.re - b.im, a.im + b.re};
    *minus = (pair){a.re + b.im, a.im - b.re};
}

PRIMITIVE void transform_4(pair *x, pair a, pair b, pair c, pair d) {
    x[0] = sum(sum(a, c), sum(b, d));
    x[2] = difference(sum(a, c), sum(b, d));
    cross(&x[1], &x[3], difference(a, c), difference(b, d));
}

PRIMITIVE void transform_8(pair *x) {
    const double half_root = 0.70710678118654752440;
    pair even[4], odd[4];
    transform_4(even, x[0], x[2], x[4], x[6]);
    transform_4(odd, x[1], x[3], x[5], x[7]);
    const pair first = {odd[1].re - odd[1].im, odd[1].re + odd[1].im};
    const pair third = {odd[3].re + odd[3].im, odd[3].im - odd[3].re};
    x[0] = sum(even[0], odd[0]);
    x[4] = difference(even[0], odd[0]);
    cross(&x[2], &x[6], even[2], odd[2]);
    x[1] = scaled_sum(first, half_root, even[1]);
    x[5] = scaled_sum(first, -half_root, even[1]);
    x[3] = scaled_sum(third, -half_root, even[3]);
    x[7] = scaled_sum(third, half_root, even[3]);
}

/* For a radix of 3, 5 or 7. */
INLINE void transform_odd(pair *x, size_t radix) {
    static const double roots[3][3][2] = {{{-0.5, 0.86602540378443864676}},
                                          {{0.30901699437494742410, 0.95105651629515357212},
                                           {-0.80901699437494742410, 0.58778525229247312917}},
                                          {{0.62348980185873353053, 0.78183148246802980871},
                                           {-0.22252093395631440429, 0.97492791218182360702},
                                           {-0.90096886790241912624, 0.43388373911755812048}}};
    const size_t half = radix / 2;
    const pair first = x[0];
    pair sums[3], differences[3];
    UNROLLED for (size_t j = 0; j < half; j++) {
        sums[j] = sum(x[1 + j], x[radix - 1 - j]);
        differences[j] = difference(x[1 + j], x[radix - 1 - j]);
        x[0] = sum(x[0], sums[j]);
    }
    UNROLLED for (size_t k = 1; k <= half; k++) {
        const double lowest = roots[half - 1][k - 1][1];
        pair cosines = first, sines = {differences[0].re * lowest, differences[0].im * lowest};
        UNROLLED for (size_t j = 0; j < half; j++) {
            const size_t e = k * (j + 1) % radix;
            const double *root = roots[half - 1][PX_MIN(e, radix - e) - 1];
            cosines = scaled_sum(sums[j], root[0], cosines);
            sines = j ? scaled_sum(differences[j], e <= half ? root[1] : -root[1], sines) : sines;
        }
        cross(&x[k], &x[radix - k], cosines, sines);
    }
}

/* x[k] = the sum of x[j] * exp(2 pi i jk / radix), for a radix from 2 to LONGEST_RADIX. */
INLINE void transform(pair *x, size_t radix) {
    if (radix == 8) {
        transform_8(x);
    } else if (radix == 4) {
        transform_4(x, x[0], x[1], x[2], x[3]);
    } else if (radix % 2) {
        transform_odd(x, radix);
    } else { /* twice an odd number needs no twiddles (Good 1958) */
        const size_t half = radix / 2;
        pair even[3], odd[3];
        UNROLLED for (size_t j = 0; j < half; j++) {
            even[j] = x[2 * j];
            odd[j] = x[(2 * j + half) % radix];
        }
        transform_odd(even, half);
        transform_odd(odd, half);
        UNROLLED for (size_t k = 0; k < radix; k++) {
            x[k] = k % 2 ? difference(even[k % half], odd[k % half])
                         : sum(even[k % half], odd[k % half]);
        }
    }
}

/* ---- Blocks ---- */

enum { PAIR = 2 * WIDTH }; /* doubles in a complex vector, and vectors in a row */

PRIMITIVE pair twiddled(pair x, const double *twiddles, size_t i) {
    return i ? times(x, (pair){all(twiddles[2 * i - 2]), all(twiddles[2 * i - 1])}) : x;
}

INLINE void load_and_transform(pair *x, size_t radix, const pair *from, size_t spacing,
                               const double *twiddles) {
    UNROLLED for (size_t i = 0; i < radix; i++) {
        x[i] = twiddled(held(from[i * spacing]), twiddles, i);
    }
    transform(x, radix);
}

/* x is swapped. */
INLINE void transform_back_and_store(pair *x, size_t radix, pair *to, size_t spacing,
                                     const double *twiddles) {
    transform(x, radix);
    UNROLLED for (size_t i = 0; i < radix; i++) {
        to[i * spacing] = swapped(twiddled(x[i], twiddles, i));
    }
}

/* One level of a node, whose children have `spacing` vectors each. */
INLINE void pass(size_t radix, pair *node, size_t spacing, const double *restrict twiddles,
                 bool back) {
    pair x[LONGEST_RADIX];
    for (pair *at = node; !back && at < node + spacing; at++) {
        load_and_transform(x, radix, at, spacing, twiddles);
        UNROLLED for (size_t i = 0; i < radix; i++) {
            at[i * spacing] = x[i];
        }
    }
    for (pair *at = node; back && at < node + spacing; at++) {
        UNROLLED for (size_t i = 0; i < radix; i++) {
            x[i] = swapped(held(at[i * spacing]));
        }
        transform_back_and_store(x, radix, at, spacing, twiddles);
    }
}

/* Nodes that lie `pitch` vectors apart, from vector `at` of a spectrum. Unless `ahead` is 0, the
 * vectors so much further on are fetched meanwhile. */
typedef struct {
    size_t at, pitch, count, ahead;
} siblings;

/* The last level, with the products in between. */
INLINE void leaves(size_t radix, pair *spectrum, siblings nodes, const double *twiddles,
                   px_fft_factors f) {
    const size_t lead =
        4 * radix <= 3 * WIDTH; /* where registers allow, each node is begun one turn early */
    pair x[LONGEST_RADIX], next[LONGEST_RADIX];
    if (lead) {
        load_and_transform(next, radix, spectrum + nodes.at, 1, twiddles);
    }
    for (size_t at = nodes.at; nodes.count-- > 0; at += nodes.pitch, twiddles += 2 * (radix - 1)) {
        UNROLLED for (size_t i = 0; i < lead * radix; i++) {
            x[i] = next[i];
        }
        if (nodes.count >= lead) {
            load_and_transform(lead ? next : x, radix, spectrum + at + lead * nodes.pitch, 1,
                               twiddles + lead * 2 * (radix - 1));
        }
        if (nodes.ahead) {
            px_claim_lines(spectrum + at + nodes.ahead, radix * sizeof(pair));
        }
        if (!f.by) {
            UNROLLED for (size_t i = 0; i < radix; i++) {
                spectrum[at + i] = x[i];
            }
            continue;
        }
        if (f.by == (const double *)spectrum) {
            UNROLLED for (size_t i = 0; i < radix; i++) {
                x[i] = (pair){(x[i].re + x[i].re) * x[i].im,
                              mul_sub(x[i].im, x[i].im, x[i].re * x[i].re)};
            }
        } else {
            UNROLLED for (size_t i = 0; i < radix; i++) {
                x[i] = swapped(times(x[i], pair_at(f.by + PAIR * (at + i))));
            }
        }
        if (f.x) {
            UNROLLED for (size_t i = 0; i < radix; i++) {
                const pair a = pair_at(f.x + PAIR * (at + i)), b = pair_at(f.y + PAIR * (at + i));
                x[i] = sum(x[i], swapped(times(a, b)));
            }
        }
        transform_back_and_store(x, radix, spectrum + at, 1, twiddles);
    }
}

#define EACH_RADIX(X) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#define DEFINE_RADIX(n)                                                                            \
    FUNCTION void pass_##n(pair *node, size_t spacing, const double *twiddles, bool back) {        \
        pass(n, node, spacing, twiddles, back);                                                    \
    }                                                                                              \
    FUNCTION void leaves_##n(pair *spectrum, const siblings *nodes, const double *twiddles,        \
                             const px_fft_factors *factors) {                                      \
        leaves(n, spectrum, *nodes, twiddles, *factors);                                           \
    }
#define RADIX_ROW(n) [n] = {pass_##n, leaves_##n},

EACH_RADIX(DEFINE_RADIX)

static const struct {
    __typeof__(pass_2) *pass;
    __typeof__(leaves_2) *leaves;
} radices[] = {EACH_RADIX(RADIX_ROW)};

/* Depth first, so that each node is finished while it is in the cache. */
static void descend(const px_fft_ring *ring, size_t level, size_t node, size_t length,
                    const siblings *nodes, pair *spectrum, const px_fft_factors *factors) {
    const unsigned radix = ring->shape.radix[level];
    const double *twiddles = ring->twiddles[level] + 2 * (radix - 1) * node;
    if (length == radix) {
        radices[radix].leaves(spectrum, nodes, twiddles, factors);
        return;
    }
    siblings children = {nodes->at, (unsigned)length / radix, radix, nodes->ahead};
    for (size_t i = 0; i < nodes->count; i++, twiddles += 2 * (radix - 1)) {
        children.ahead = level == 0 && i + 1 == nodes->count ? 0 : nodes->ahead;
        radices[radix].pass(spectrum + children.at, children.pitch, twiddles, false);
        descend(ring, level + 1, (node + i) * radix, children.pitch, &children, spectrum, factors);
        if (factors->by) {
            radices[radix].pass(spectrum + children.at, children.pitch, twiddles, true);
        }
        children.at += nodes->pitch;
    }
}

static void convolve(const px_fft_ring *ring, px_range blocks, double *spectrum,
                     const px_fft_factors *factors) {
    const size_t pitch = ring->shape.pitch / PAIR;
    const siblings nodes = {blocks.from * pitch, pitch, blocks.to - blocks.from,
                            ring->shared && ring->shape.levels > 1 ? pitch : 0};
    if (nodes.count > 0) {
        descend(ring, 0, blocks.from, ring->shape.rows, &nodes, (pair *)spectrum, factors);
    }
}

#endif
