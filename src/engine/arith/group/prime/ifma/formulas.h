/* The complete formulas of complete.c, with the products of a step in the lanes of a vector. A
 * coordinate is a sum of products whose weights total at most 4. */
#ifndef PX_PRIME_IFMA_FORMULAS_H
#define PX_PRIME_IFMA_FORMULAS_H

#include "arith/group/prime/ifma/product.h"

enum { COORDINATES = 4 };

typedef struct {
    prime_constants prime;
    mp_limb_t b; /* if a = 0 */
    /* Vector numbers in digits, times R: 3b, 3b, 3, 3, 3, 1, b, b; 1, 1, 1, b; and beta, 1, 1. */
    _Alignas(PX_CACHE_LINE) mp_limb_t for_addition[MAX_DIGITS][PX_V8_LANES];
    mp_limb_t for_import[MAX_DIGITS][PX_V8_LANES], for_twist[MAX_DIGITS][PX_V8_LANES];
} curve_constants;

/* The lanes of a point, and in PICK a lane of zeros. */
enum { X, Y, Z, W, O = -1 };

/* Lane i of the result is the lane of v that argument i names. */
#define PICK(v, a, b, c, d, e, f, g, h)                                                            \
    px_v8_keep(px_v8_permute(v, px_v8_of(7 & (a), 7 & (b), 7 & (c), 7 & (d), 7 & (e), 7 & (f),     \
                                         7 & (g), 7 & (h))),                                       \
               ((a) >= 0) | ((b) >= 0) << 1 | ((c) >= 0) << 2 | ((d) >= 0) << 3 |                  \
                   ((e) >= 0) << 4 | ((f) >= 0) << 5 | ((g) >= 0) << 6 | ((h) >= 0) << 7)
#define DOUBLED(v, ...) px_v8_shift_each(v, px_v8_of(__VA_ARGS__))

/* Numbers stay in registers from step to step, unless the formulas would then outgrow the
 * processor's cache of decoded instructions. */
#define STEP(r, a, b)                                                                              \
    (shape->digits > 8 ? shape->times(&curve->prime, r, a, b)                                      \
                       : multiply(shape, &curve->prime, r, a, b))

PX_IFMA_INLINE px_v8 load_point(const mp_limb_t *point, size_t digit) {
    return px_v8_load_repeated(point + COORDINATES * digit, COORDINATES);
}

/* The formulas replace the point p, which is in the lower half of its vectors. */

/* ---- a = -3. A point also keeps W = bZ, so a doubling is two steps and an addition three. The
 * weights of a coordinate total at most 2, and those of a factor 6, so a bias of 7p will do. ----
 */

/* With u = 3Z(W - 2X), v = 3X(2W - X) - 9Z^2 and w = 3(Z - X)(X + Z), twice the point is
 * X = 2XY(Y^2 - u) - 2YZv, Y = (Y^2 + u)(Y^2 - u) - wv, Z = 8Y^3 Z and W = 8Y^3 W. */
PX_IFMA_INLINE void double_minus_3(const prime_shape *shape, const curve_constants *curve,
                                   px_v8 *p) {
    number a, b, t;
    EACH_DIGIT(i) {
        const px_v8 c = p[i];
        const px_v8 left =
            px_v8_sub(PICK(c, Y, Z, Z, Z, X, Y, Y, Y), PICK(c, O, O, X, O, O, O, O, O));
        a[i] = px_v8_add(left, px_v8_keep(px_v8_add(left, left), 0x1E));
        const px_v8 first = DOUBLED(PICK(c, Y, W, X, Z, W, X, Z, W), 0, 0, 0, 2, 1, 1, 1, 1);
        const px_v8 less = DOUBLED(PICK(c, O, X, O, Z, X, O, O, O), 0, 1, 0, 0, 0, 0, 0, 0);
        b[i] = px_v8_sub(px_v8_add(first, px_v8_keep(c, 1 << Z)), less);
    }
    STEP(t, a, b); /* Y^2, u, w, 9Z^2, v + 9Z^2, 2XY, 2YZ, 2YW */
    EACH_DIGIT(i) {
        a[i] = px_v8_add(PICK(t[i], 5, 0, 6, 7, 6, 2, 0, 0), px_v8_keep(t[i], 1 << 1));
        b[i] = px_v8_sub(DOUBLED(PICK(t[i], 0, 0, 0, 0, 4, 4, 0, 0), 0, 0, 2, 2, 0, 0, 0, 0),
                         PICK(t[i], 1, 1, O, O, 3, 3, O, O));
    }
    STEP(t, a, b);
    EACH_DIGIT(i) {
        p[i] = px_v8_sub(t[i], PICK(t[i], 4, 5, O, O, O, O, O, O));
    }
}

