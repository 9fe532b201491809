/* Chudnovsky coordinates: Jacobian, also keeping Z^2 and Z^3. */
#include "arith/group/prime/jacobian_formulas.h"

#define ZZ(point) COORDINATE(point, 3)
#define ZZZ(point) COORDINATE(point, 4)

static void extend(const px_prime_curve *curve, mp_limb_t *r) {
    const px_fp *f = &curve->field;
    COPY(ZZ(r), f->one);
    COPY(ZZZ(r), f->one);
}

static void set_powers(const px_fp *f, mp_limb_t *r) {
    SQR(ZZ(r), Z(r));
    MUL(ZZZ(r), ZZ(r), Z(r));
}

static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    for (; times > 0; times--, p = r) {
        ELEMENT known;
        if (curve->shape == PX_A_ANY) {
            SQR(known, ZZ(p));
            MUL(known, known, curve->a);
        } else {
            COPY(known, ZZ(p));
        }
        FN(jacobian_double)(f, curve->shape, r, p, known, false);
        set_powers(f, r);
    }
}

static void sum(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q, bool mixed) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    const mp_limb_t *powers[4] = {ZZ(p), ZZZ(p), mixed ? NULL : ZZ(q), mixed ? NULL : ZZZ(q)};
    if (FN(jacobian_chord)(group, r, p, q, powers)) {
        set_powers(f, r);
    }
}

const px_prime_system px_prime_chudnovsky = {.name = "chudnovsky",
                                             .coordinates = 5,
                                             .weighted = true,
                                             .formulas = {.dbl = dbl},
                                             .sum = sum,
                                             .extend = extend};
