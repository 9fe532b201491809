/* The complete formulas of complete.c for a = -3, with the eight products of a step in the eight
 * lanes of a vector. A point also keeps W = bZ, so a doubling is two steps and an addition three.
 *
 * Word i of a vector number counts B^i, for B = 2^52, and is signed. A product is in Montgomery's
 * form, between 0 and 1.01p, with words below 2^57 in size. A coordinate is the difference of two
 * products. A factor is a sum of coordinates or products whose weights total at most 6, so its
 * words stay below 2^61, and adding 7p makes it positive and below 14p < B^digits. */
#ifndef PX_PRIME_IFMA_FORMULAS_H
#define PX_PRIME_IFMA_FORMULAS_H

#include <stdint.h>

#include "arith/field/x86_64/ifma/vector.h"
#include "base/limits.h"

enum { MAX_DIGITS = 11, BIAS_MULTIPLE = 7, COORDINATES = 4 };

typedef struct {
    size_t digits;
    size_t rounds;             /* Montgomery's R is B^rounds, and above 2^16 * p */
    unsigned inverse_shift;    /* -1/p mod B is 1 + 2^this, or 1 if this is 0 */
    int64_t above[MAX_DIGITS]; /* p + 1, in signed digits */
} prime_shape;

typedef struct {
    mp_limb_t bias[MAX_DIGITS]; /* the digits of 7p */
    /* Vector numbers in digits, times R: 3b, 3b, 3, 3, 3, 1, b, b; and 1, 1, 1, b. */
    _Alignas(PX_CACHE_LINE) mp_limb_t for_addition[MAX_DIGITS][PX_V8_LANES];
    mp_limb_t for_import[MAX_DIGITS][PX_V8_LANES];
} curve_constants;

typedef px_v8 number[MAX_DIGITS];

/* The lanes of a point, and in PICK a lane of zeros. */
enum { X, Y, Z, W, O = -1 };

/* Lane i of the result is the lane of v that argument i names. */
#define PICK(v, a, b, c, d, e, f, g, h)                                                            \
    px_v8_keep(px_v8_permute(v, px_v8_of(7 & (a), 7 & (b), 7 & (c), 7 & (d), 7 & (e), 7 & (f),     \
                                         7 & (g), 7 & (h))),                                       \
               ((a) >= 0) | ((b) >= 0) << 1 | ((c) >= 0) << 2 | ((d) >= 0) << 3 |                  \
                   ((e) >= 0) << 4 | ((f) >= 0) << 5 | ((g) >= 0) << 6 | ((h) >= 0) << 7)
#define DOUBLED(v, ...) px_v8_shift_each(v, px_v8_of(__VA_ARGS__))
#define EACH_DIGIT(i) PX_V8_UNROLLED for (size_t i = 0; (i) < shape->digits; (i)++)

/* Adds 7p and carries. The bits above a digit are left, since a multiplication ignores them. */
PX_IFMA_INLINE void make_factor(const prime_shape *shape, const curve_constants *curve, px_v8 *r,
                                const px_v8 *x) {
    px_v8 carry = px_v8_all(0);
    EACH_DIGIT(i) {
        r[i] = px_v8_add(px_v8_add(x[i], px_v8_all(curve->bias[i])), carry);
        carry = px_v8_shift_signed(r[i], PX_DIGIT_BITS);
    }
}

PX_IFMA_INLINE void add_product(px_v8 *sums, px_v8 x, px_v8 y) {
    sums[0] = px_v8_add_low(sums[0], x, y, PX_ALL_LANES);
    sums[1] = px_v8_add_high(sums[1], x, y, PX_ALL_LANES);
}

PX_IFMA_INLINE void add_row(const prime_shape *shape, px_v8 *sums, const px_v8 *a, const px_v8 *b,
                            size_t row) {
    if (row < shape->digits) {
        EACH_DIGIT(j) {
            add_product(sums + row + j, a[row], b[j]);
        }
    }
}

/* r = a * b / R, for factors. Negative digits of p + 1 have sums of their own. */
PX_IFMA_INLINE void multiply(const prime_shape *shape, px_v8 *r, const px_v8 *a, const px_v8 *b) {
    const px_v8 zero = px_v8_all(0);
    px_v8 plus[2 * MAX_DIGITS];
    px_v8 minus[2 * MAX_DIGITS];
    PX_V8_UNROLLED for (size_t i = 0; i < MAX_DIGITS; i++) {
        plus[i] = plus[MAX_DIGITS + i] = minus[i] = minus[MAX_DIGITS + i] = zero;
    }
    px_v8 carry = zero;
    PX_V8_UNROLLED for (size_t i = 0; i < shape->rounds; i++) {
        add_row(shape, plus, a, b, i);
        const px_v8 word = px_v8_add(px_v8_sub(plus[i], minus[i]), carry);
        const px_v8 q = shape->inverse_shift
                            ? px_v8_add(word, px_v8_shift_left(word, shape->inverse_shift))
                            : word;
        plus[i] = zero;
        EACH_DIGIT(j) {
            const int64_t digit = shape->above[j];
            if (digit != 0) {
                add_product((digit > 0 ? plus : minus) + i + j, q,
                            px_v8_all((mp_limb_t)(digit > 0 ? digit : -digit)));
            }
        }
        /* What is left below B equals q, which the last term of q * p takes away. */
        carry = px_v8_shift_signed(px_v8_add(word, plus[i]), PX_DIGIT_BITS);
    }
    EACH_DIGIT(i) {
        r[i] = px_v8_sub(plus[shape->rounds + i], minus[shape->rounds + i]);
    }
    r[0] = px_v8_add(r[0], carry);
}

