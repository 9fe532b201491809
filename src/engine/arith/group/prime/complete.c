/* Projective coordinates with the complete formulas of Renes, Costello and Batina (2016), which
 * need no special case unless the two points differ by one of order 2. */
#include "arith/group/prime/notation.h"

/* Products of the coordinates of two points; xy is X1 Y2 + X2 Y1, and so on. */
typedef struct {
    ELEMENT xx, yy, zz, xy, xz, yz;
} products;

static void finish(const px_prime_curve *curve, mp_limb_t *r, const products *of, bool doubling) {
    const px_fp *f = &curve->field;
    ELEMENT b3, below, above, v, w, t;
    HALF(t, curve->b4);
    HALF(t, t);
    SUB(b3, curve->b4, t);
    px_prime_times_a(curve, f, v, of->xz);
    MUL(t, b3, of->zz);
    ADD(t, t, v);
    SUB(below, of->yy, t);
    ADD(above, of->yy, t);
    px_prime_times_a(curve, f, w, of->zz);
    SUB(t, of->xx, w);
    px_prime_times_a(curve, f, v, t);
    MUL(t, b3, of->xz);
    ADD(v, v, t);
    for (int i = 0; i < 3; i++) {
        ADD(w, w, of->xx);
    }
    MUL_SUB_MUL(X(r), of->xy, below, of->yz, v);
    MUL(t, w, v);
    MUL(Y(r), below, above);
    ADD(Y(r), Y(r), t);
    if (doubling) {
        MUL(t, of->yz, of->yy);
        ADD(t, t, t);
        ADD(Z(r), t, t);
    } else {
        MUL(t, of->xy, w);
        MUL(Z(r), of->yz, above);
        ADD(Z(r), Z(r), t);
    }
}

static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    for (px_element_copy(group, r, p); times > 0 && !IS_ZERO(Z(r)); times--) {
        products of;
        SQR(of.xx, X(r));
        SQR(of.yy, Y(r));
        SQR(of.zz, Z(r));
        MUL(of.xy, X(r), Y(r));
        MUL(of.xz, X(r), Z(r));
        MUL(of.yz, Y(r), Z(r));
        ADD(of.xy, of.xy, of.xy);
        ADD(of.xz, of.xz, of.xz);
        ADD(of.yz, of.yz, of.yz);
        finish(curve, r, &of, true);
    }
}

/* r = p[i] * q[j] + p[j] * q[i], given p[i] * q[i] and p[j] * q[j], as Karatsuba finds it. */
static void cross(const px_fp *f, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q, size_t i,
                  size_t j, const mp_limb_t *ii, const mp_limb_t *jj) {
    ELEMENT t;
    ADD(r, COORDINATE(p, i), COORDINATE(p, j));
    ADD(t, COORDINATE(q, i), COORDINATE(q, j));
    MUL(r, r, t);
    SUB(r, r, ii);
    SUB(r, r, jj);
}

static void add(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q, bool mixed) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    products of;
    MUL(of.xx, X(p), X(q));
    MUL(of.yy, Y(p), Y(q));
    MUL(of.zz, Z(p), Z(q));
    cross(f, of.xy, p, q, 0, 1, of.xx, of.yy);
    cross(f, of.xz, p, q, 0, 2, of.xx, of.zz);
    cross(f, of.yz, p, q, 1, 2, of.yy, of.zz);
    mp_limb_t sum[3 * PX_COUNT(f->p)];
    finish(curve, sum, &of, false);
    if (IS_ZERO(Y(sum)) && IS_ZERO(Z(sum))) {
        px_prime_projective.sum(group, r, p, q, mixed);
    } else {
        px_element_copy(group, r, sum);
    }
}

const px_prime_system px_prime_complete = {
    .name = "complete", .coordinates = 3, .formulas = {.dbl = dbl}, .sum = add};
