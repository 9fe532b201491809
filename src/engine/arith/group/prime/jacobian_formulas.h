/* The Jacobian formulas: x = X/Z^2, y = Y/Z^3. This file is included once for each field that is
 * inlined into them (see notation.h), and by the systems that keep more coordinates.
 *
 * Neighbouring products are independent wherever possible, so that a processor overlaps them. */
#include "arith/group/prime/notation.h"

/* r = 2p, scaled so that Z3 = YZ, which leaves no small multiple but one 3/2. `known` is Z^2 if
 * a = -3, unused if a = 0, and otherwise aZ^4, which `update` carries over to r. */
PX_FORMULA void FN(jacobian_double)(const px_fp *f, px_a_shape shape, mp_limb_t *r,
                                    const mp_limb_t *p, mp_limb_t *known, bool update) {
    ELEMENT yy, m, s, t;
    if (shape == PX_A_MINUS_3) {
        ADD(t, X(p), known);
        SUB(m, X(p), known);
        MUL(m, m, t);
    } else {
        SQR(m, X(p));
    }
    SQR(yy, Y(p));
    if (shape == PX_A_ANY) {
        ADD(t, m, known);
        HALF(t, t);
    } else {
        HALF(t, m);
    }
    MUL(Z(r), Y(p), Z(p));
    ADD(m, m, t);
    MUL(s, X(p), yy);
    SQR(t, m);
    SUB(t, t, s);
    SUB(X(r), t, s);
    SUB(s, s, X(r));
    if (shape == PX_A_ANY && update) {
        SQR(yy, yy);
        MUL(t, m, s);
        MUL(known, known, yy);
        SUB(Y(r), t, yy);
    } else {
        MUL_SUB_SQR(Y(r), m, s, yy);
    }
}

/* A run of doublings with any a keeps aZ^4 from one to the next. */
static inline void FN(jacobian_dbl)(px_group *group, mp_limb_t *r, const mp_limb_t *p,
                                    size_t times) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    const px_a_shape shape = curve->shape;
    ELEMENT known;
    COPY(known, curve->a); /* right already if a = 0 */
    for (bool carried = false; times > 0; times--, p = r) {
        if (shape != PX_A_ZERO && !carried) {
            SQR(known, Z(p));
            if (shape == PX_A_ANY) {
                SQR(known, known);
                MUL(known, known, curve->a);
            }
        }
        carried = shape == PX_A_ANY && times > 1 && !curve->generic;
        FN(jacobian_double)(f, shape, r, p, known, carried);
    }
}

/* X, Y and Z of r = p + q, for p and q other than the identity. `powers` holds Z^2 and Z^3 of p,
 * then of q; the last two are NULL if q is prepared. Returns false, with the whole of r set by
 * other means, if p and q have the same x. */
PX_FORMULA bool FN(jacobian_chord)(px_group *group, mp_limb_t *r, const mp_limb_t *p,
                                   const mp_limb_t *q, const mp_limb_t *const powers[4]) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    ELEMENT scaled[3], run, rise, v, cube, t;
    const mp_limb_t *x = X(p), *y = Y(p), *z = Z(p);
    MUL(run, X(q), powers[0]);
    if (powers[2]) {
        MUL(scaled[0], x, powers[2]);
        MUL(scaled[1], y, powers[3]);
        MUL(scaled[2], z, Z(q));
        x = scaled[0], y = scaled[1], z = scaled[2];
    }
    MUL(rise, Y(q), powers[1]);
    SUB(run, run, x);
    SQR(v, run);
    SUB(rise, rise, y);
    if (IS_ZERO(run)) {
        px_prime_add_vertical(group, r, p, rise);
        return false;
    }
    SQR(t, rise);
    MUL(cube, v, run);
    MUL(v, v, x);
    SUB(t, t, cube);
    MUL(Z(r), z, run);
    SUB(t, t, v);
    SUB(X(r), t, v);
    SUB(v, v, X(r));
    MUL_SUB_MUL(Y(r), rise, v, cube, y);
    return true;
}

/* X, Y and Z of r = p + q. Returns false in the special cases, which set the whole of r. */
PX_FORMULA bool FN(jacobian_sum)(px_group *group, mp_limb_t *r, const mp_limb_t *p,
                                 const mp_limb_t *q, bool mixed) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    if (IS_ZERO(Z(p)) || IS_ZERO(Z(q))) {
        px_prime_add_identity(group, r, p, q);
        return false;
    }
    ELEMENT p2, p3, q2, q3;
    const mp_limb_t *powers[4] = {p2, p3, NULL, NULL};
    SQR(p2, Z(p));
    if (!mixed) {
        SQR(q2, Z(q));
        MUL(q3, q2, Z(q));
        powers[2] = q2, powers[3] = q3;
    }
    MUL(p3, p2, Z(p));
    return FN(jacobian_chord)(group, r, p, q, powers);
}

static inline void FN(jacobian_add)(px_group *group, mp_limb_t *r, const mp_limb_t *p,
                                    const mp_limb_t *q) {
    FN(jacobian_sum)(group, r, p, q, false);
}

static inline void FN(jacobian_add_prepared)(px_group *group, mp_limb_t *r, const mp_limb_t *p,
                                             const mp_limb_t *q) {
    FN(jacobian_sum)(group, r, p, q, true);
}