/* With the products of complete.c, u = 3b zz - 3xz, v = 3b xz - 3(3zz + xx) and w = 3(zz - xx),
 * the sum is X = xy(yy - u) - yz v, Y = (yy - u)(yy + u) - wv and Z = yz(yy + u) - xy w. */
PX_IFMA_INLINE void add_minus_3(const prime_shape *shape, const curve_constants *curve, px_v8 *p,
                                const mp_limb_t *q) {
    number a, b, t, sums;
    EACH_DIGIT(i) {
        const px_v8 c = p[i];
        const px_v8 d = load_point(q, i);
        a[i] = px_v8_add(DOUBLED(PICK(c, X, Y, Z, X, Y, X, Z, Z), 0, 0, 0, 0, 0, 0, 0, 1),
                         PICK(c, O, O, O, Y, Z, O, O, Z));
        b[i] = px_v8_add(PICK(d, X, Y, Z, X, Y, Z, X, Z), PICK(d, O, O, O, Y, Z, O, O, O));
    }
    STEP(t, a, b); /* xx, yy, zz, xx + xy + yy, yy + yz + zz, X1 Z2, Z1 X2, 3zz */
    EACH_DIGIT(i) {
        const px_v8 more =
            px_v8_add(PICK(t[i], 2, 5, 5, 7, 2, 1, 3, 4), PICK(t[i], O, 6, 6, 0, O, O, O, O));
        const px_v8 less =
            px_v8_add(PICK(t[i], O, O, O, O, 0, O, 0, 1), PICK(t[i], O, O, O, O, O, O, 1, 2));
        sums[i] = px_v8_sub(more, less); /* zz, xz, xz, 3zz + xx, zz - xx, yy, xy, yz */
        b[i] = px_v8_load(curve->for_addition[i]);
    }
    STEP(t, sums, b);
    EACH_DIGIT(i) {
        const px_v8 left = px_v8_permute_two(t[i], sums[i], px_v8_of(14, 5, 15, 7, 15, 4, 14, 6));
        a[i] = px_v8_sub(px_v8_add(left, PICK(t[i], O, 2, O, O, O, O, O, O)),
                         PICK(t[i], O, 0, O, O, O, O, O, O));
        const px_v8 right = PICK(t[i], 5, 5, 5, 5, 1, 1, 4, 4);
        b[i] = px_v8_sub(px_v8_add(right, PICK(t[i], 2, 0, 0, 0, O, O, O, O)),
                         PICK(t[i], 0, 2, 2, 2, 3, 3, O, O));
    }
    STEP(t, a, b);
    EACH_DIGIT(i) {
        p[i] = px_v8_sub(t[i], PICK(t[i], 4, 5, 6, 7, 0, 1, 2, 3));
    }
}

/* ---- a = 0 and b <= 7. Each operation is two steps, and W is not used. The weights of a factor
 * total at most 42, so its words stay below 2^63, and a bias of 64p will do. ---- */

enum { MAX_SMALL_B = 7 };

/* With u = 3bZ^2 and d = Y^2 - 3u, twice the point is X = 2XYd, Y = (Y^2 + 3u)^2 - 12u^2 and
 * Z = 8Y^3 Z. That would leave half the lanes idle, so this forms 4 times each from squares, which
 * are cheaper. */
