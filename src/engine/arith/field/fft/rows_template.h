/* The routines of a px_fft_ops that work on rows, for any vector width. See blocks_template.h for
 * what they need. */
#ifndef PX_FFT_ROWS_TEMPLATE_H
#define PX_FFT_ROWS_TEMPLATE_H

#include "arith/field/fft/blocks_template.h"

/* A row's steps use the adders and the multipliers by turns, and each is about as long as the
 * processor can look ahead. So the loops take steps of two successive rows alternately. */

typedef struct {
    pair x[WIDTH];
} row_vectors;

INLINE void copy_row(row_vectors *r, const row_vectors *from) {
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        r->x[i] = from->x[i];
    }
}

INLINE void transpose_row(row_vectors *r) {
    vector re[WIDTH], im[WIDTH];
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        re[i] = r->x[i].re;
        im[i] = r->x[i].im;
    }
    transpose(re);
    transpose(im);
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        r->x[i] = held((pair){re[i], im[i]});
    }
}

INLINE void transform_row(row_vectors *r) {
    transform(r->x, WIDTH);
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        r->x[i] = held(r->x[i]);
    }
}

INLINE void turn_row(row_vectors *r, const pair *turns) {
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        r->x[i] = held(times(r->x[i], held(turns[i])));
    }
}

/* The complex vectors of a ring's tables and of an array, from one row on. */
typedef struct {
    const pair *twist, *turns, *from;
    pair *to;
    size_t pitch;
} cursor;

PRIMITIVE cursor cursor_at(const px_fft_ring *ring, size_t first, bool back, double *to,
                           const double *from) {
    return (cursor){(const pair *)ring->twist[back], (const pair *)ring->turns + WIDTH * first,
                    (const pair *)from + first, (pair *)to + first, ring->shape.pitch / PAIR};
}

/* Or else GCC loads the whole table at the head of a loop, and copies it to the stack. */
PRIMITIVE void forget_twist(cursor *c) {
    __asm__ volatile("" : "+r"(c->twist));
}

/* Finishes the row `old` if there is one, and replaces it by the next if there is one. */
INLINE void forward_step(cursor *c, row_vectors *old, bool finishing, bool starting) {
    row_vectors next;
    forget_twist(c);
    if (starting) {
        UNROLLED for (size_t i = 0; i < WIDTH; i++) {
            const pair d = held(c->from[i * c->pitch]), *m = c->twist + 2 * i;
            next.x[i] = held((pair){mul_add(d.im, m[1].re, d.re * m[0].re),
                                    mul_add(d.im, m[1].im, d.re * m[0].im)});
        }
    }
    if (finishing) {
        transpose_row(old);
        turn_row(old, c->turns);
        c->turns += WIDTH;
    }
    if (starting) {
        transform_row(&next);
        c->from++;
    }
    if (finishing) {
        transform(old->x, WIDTH);
        UNROLLED for (size_t i = 0; i < WIDTH; i++) {
            c->to[i * c->pitch] = old->x[i];
        }
        c->to++;
    }
    if (starting) {
        copy_row(old, &next);
    }
}

FUNCTION void forward(const px_fft_ring *ring, px_range rows, double *spectrum,
                      const double *digits) {
    cursor c = cursor_at(ring, rows.from, false, spectrum, digits);
    row_vectors old;
    forward_step(&c, &old, false, true);
    for (size_t i = rows.from + 1; i < rows.to; i++) {
        forward_step(&c, &old, true, true);
    }
    forward_step(&c, &old, true, false);
}

/* Cuts the row's coefficients in some blocks into digits. PX_FFT_ROUNDER is added to each carry,
 * and so rounds the coefficient that it joins. */
INLINE void cut_blocks(const cursor *c, const row_vectors *r, const px_fft_row *constants,
                       pair *carries, size_t first, size_t end) {
    UNROLLED for (size_t i = first; i < end; i++) {
        vector digits[2];
        UNROLLED for (size_t part = 0; part < 2; part++) {
            const pair m = c->twist[2 * i + part];
            vector *carry = part ? &carries[i].im : &carries[i].re;
            const vector coefficient = mul_add(r->x[i].re, m.im, r->x[i].im * m.re);
            const vector whole = mul_add(coefficient, all(constants->unweight), *carry);
            *carry = mul_add(whole, all(constants->inverse), all(constants->to_carry));
            digits[part] =
                whole - mul_add(*carry, all(constants->base), all(constants->from_carry));
        }
        c->to[i * c->pitch] = held((pair){digits[0], digits[1]});
    }
}