PX_IFMA_INLINE void multiply_sums(const prime_shape *shape, const curve_constants *curve, px_v8 *r,
                                  const px_v8 *a, const px_v8 *b) {
    number left, right;
    make_factor(shape, curve, left, a);
    make_factor(shape, curve, right, b);
    multiply(shape, r, left, right);
}

/* r = a * b / R out of line, for sums a and b. Formulas share one copy for each prime. */
typedef void step(const curve_constants *curve, px_v8 *r, const px_v8 *a, const px_v8 *b);

PX_IFMA_INLINE px_v8 load_point(const mp_limb_t *point, size_t digit) {
    return px_v8_load_repeated(point + COORDINATES * digit, COORDINATES);
}

/* With u = 3Z(W - 2X), v = 3X(2W - X) - 9Z^2 and w = 3(Z - X)(X + Z), twice the point is
 * X = 2XY(Y^2 - u) - 2YZv, Y = (Y^2 + u)(Y^2 - u) - wv, Z = 8Y^3 Z and W = 8Y^3 W. */
PX_IFMA_INLINE void double_point(const prime_shape *shape, step *times,
                                 const curve_constants *curve, mp_limb_t *r, const mp_limb_t *p) {
    number a, b, t;
    EACH_DIGIT(i) {
        const px_v8 c = load_point(p, i);
        const px_v8 left =
            px_v8_sub(PICK(c, Y, Z, Z, Z, X, Y, Y, Y), PICK(c, O, O, X, O, O, O, O, O));
        a[i] = px_v8_add(left, px_v8_keep(px_v8_add(left, left), 0x1E));
        const px_v8 first = DOUBLED(PICK(c, Y, W, X, Z, W, X, Z, W), 0, 0, 0, 2, 1, 1, 1, 1);
        const px_v8 less = DOUBLED(PICK(c, O, X, O, Z, X, O, O, O), 0, 1, 0, 0, 0, 0, 0, 0);
        b[i] = px_v8_sub(px_v8_add(first, px_v8_keep(c, 1 << Z)), less);
    }
    times(curve, t, a, b); /* Y^2, u, w, 9Z^2, v + 9Z^2, 2XY, 2YZ, 2YW */
    EACH_DIGIT(i) {
        a[i] = px_v8_add(PICK(t[i], 5, 0, 6, 7, 6, 2, 0, 0), px_v8_keep(t[i], 1 << 1));
        b[i] = px_v8_sub(DOUBLED(PICK(t[i], 0, 0, 0, 0, 4, 4, 0, 0), 0, 0, 2, 2, 0, 0, 0, 0),
                         PICK(t[i], 1, 1, O, O, 3, 3, O, O));
    }
    times(curve, t, a, b);
    EACH_DIGIT(i) {
        px_v8_store_half(r + COORDINATES * i, px_v8_sub(t[i], PICK(t[i], 4, 5, O, O, O, O, O, O)));
    }
}

/* With the products of complete.c, u = 3b zz - 3xz, v = 3b xz - 3(3zz + xx) and w = 3(zz - xx),
 * the sum is X = xy(yy - u) - yz v, Y = (yy - u)(yy + u) - wv and Z = yz(yy + u) - xy w. */
PX_IFMA_INLINE void add_points(const prime_shape *shape, step *times, const curve_constants *curve,
                               mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q) {
    number a, b, t, sums;
    EACH_DIGIT(i) {
        const px_v8 c = load_point(p, i);
        const px_v8 d = load_point(q, i);
        a[i] = px_v8_add(DOUBLED(PICK(c, X, Y, Z, X, Y, X, Z, Z), 0, 0, 0, 0, 0, 0, 0, 1),
                         PICK(c, O, O, O, Y, Z, O, O, Z));
        b[i] = px_v8_add(PICK(d, X, Y, Z, X, Y, Z, X, Z), PICK(d, O, O, O, Y, Z, O, O, O));
    }
    times(curve, t, a, b); /* xx, yy, zz, xx + xy + yy, yy + yz + zz, X1 Z2, Z1 X2, 3zz */
    EACH_DIGIT(i) {
        const px_v8 more =
            px_v8_add(PICK(t[i], 2, 5, 5, 7, 2, 1, 3, 4), PICK(t[i], O, 6, 6, 0, O, O, O, O));
        const px_v8 less =
            px_v8_add(PICK(t[i], O, O, O, O, 0, O, 0, 1), PICK(t[i], O, O, O, O, O, O, 1, 2));
        sums[i] = px_v8_sub(more, less); /* zz, xz, xz, 3zz + xx, zz - xx, yy, xy, yz */
        b[i] = px_v8_load(curve->for_addition[i]);
    }
    times(curve, t, sums, b);
    EACH_DIGIT(i) {
        const px_v8 left = px_v8_permute_two(t[i], sums[i], px_v8_of(14, 5, 15, 7, 15, 4, 14, 6));
        a[i] = px_v8_sub(px_v8_add(left, PICK(t[i], O, 2, O, O, O, O, O, O)),
                         PICK(t[i], O, 0, O, O, O, O, O, O));
        const px_v8 right = PICK(t[i], 5, 5, 5, 5, 1, 1, 4, 4);
        b[i] = px_v8_sub(px_v8_add(right, PICK(t[i], 2, 0, 0, 0, O, O, O, O)),
                         PICK(t[i], 0, 2, 2, 2, 3, 3, O, O));
    }
    times(curve, t, a, b);
    EACH_DIGIT(i) {
        px_v8_store_half(r + COORDINATES * i, px_v8_sub(t[i], PICK(t[i], 4, 5, 6, 7, 0, 1, 2, 3)));
    }
}

#endif
