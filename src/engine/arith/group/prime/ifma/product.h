/* Eight modular multiplications at once, one in each lane, arranged for the least latency.
 *
 * Word i of a vector number counts B^i, for B = 2^52, and is signed. A product is in Montgomery's
 * form and between 0 and 1.01p. Its words are below 2^58 in size, and below 2^57 up to 8 digits. A
 * factor is a sum of products with small weights, which the formulas bound. Adding the shape's bias
 * makes it positive.
 *
 * The product is formed column by column, and each of the first `rounds` columns is cleared by a
 * multiple of p. A free round takes that from a multiple of p that is -1 modulo B, so the column is
 * its own quotient digit (Orup 1995). Unless p is such a number, two plain rounds must follow. */
#ifndef PX_PRIME_IFMA_PRODUCT_H
#define PX_PRIME_IFMA_PRODUCT_H

#include "arith/field/x86_64/ifma/vector.h"

/* Where no loop is unrolled, a copy of the formulas for each shape would only cost compile time. */
#if !defined(PX_IFMA_TWIN) && (defined(PX_SANITIZED) || !defined(__OPTIMIZE__))
#undef PX_IFMA_INLINE
#define PX_IFMA_INLINE static __attribute__((noinline)) PX_IFMA
#elif defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed" /* a loop left rolled is only slower */
#endif

enum { MAX_DIGITS = 11 };

typedef struct prime_constants prime_constants;

typedef struct {
    /* `multiply` out of line, for two factors. */
    void (*times)(const prime_constants *prime, px_v8 *r, const px_v8 *x, const px_v8 *y);
    size_t bits;                /* of p, at most */
    size_t digits;              /* of a factor */
    size_t rounds, free_rounds; /* Montgomery's R is B^rounds */
    unsigned bias;              /* in multiples of p */
    /* Bit j is set if digit j of a row may be other than 0, or is negative. */
    unsigned used[2], negative;
} prime_shape;

enum { PLAIN, FREE };

struct prime_constants {
    mp_limb_t rows[2][MAX_DIGITS + 1]; /* the sizes of the digits of p, and of that multiple + 1 */
    mp_limb_t inverse;                 /* -1/p mod B */
    mp_limb_t bias[MAX_DIGITS];
};

typedef px_v8 number[MAX_DIGITS];

/* The twin is not inlined, and its compiler must see that there is a digit. */
#define EACH_DIGIT(i) PX_V8_UNROLLED for (size_t i = 0; (i) < PX_MAX(shape->digits, 1); (i)++)

/* Adds the bias and carries. The bits above a digit are left, since a multiplication ignores them.
 */
PX_IFMA_INLINE void make_factor(const prime_shape *shape, const prime_constants *prime, px_v8 *r,
                                const px_v8 *x) {
    px_v8 carry = px_v8_all(0);
    EACH_DIGIT(i) {
        r[i] = px_v8_add(px_v8_add(x[i], px_v8_all(prime->bias[i])), carry);
        carry = px_v8_shift_signed(r[i], PX_DIGIT_BITS);
    }
}

PX_IFMA_INLINE px_v8 add_half(px_v8 sum, px_v8 x, px_v8 y, size_t high) {
    return high ? px_v8_add_high(sum, x, y, PX_ALL_LANES) : px_v8_add_low(sum, x, y, PX_ALL_LANES);
}

/* Column k of a * b, or of a^2 if b is NULL. The top digits, which are ready last, come last. */
PX_IFMA_INLINE px_v8 product_column(const prime_shape *shape, const px_v8 *a, const px_v8 *b,
                                    size_t k) {
    px_v8 halves[2] = {px_v8_all(0), px_v8_all(0)};
    EACH_DIGIT(i) {
        PX_V8_UNROLLED for (size_t high = 0; high < 2; high++) {
            const size_t j = k - high - i; /* may wrap around */
            if (j < i || (j == i && b)) {
                halves[high] = add_half(halves[high], a[i], (b ? b : a)[j], high);
            }
            if (j < i && b) {
                halves[high] = add_half(halves[high], a[j], b[i], high);
            }
        }
    }
    const px_v8 sum = px_v8_add(halves[0], halves[1]);
    return b ? sum : add_half(px_v8_add(sum, sum), a[k / 2], a[k / 2], k % 2);
}

/* Adds to *low and *high the halves that round i puts into column k, and to *minus those of
 * negative digits. */
