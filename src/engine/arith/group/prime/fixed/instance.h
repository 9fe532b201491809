/* Defines the px_fixed_field FN(field). Include it once per field, after arithmetic.h, with:
 *   LIMBS   its width
 *   PRIME   a px_special_prime, unless it serves any prime of that width; and then also
 *   NAME    a prefix for its functions
 *   REDUCE  its reduction
 * which it undefines. With INLINE_FORMULAS defined, it also instantiates the Jacobian formulas. */
#ifndef FN
#define JOIN_NOW(prefix, name) prefix##_##name
#define JOIN(prefix, name) JOIN_NOW(prefix, name)
#define FN(name) JOIN(NAME, name)
#endif

#ifndef PRIME
#define PRIME PX_ANY_PRIME
#define NAME JOIN(any, LIMBS)
#define REDUCE reduce_montgomery
#endif

/* Wider products are called, so that a doubling and an addition fit the micro-operation cache. */
#if defined(INLINE_FORMULAS) && LIMBS <= 4
#define PRODUCT PX_CHAIN
#else
#define PRODUCT static __attribute__((noinline))
#endif

PRODUCT void FN(mul)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    wide t;
    product(LIMBS, t, a, b);
    REDUCE(LIMBS, f, r, t);
}

PRODUCT void FN(sqr)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a) {
    wide t;
    square(LIMBS, t, a);
    REDUCE(LIMBS, f, r, t);
}

PX_CHAIN void FN(add)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    narrow t;
    copy_limbs(LIMBS, t, a);
    add_mod(PRIME, LIMBS, f, r, t, b);
}

PX_CHAIN void FN(sub)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    narrow t;
    copy_limbs(LIMBS, t, a);
    add_p(PRIME, LIMBS, f, t, sub_limbs(LIMBS, t, b));
    copy_limbs(LIMBS, r, t);
}

PX_CHAIN void FN(half)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a) {
    narrow t;
    copy_limbs(LIMBS, t, a);
    halve(LIMBS, t, add_p(PRIME, LIMBS, f, t, -(t[0] & 1)));
    copy_limbs(LIMBS, r, t);
}

#ifdef INLINE_FORMULAS

typedef mp_limb_t FN(element)[LIMBS];

PX_CHAIN size_t FN(limbs)(const px_fp *f) {
    (void)f;
    return LIMBS;
}

/* r = ab - u, with one reduction for both terms. */
PX_CHAIN void FN(mul_sub)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                          const mp_limb_t *u) {
    wide t, stored;
    copy_limbs(2 * LIMBS, stored, u);
    product(LIMBS, t, a, b);
    sub_wide(PRIME, LIMBS, f, t, stored);
    REDUCE(LIMBS, f, r, t);
}

PRODUCT void FN(mul_sub_mul)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                             const mp_limb_t *c, const mp_limb_t *d) {
    wide u;
    if (shares_reduction(PRIME)) {
        product(LIMBS, u, c, d);
        FN(mul_sub)(f, r, a, b, u);
    } else {
        FN(mul)(f, u, c, d);
        FN(mul)(f, r, a, b);
        FN(sub)(f, r, r, u);
    }
}

PRODUCT void FN(mul_sub_sqr)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                             const mp_limb_t *c) {
    wide u;
    if (shares_reduction(PRIME)) {
        square(LIMBS, u, c);
        FN(mul_sub)(f, r, a, b, u);
    } else {
        FN(sqr)(f, u, c);
        FN(mul)(f, r, a, b);
        FN(sub)(f, r, r, u);
    }
}

#include "arith/group/prime/jacobian_formulas.h"

#endif

static const px_fixed_field FN(field) = {
    .limbs = LIMBS,
    .prime = PRIME,
    .ops = {FN(mul), FN(sqr), FN(add), FN(sub), FN(half)},
#ifdef INLINE_FORMULAS
    .jacobian = {FN(jacobian_dbl), FN(jacobian_add), FN(jacobian_add_prepared)},
#endif
};

#undef PRODUCT
#undef NAME
#undef LIMBS
#undef PRIME
#undef REDUCE
