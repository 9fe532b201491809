/* Affine coordinates. Z only tells the identity from the other points. */
#include "arith/group/prime/notation.h"

/* The third point, negated, on the line through p of slope rise / run that meets x = other_x. */
static void follow_line(const px_fp *f, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *other_x,
                        const mp_limb_t *rise, const mp_limb_t *run) {
    ELEMENT slope, x, t;
    px_fp_invert(f, slope, run);
    MUL(slope, slope, rise);
    SQR(x, slope);
    SUB(x, x, X(p));
    SUB(x, x, other_x);
    SUB(t, X(p), x);
    MUL(t, t, slope);
    SUB(Y(r), t, Y(p));
    COPY(X(r), x);
    COPY(Z(r), f->one);
}

static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    for (; times > 0; times--, p = r) {
        if (IS_ZERO(Z(p)) || IS_ZERO(Y(p))) {
            px_prime_identity(group, r);
            return;
        }
        ELEMENT xx, rise, run;
        SQR(xx, X(p));
        ADD(rise, xx, xx);
        ADD(rise, rise, xx);
        ADD(rise, rise, curve->a);
        ADD(run, Y(p), Y(p));
        follow_line(f, r, p, X(p), rise, run);
    }
}

static void add(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    if (IS_ZERO(Z(p)) || IS_ZERO(Z(q))) {
        px_prime_add_identity(group, r, p, q);
        return;
    }
    ELEMENT rise, run;
    SUB(rise, Y(q), Y(p));
    SUB(run, X(q), X(p));
    if (IS_ZERO(run)) {
        px_prime_add_vertical(group, r, p, rise);
    } else {
        follow_line(f, r, p, X(q), rise, run);
    }
}

const px_prime_system px_prime_affine = {
    .name = "affine", .coordinates = 3, .formulas = {dbl, add, add}};
