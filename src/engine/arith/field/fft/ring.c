/* A ring's tables, and the conversions between limbs and digits. */
#include "arith/field/fft/ring.h"

#include <complex.h>
#include <float.h>
#include <math.h>

#include "base/limits.h"

_Static_assert(LDBL_MANT_DIG >= 64, "the error bound needs tables that are rounded only once");

typedef long double complex precise;
typedef int32_t packed_digit __attribute__((may_alias));

/* The order of a ring's root is at most four times its digits, and those have four bits or more. */
enum { ROOT_STEPS = 3, MOST_ROOT_DIGITS = 128 };
_Static_assert(PX_MAX_BITS < 1 << 7 * ROOT_STEPS, "the roots' digits must fit their tables");

/* The powers of one root of unity, by the digits of the exponent. */
typedef struct {
    size_t order;
    unsigned shift;
    precise power[ROOT_STEPS][MOST_ROOT_DIGITS];
} roots;

static void make_roots(roots *r, size_t order) {
    r->order = order;
    for (r->shift = 1; order >> ROOT_STEPS * r->shift > 0;) {
        r->shift++;
    }
    for (size_t step = 0; step < ROOT_STEPS; step++) {
        for (size_t digit = 0; digit >> r->shift == 0; digit++) {
            const long double angle = 2 * M_PIl * (digit << step * r->shift) / order;
            r->power[step][digit] = cosl(angle) + I * sinl(angle);
        }
    }
}

static precise root(const roots *r, size_t exponent) {
    const size_t e = exponent % r->order, mask = ((size_t)1 << r->shift) - 1;
    return r->power[0][e & mask] * r->power[1][e >> r->shift & mask] *
           r->power[2][e >> 2 * r->shift];
}

static void put(double *at, size_t spacing, precise value) {
    at[0] = (double)creall(value);
    at[spacing] = (double)cimagl(value);
}

/* Point j of W^2 * R is multiplied by root^(j * (odd + 4 * frequency)). The lanes after a row's
 * first stage are the frequency's lowest digit, and the blocks are its next. */
static void make_row_tables(px_fft_ring *ring, const roots *r) {
    const px_fft_shape *s = &ring->shape;
    const size_t w = s->width, odd = s->form.c > 0;
    const long double scale = (long double)s->form.k / (long double)(w * w * s->rows);
    for (size_t chunk = 0; chunk < s->chunks; chunk++) {
        const size_t part = chunk / (w * w), block = chunk / w % w, lane = chunk % w;
        const precise twist = root(r, odd * block * w * s->rows) * (part ? I : 1);
        const long double weight = px_fft_chunk_weight(s, chunk);
        const size_t at = (4 * block + 2 * part) * w + lane;
        put(ring->twist[0] + at, w, twist * weight);
        put(ring->twist[1] + at, w, twist * scale / weight);
        ring->chunk_weights[chunk] = (double)weight;
    }
    for (size_t row = 0; row < s->rows; row++) {
        const long double weight = px_fft_row_weight(s, row);
        for (size_t lane = 0; lane < w; lane++) {
            const precise stride = root(r, s->rows * (odd + 4 * lane));
            precise turn = root(r, row * (odd + 4 * lane)) * weight;
            for (size_t i = 0; i < w; i++, turn *= stride) {
                put(ring->turns + 2 * w * (row * w + i) + lane, w, turn);
            }
        }
        const size_t start = px_fft_row_start(s, row);
        const double base = ldexp(1, (int)(px_fft_row_start(s, row + 1) - start));
        ring->rows[row] = (px_fft_row){start,
                                       (double)weight,
                                       (double)(1 / (weight * weight)),
                                       base,
                                       1 / base,
                                       PX_FFT_ROUNDER * (1 - 1 / base),
                                       PX_FFT_ROUNDER * (1 - base)};
    }
}

/* A node of `length` vectors finds the frequencies that are congruent to `frequency` modulo
 * W * R / length, as numbers above their lowest digit. */
static void make_twiddles(px_fft_ring *ring, const roots *r, size_t level, size_t node,
                          size_t length, size_t frequency) {
    const px_fft_shape *s = &ring->shape;
    const size_t radix = s->radix[level], next = length / radix;
    for (size_t i = 1; i < radix; i++) {
        put(ring->twiddles[level] + 2 * (node * (radix - 1) + i - 1), 1,
            root(r, 4 * s->width * frequency * i * next));
    }
    for (size_t i = 0; next > 1 && i < radix; i++) {
        make_twiddles(ring, r, level + 1, node * radix + i, next,
                      frequency + i * s->width * s->rows / length);
    }
}

