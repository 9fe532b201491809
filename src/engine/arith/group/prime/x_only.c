/* The x-only Montgomery ladder (Brier and Joye 2002), with y recovery. Its points are (X : Z). */
#include "arith/group/prime/notation.h"

#define LADDER_Z(point) COORDINATE(point, 1)

static const px_fp *field_of(const px_prime_curve *curve, int member) {
    return member == 0 ? &curve->field : &curve->second_field;
}

/* Z3 = (X1Z2 - X2Z1)^2, X3 = 2(X1Z2 + X2Z1)(X1X2 + aZ1Z2) + 4b(Z1Z2)^2 - xZ3, also for x = 0. */
static void step_add(void *context, int member, mp_limb_t *r, const mp_limb_t *p,
                     const mp_limb_t *q) {
    const px_prime_curve *curve = context;
    const px_fp *f = field_of(curve, member);
    ELEMENT s, t, xx, zz, z;
    MUL(s, X(p), LADDER_Z(q));
    MUL(t, X(q), LADDER_Z(p));
    MUL(zz, LADDER_Z(p), LADDER_Z(q));
    MUL(xx, X(p), X(q));
    SUB(z, s, t);
    ADD(s, s, t);
    SQR(z, z);
    px_prime_times_a(curve, f, t, zz);
    SQR(zz, zz);
    ADD(t, t, xx);
    MUL(s, s, t);
    MUL_SUB_MUL(t, curve->b4, zz, curve->ladder_x, z);
    ADD(s, s, s);
    ADD(X(r), s, t);
    COPY(LADDER_Z(r), z);
}

/* X' = (X^2 - aZ^2)^2 - 8bXZ^3, Z' = 4XZ(X^2 + aZ^2) + 4bZ^4. */
static void step_dbl(void *context, int member, mp_limb_t *r, const mp_limb_t *p) {
    const px_prime_curve *curve = context;
    const px_fp *f = field_of(curve, member);
    ELEMENT xx, zz, xz2, bzz, s, t;
    SQR(zz, LADDER_Z(p));
    SQR(xx, X(p));
    MUL(xz2, X(p), LADDER_Z(p));
    MUL(bzz, curve->b4, zz);
    px_prime_times_a(curve, f, t, zz);
    ADD(xz2, xz2, xz2);
    ADD(s, xx, t);
    SUB(t, xx, t);
    MUL(s, s, xz2);
    SQR(t, t);
    MUL(xz2, xz2, bzz);
    MUL(zz, zz, bzz);
    ADD(s, s, s);
    SUB(X(r), t, xz2);
    ADD(LADDER_Z(r), s, zz);
}

/* r = p from the base (x, y) and q = p + base, none the identity and y not 0:
 * 2y y1 = 2b + (a + x x1)(x + x1) - x2 (x - x1)^2, over the denominator Z1^2 Z2. */
void px_prime_recover(const px_prime_curve *curve, mp_limb_t *r, const mp_limb_t *base,
                      const mp_limb_t *p, const mp_limb_t *q) {
    const px_fp *f = &curve->field;
    ELEMENT s, t, u, y;
    MUL(s, X(base), LADDER_Z(p));
    MUL(t, X(base), X(p));
    px_prime_times_a(curve, f, u, LADDER_Z(p));
    ADD(t, t, u);
    ADD(u, s, X(p));
    MUL(y, t, u);
    SQR(t, LADDER_Z(p));
    MUL(t, t, curve->b4);
    HALF(t, t);
    ADD(y, y, t);
    SUB(s, s, X(p));
    SQR(s, s);
    MUL_SUB_MUL(y, y, LADDER_Z(q), s, X(q));

    ADD(s, Y(base), Y(base));
    MUL(s, s, LADDER_Z(q));
    MUL(s, s, LADDER_Z(p));
    MUL(t, s, LADDER_Z(p));
    px_fp_invert(f, t, t);
    MUL(s, s, X(p));
    MUL(X(r), s, t);
    MUL(Y(r), y, t);
    px_prime_set_affine(curve, r);
}

void px_prime_ladder_init(px_prime_curve *curve, const px_domain *domain,
                          const px_group_config *config) {
    static const px_ladder_steps steps = {.add = step_add, .dbl = step_dbl};
    /* One thread does the same operations as two, and can count them without a race. */
    px_team *team = config->kernel->takes_threads || config->counts ? NULL : config->field.team;
    if (team) {
        px_fp_init(&curve->second_field, curve, domain->modulus, config);
    }
    curve->ladder = px_own(curve, px_ladder_create(&steps, curve, 2 * curve->field.limbs, team));
}