INLINE void backward_step(cursor *c, row_vectors *old, const px_fft_row *constants, pair *carries,
                          bool finishing, bool starting) {
    const size_t eighths = finishing ? WIDTH : 0;
    forget_twist(c);
    row_vectors next;
    cut_blocks(c, old, constants, carries, 0, 3 * eighths / 8);
    if (starting) {
        UNROLLED for (size_t i = 0; i < WIDTH; i++) {
            next.x[i] = swapped(held(c->from[i * c->pitch]));
        }
        transform_row(&next);
    }
    cut_blocks(c, old, constants, carries, 3 * eighths / 8, eighths / 2);
    if (starting) {
        turn_row(&next, c->turns);
        transpose_row(&next);
    }
    cut_blocks(c, old, constants, carries, eighths / 2, 7 * eighths / 8);
    if (starting) {
        transform_row(&next);
    }
    cut_blocks(c, old, constants, carries, 7 * eighths / 8, eighths);
    if (starting) {
        copy_row(old, &next);
        c->from++;
        c->turns += WIDTH;
    }
    c->to += finishing;
}

PRIMITIVE void add_row(pair *carries, const pair *addend, size_t pitch, double sign) {
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        carries[i] = scaled_sum(addend[i * pitch], sign, carries[i]);
    }
}

/* Returns the digit of a whole number, and sets the carry. */
PRIMITIVE vector cut(vector whole, vector base, vector inverse, vector *carry) {
    *carry = mul_add(whole, inverse, all(PX_FFT_ROUNDER)) - PX_FFT_ROUNDER;
    return mul_sub(*carry, base, whole);
}

/* Where a row's vector number i lies. */
PRIMITIVE size_t place(size_t i, size_t pitch) {
    return i % WIDTH * pitch + i / WIDTH * WIDTH;
}

FUNCTION void carry(const px_fft_ring *ring, px_range rows, double *spectrum, const double *addend,
                    double sign, double *carried) {
    enum { ROWS_AHEAD = 6 };
    cursor c = cursor_at(ring, rows.from, true, spectrum, spectrum);
    const px_fft_row *constants = ring->rows;
    row_vectors old;
    pair carries[WIDTH];
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        carries[i] = (pair){all(PX_FFT_ROUNDER), all(PX_FFT_ROUNDER)};
    }
    backward_step(&c, &old, constants, carries, false, true);
    for (size_t i = rows.from;; i++) {
        for (size_t j = 0; ring->shared && i + ROWS_AHEAD < rows.to && j < WIDTH; j++) {
            px_claim_lines((pair *)spectrum + i + ROWS_AHEAD + j * c.pitch, sizeof(pair));
        }
        if (addend) {
            add_row(carries, (const pair *)addend + i, c.pitch, sign);
        }
        if (i + 1 == rows.to) {
            break;
        }
        backward_step(&c, &old, constants + i, carries, true, true);
    }
    backward_step(&c, &old, constants + rows.to - 1, carries, true, false);
    vector *out = (vector *)carried;
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        out[i] = carries[i].re - PX_FFT_ROUNDER;
        out[WIDTH + i] = carries[i].im - PX_FFT_ROUNDER;
    }
    const size_t last = ring->shape.rows - 1;
    for (size_t i = 0; ring->last_bases && rows.to > last && i < PAIR; i++) {
        const pair base = ((const pair *)ring->last_bases)[i];
        vector *digit = (vector *)(spectrum + PAIR * last + place(i, ring->shape.pitch));
        *digit = cut(mul_add(out[i], all(constants[last].base), *digit), base.re, base.im, &out[i]);
    }
}