static void make_bases(px_fft_ring *ring) {
    const px_fft_shape *s = &ring->shape;
    const size_t w = s->width, last = px_fft_row_start(s, s->rows - 1);
    for (size_t chunk = 0; ring->last_bases && chunk < s->chunks; chunk++) {
        const double base = ldexp(chunk + 1 < s->chunks ? 1 : (double)s->form.k,
                                  (int)(s->start[chunk + 1] - s->start[chunk] - last));
        put(ring->last_bases + 2 * chunk - chunk % w, w, base + I / base);
    }
    ring->wrap = ldexp((double)-s->form.c, (int)(s->start[s->chunks] - s->form.n));
}

static double *table(px_fft_ring *ring, size_t doubles) {
    return px_own(ring, px_alloc(doubles, sizeof(double)));
}

px_fft_ring *px_fft_ring_create(const px_fft_shape *shape) {
    const size_t w = shape->width, rows = shape->rows;
    const bool alike = shape->form.k == 1 && shape->form.n == shape->chunks * shape->span;
    px_fft_ring *ring = px_alloc(1, sizeof *ring);
    if (!ring) {
        return NULL;
    }
    *ring = (px_fft_ring){*shape,
                          .safe_norms = pow(px_fft_safe_norm(shape), 2),
                          .twist = {table(ring, 4 * w * w), table(ring, 4 * w * w)},
                          .rows = px_own(ring, px_alloc(rows, sizeof(px_fft_row))),
                          .turns = table(ring, 2 * w * w * rows),
                          .last_bases = alike ? NULL : table(ring, 4 * w * w),
                          .chunk_weights = table(ring, 2 * w * w)};
    for (size_t level = 0, nodes = w; level < shape->levels; nodes *= shape->radix[level++]) {
        ring->twiddles[level] = table(ring, 2 * nodes * (shape->radix[level] - 1));
    }
    if (!px_if_complete(ring)) {
        return NULL;
    }
    roots r;
    make_roots(&r, 4 * w * w * rows);
    make_row_tables(ring, &r);
    for (size_t block = 0; block < w; block++) {
        make_twiddles(ring, &r, 0, block, rows, block);
    }
    make_bases(ring);
    return ring;
}

/* Where a chunk's lowest digit is packed. Its others follow at intervals of 2W. */
static size_t packed_at(const px_fft_shape *s, size_t chunk) {
    const size_t w = s->width;
    return chunk / w % w * 2 * w * s->rows + chunk / (w * w) * w + chunk % w;
}

/* A digit's own top bit counts as negative, and the next digit makes up for it. */
void px_fft_split(const px_fft_ring *ring, void *packed, const mp_limb_t *x, size_t limbs) {
    const px_fft_shape *shape = &ring->shape;
    const size_t spacing = 2 * shape->width, rows = shape->rows;
    mp_limb_t borrowed = 0;
    for (size_t chunk = 0; chunk < shape->chunks; chunk++) {
        packed_digit *digits = (packed_digit *)packed + packed_at(shape, chunk);
        const size_t end = shape->start[chunk + 1] + (chunk + 1 < shape->chunks ? 0 : 32);
        for (size_t row = 0; row < rows; row++) {
            const size_t at = shape->start[chunk] + ring->rows[row].start;
            const size_t bits =
                row + 1 < rows ? ring->rows[row + 1].start - ring->rows[row].start : end - at;
            const mp_limb_t field = px_word_at(x, limbs, at) & (((mp_limb_t)1 << bits) - 1);
            const mp_limb_t top = 2 * field >> bits;
            digits[row * spacing] = (int32_t)(field + borrowed - (top << bits));
            borrowed = top;
        }
    }
}

void px_fft_join(const px_fft_ring *ring, mp_limb_t *x, const void *packed) {
    const px_fft_shape *shape = &ring->shape;
    const size_t spacing = 2 * shape->width, rows = shape->rows;
    __int128_t pending = 0;
    size_t limbs = 0;
    for (size_t chunk = 0; chunk < shape->chunks; chunk++) {
        const packed_digit *digits = (const packed_digit *)packed + packed_at(shape, chunk);
        for (size_t row = 0; row < rows; row++) {
            const size_t at = shape->start[chunk] + ring->rows[row].start;
            if (at / GMP_NUMB_BITS > limbs) {
                x[limbs++] = (mp_limb_t)pending;
                pending >>= GMP_NUMB_BITS;
            }
            pending += digits[row * spacing] * (__int128_t)((mp_limb_t)1 << at % GMP_NUMB_BITS);
        }
    }
    for (; limbs < px_fft_joined_limbs(shape); pending >>= GMP_NUMB_BITS) {
        x[limbs++] = (mp_limb_t)pending;
    }
}