PX_IFMA_INLINE void add_round(const prime_shape *shape, const prime_constants *prime, px_v8 *low,
                              px_v8 *high, px_v8 *minus, const px_v8 *q, size_t i, size_t k) {
    const size_t row = i < shape->free_rounds ? FREE : PLAIN;
    PX_V8_UNROLLED for (size_t half = 0; half < 2; half++) {
        const size_t j = k - i - half;
        if (i < k && i < shape->rounds && j <= MAX_DIGITS && (shape->used[row] >> j & 1)) {
            px_v8 *sum = shape->negative >> j & 1 ? minus : half ? high : low;
            *sum = add_half(*sum, q[i], px_v8_all(prime->rows[row][j]), half);
        }
    }
}

/* sums[0 .. 1] += word * c, for a word below 2^57 and c below 2^40. */
PX_IFMA_INLINE void add_folded(px_v8 *sums, px_v8 word, px_v8 c) {
    sums[0] = add_half(sums[0], word, c, 0);
    sums[1] = add_half(add_half(sums[1], word, c, 1), px_v8_shift_right(word, PX_DIGIT_BITS), c, 0);
}

/* The reduction without rounds, for a p of 256 bits modulo which B^5 is a c below 2^40. The result
 * is below 2^8 p, so the bias is that many times larger. A factor's sixth digit is short. */
PX_IFMA_INLINE void fold(const prime_shape *shape, const prime_constants *prime, px_v8 *r,
                         const px_v8 *a, const px_v8 *b) {
    enum { LOW = 5 };
    const px_v8 zero = px_v8_all(0), c = px_v8_all(prime->rows[PLAIN][0]);
    px_v8 first[LOW + 2] = {0}, second[LOW] = {0};
    PX_V8_UNROLLED for (size_t k = 0; k <= LOW; k++) {
        add_folded(first + k, product_column(shape, a, b, LOW + k), c);
    }
    add_folded(second, first[LOW], c);
    add_folded(second + 1, first[LOW + 1], c);
    PX_V8_UNROLLED for (size_t k = 0; k < LOW; k++) {
        r[k] = px_v8_add(px_v8_add(product_column(shape, a, b, k), first[k]), second[k]);
    }
    r[LOW] = zero;
}

/* Column k of the product, with what the earlier rounds put into it. */
PX_IFMA_INLINE px_v8 reduced_column(const prime_shape *shape, const prime_constants *prime,
                                    const px_v8 *a, const px_v8 *b, const px_v8 *q, px_v8 carry,
                                    size_t k) {
    const px_v8 zero = px_v8_all(0);
    px_v8 low = zero, high = zero, minus = zero;
    px_v8 word = k < 2 * shape->digits ? product_column(shape, a, b, k) : zero;
    PX_V8_UNROLLED for (size_t i = 0; i < shape->rounds; i++) {
        if (i + 2 < k) {
            add_round(shape, prime, &low, &high, &minus, q, i, k);
        }
    }
    /* It has to wait for the last two rounds alone. */
    word = px_v8_add(word, px_v8_add(low, high));
    add_round(shape, prime, &word, &word, &minus, q, k - 2, k);
    add_round(shape, prime, &word, &word, &minus, q, k - 1, k);
    return px_v8_add(word, px_v8_sub(carry, minus));
}

/* r = x * y / R, or x^2 / R if y is NULL. */
PX_IFMA_INLINE void multiply(const prime_shape *shape, const prime_constants *prime, px_v8 *r,
                             const px_v8 *x, const px_v8 *y) {
    const px_v8 zero = px_v8_all(0);
    number a, second, q;
    const px_v8 *b = y ? second : NULL;
    make_factor(shape, prime, a, x);
    if (y) {
        make_factor(shape, prime, second, y);
    }
    if (shape->rounds == 0) {
        fold(shape, prime, r, a, b);
        return;
    }
    px_v8 carry = zero;
    PX_V8_UNROLLED for (size_t k = 0; k < shape->rounds; k++) {
        const px_v8 word = reduced_column(shape, prime, a, b, q, carry, k);
        const bool plain = k >= shape->free_rounds;
        q[k] = plain ? add_half(zero, word, px_v8_all(prime->inverse), 0) : word;
        /* The low half of q p[0] rounds the column up. That of -q takes its low digit away. */
        carry =
            px_v8_shift_signed(px_v8_add(word, px_v8_all(plain ? PX_DIGIT_MAX : 0)), PX_DIGIT_BITS);
    }
    EACH_DIGIT(i) {
        r[i] = reduced_column(shape, prime, a, b, q, i == 0 ? carry : zero, shape->rounds + i);
    }
}

#endif
