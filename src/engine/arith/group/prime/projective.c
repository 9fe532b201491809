/* Homogeneous projective coordinates: x = X/Z, y = Y/Z. */
#include "arith/group/prime/notation.h"

/* w = 3X^2 + aZ^2 */
static void tangent(const px_prime_curve *curve, mp_limb_t *w, const mp_limb_t *p) {
    const px_fp *f = &curve->field;
    ELEMENT t;
    if (curve->shape == PX_A_MINUS_3) {
        ADD(t, X(p), Z(p));
        SUB(w, X(p), Z(p));
        MUL(t, t, w);
    } else {
        SQR(t, X(p));
    }
    ADD(w, t, t);
    ADD(w, w, t);
    if (curve->shape == PX_A_ANY) {
        SQR(t, Z(p));
        MUL(t, t, curve->a);
        ADD(w, w, t);
    }
}

/* The textbook result divided by 8, which spares the small multiples. */
static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    for (; times > 0; times--, p = r) {
        ELEMENT w, s, ys, b, h;
        tangent(curve, w, p);
        HALF(w, w);
        MUL(s, Y(p), Z(p));
        MUL(ys, Y(p), s);
        MUL(b, X(p), ys);
        SQR(h, w);
        SUB(h, h, b);
        SUB(h, h, b);
        MUL(X(r), h, s);
        SUB(b, b, h);
        MUL_SUB_SQR(Y(r), w, b, ys);
        SQR(h, s);
        MUL(Z(r), h, s);
    }
}

static void sum(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q, bool mixed) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    ELEMENT scaled[3], u, v, vv, vvv, t;
    const mp_limb_t *x = X(p), *y = Y(p), *z = Z(p);
    if (!mixed) {
        MUL(scaled[0], x, Z(q));
        MUL(scaled[1], y, Z(q));
        MUL(scaled[2], z, Z(q));
        x = scaled[0], y = scaled[1], z = scaled[2];
    }
    MUL(u, Y(q), Z(p));
    MUL(v, X(q), Z(p));
    SUB(u, u, y);
    SUB(v, v, x);
    if (IS_ZERO(v)) {
        px_prime_add_vertical(group, r, p, u);
        return;
    }
    SQR(vv, v);
    SQR(t, u);
    MUL(vvv, vv, v);
    MUL(vv, vv, x);
    MUL(t, t, z);
    SUB(t, t, vvv);
    SUB(t, t, vv);
    SUB(t, t, vv);
    MUL(X(r), v, t);
    SUB(t, vv, t);
    MUL_SUB_MUL(Y(r), u, t, vvv, y);
    MUL(Z(r), vvv, z);
}

const px_prime_system px_prime_projective = {
    .name = "projective", .coordinates = 3, .formulas = {.dbl = dbl}, .sum = sum};