PX_IFMA_INLINE void double_zero(const prime_shape *shape, const curve_constants *curve, px_v8 *p) {
    const mp_limb_t b = curve->b;
    const px_v8 of_zz = px_v8_of(-b, 2 * b, -4, 0, -b, 3 * b, -4, 0);
    number a, t;
    EACH_DIGIT(i) {
        a[i] = px_v8_add(
            PICK(p[i], Y, Y, O, Y, Y, Y, O, O),
            px_v8_times(PICK(p[i], X, X, X, Z, Z, Z, Z, Z), px_v8_of(1, -1, 1, 4, -4, 0, 2, 3)));
    }
    STEP(t, a, NULL); /* the squares of Y + X, Y - X, X, Y + 4Z, Y - 4Z, Y, 2Z and 3Z */
    EACH_DIGIT(i) {
        const px_v8 first = DOUBLED(PICK(t[i], 0, 5, 3, O, 1, O, 4, O), 0, 1, 0, 0, 0, 0, 0, 0);
        a[i] = px_v8_add(px_v8_sub(first, PICK(t[i], 2, O, O, O, 2, O, O, O)),
                         px_v8_times(PICK(t[i], 7, 7, 6, 6, 7, 6, 6, 6), of_zz));
    }
    STEP(t, a, NULL); /* of d + 2XY, 2Y^2 + 6u, Y^2 + 8YZ, 0, d - 2XY, 4u, Y^2 - 8YZ and 0 */
    EACH_DIGIT(i) {
        p[i] = px_v8_sub(t[i], px_v8_times(PICK(t[i], 4, 5, 6, 7, 0, 1, 2, 3),
                                           px_v8_of(1, 3, 1, 1, 1, 1, 1, 1)));
    }
}

/* With u = 3b zz, v = 3b xz and w = 3xx, the sum is X = xy(yy - u) - yz v,
 * Y = (yy - u)(yy + u) + wv and Z = yz(yy + u) + xy w. */
PX_IFMA_INLINE void add_zero(const prime_shape *shape, const curve_constants *curve, px_v8 *p,
                             const mp_limb_t *q) {
    const mp_limb_t b3 = 3 * curve->b;
    const px_v8 of_left = px_v8_of(1, -b3, 1, 0, 1, 1, 1, 0);
    const px_v8 of_first = px_v8_of(1, 1, 1, 0, -b3, b3, 3, 0),
                of_second = px_v8_of(-b3, b3, b3, 0, -b3, b3, 0, 0);
    number a, b, t;
    EACH_DIGIT(i) {
        const px_v8 d = load_point(q, i);
        a[i] = px_v8_sub(PICK(p[i], X, Y, Z, X, Y, Z, X, Z), PICK(p[i], O, O, O, Y, O, O, O, O));
        b[i] = px_v8_sub(PICK(d, X, Y, Z, Y, Z, Y, Z, X), PICK(d, O, O, O, X, O, O, O, O));
    }
    STEP(t, a, b); /* xx, yy, zz, xy - xx - yy, the two terms of yz, and the two of xz */
    EACH_DIGIT(i) {
        a[i] = px_v8_add(
            px_v8_add(PICK(t[i], 0, 1, 4, O, 4, 0, 0, O), PICK(t[i], 1, O, O, O, O, 0, 1, O)),
            px_v8_times(PICK(t[i], 3, 2, 5, 0, 5, 0, 3, 0), of_left));
        b[i] = px_v8_add(px_v8_times(PICK(t[i], 1, 1, 1, 0, 6, 6, 0, 0), of_first),
                         px_v8_times(PICK(t[i], 2, 2, 2, 0, 7, 7, 0, 0), of_second));
    }
    STEP(t, a, b);
    EACH_DIGIT(i) {
        p[i] = px_v8_add(t[i], PICK(t[i], 4, 5, 6, 7, 0, 1, 2, 3));
    }
}

#endif