FUNCTION void settle(const px_fft_ring *ring, size_t row, double *digits, const double *in,
                     double extra) {
    const size_t pitch = ring->shape.pitch, last = row + ring->shape.settling_rows - 1;
    vector carries[PAIR];
    vector below = all(ring->wrap * in[ring->shape.chunks - 1] + extra);
    UNROLLED for (size_t i = 0; i < PAIR; i++) {
        const vector own = ((const vector *)in)[i];
        carries[i] = row == 0 ? shift_in(below, own) : own;
        below = own;
    }
    for (; row < last; row++) {
        const vector base = all(ring->rows[row].base), inverse = all(ring->rows[row].inverse);
        UNROLLED for (size_t i = 0; i < PAIR; i++) {
            vector *digit = (vector *)(digits + PAIR * row + place(i, pitch));
            *digit = cut(*digit + carries[i], base, inverse, &carries[i]);
        }
    }
    UNROLLED for (size_t i = 0; i < PAIR; i++) {
        *(vector *)(digits + PAIR * row + place(i, pitch)) += carries[i];
    }
}

PRIMITIVE double total(vector v) {
    double sum = 0;
    UNROLLED for (size_t i = 0; i < WIDTH; i++) {
        sum += v[i];
    }
    return sum;
}

PRIMITIVE vector reduced(vector x, pair prime) {
    vector quotient;
    return cut(x, prime.re, prime.im, &quotient);
}

/* Digits are below 2^23 and the tables' entries below 2^25, so every sum is exact. */
FUNCTION void residues(const px_fft_ring *ring, px_range rows, const double *digits,
                       const px_fft_checksum *checksum, double sums[2]) {
    const size_t pitch = ring->shape.pitch;
    const pair primes[2] = {{all(checksum->prime[0]), all(1 / checksum->prime[0])},
                            {all(checksum->prime[1]), all(1 / checksum->prime[1])}};
    vector totals[2] = {{0}};
    for (size_t row = rows.from; row < rows.to; row++) {
        pair x[2] = {0};
        UNROLLED for (size_t i = 0; i < WIDTH; i++) {
            const pair d = pair_at(digits + PAIR * row + i * pitch);
            UNROLLED for (size_t p = 0; p < 2; p++) {
                x[p].re = mul_add(d.re, all(checksum->vectors[i][p]), x[p].re);
                x[p].im = mul_add(d.im, all(checksum->vectors[WIDTH + i][p]), x[p].im);
            }
        }
        UNROLLED for (size_t p = 0; p < 2; p++) {
            const vector own = reduced(x[p].re + x[p].im, primes[p]);
            totals[p] = reduced(mul_add(own, all(checksum->rows[row][p]), totals[p]), primes[p]);
        }
    }
    UNROLLED for (size_t p = 0; p < 2; p++) {
        const vector lanes = *(const unaligned_vector *)checksum->lanes[p];
        sums[p] = total(reduced(totals[p] * lanes, primes[p]));
    }
}

FUNCTION double norm(const px_fft_ring *ring, px_range rows, const double *digits) {
    const size_t pitch = ring->shape.pitch;
    vector sums[PAIR] = {{0}};
    for (size_t row = rows.from; row < rows.to; row++) {
        const double weight = ring->rows[row].weight;
        UNROLLED for (size_t i = 0; i < PAIR; i++) {
            const vector x = *(const vector *)(digits + PAIR * row + place(i, pitch)) * weight;
            sums[i] = mul_add(x, x, sums[i]);
        }
    }
    vector whole = {0};
    UNROLLED for (size_t i = 0; i < PAIR; i++) {
        const vector weight = ((const vector *)ring->chunk_weights)[i];
        whole += sums[i] * (weight * weight);
    }
    return total(whole);
}

FUNCTION void unpack(const px_fft_ring *ring, px_range rows, double *digits, const void *packed) {
    for (size_t block = 0; block < WIDTH; block++) {
        const packed_vector *from = (const packed_vector *)packed + 2 * block * ring->shape.rows;
        vector *to = (vector *)(digits + block * ring->shape.pitch);
        for (size_t i = 2 * rows.from; i < 2 * rows.to; i++) {
            to[i] = widen(from[i]);
        }
    }
}

FUNCTION void pack(const px_fft_ring *ring, px_range rows, void *packed, const double *digits) {
    for (size_t block = 0; block < WIDTH; block++) {
        const vector *from = (const vector *)(digits + block * ring->shape.pitch);
        packed_vector *to = (packed_vector *)packed + 2 * block * ring->shape.rows;
        for (size_t i = 2 * rows.from; i < 2 * rows.to; i++) {
            to[i] = narrow(from[i]);
        }
    }
}

#define OPERATIONS                                                                                 \
    { WIDTH, forward, convolve, carry, settle, residues, norm, unpack, pack }

#endif
