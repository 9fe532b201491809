/* Modified Jacobian coordinates: Jacobian, also keeping W = aZ^4. */
#include "arith/group/prime/jacobian_formulas.h"

#define W(point) COORDINATE(point, 3)

static void extend(const px_prime_curve *curve, mp_limb_t *r) {
    const px_fp *f = &curve->field;
    COPY(W(r), curve->a);
}

/* With W at hand, a = -3 saves nothing. */
static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    COPY(W(r), W(p));
    for (; times > 0; times--, p = r) {
        FN(jacobian_double)(f, curve->shape == PX_A_ZERO ? PX_A_ZERO : PX_A_ANY, r, p, W(r), true);
    }
}

static void sum(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q, bool mixed) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    if (!FN(jacobian_sum)(group, r, p, q, mixed)) {
        return;
    }
    if (curve->shape == PX_A_ZERO) {
        extend(curve, r);
        return;
    }
    SQR(W(r), Z(r));
    SQR(W(r), W(r));
    px_prime_times_a(curve, f, W(r), W(r));
}

const px_prime_system px_prime_modified_jacobian = {.name = "modified-jacobian",
                                                    .coordinates = 4,
                                                    .weighted = true,
                                                    .formulas = {.dbl = dbl},
                                                    .sum = sum,
                                                    .extend = extend};
