/* Affine coordinates, singly and in batches. Z only tells the identity from the other points. */
#include "arith/group/prime/notation.h"
#include "base/cpu.h"

static inline bool find_slope(const px_prime_curve *curve, mp_limb_t *rise, mp_limb_t *run,
                              const mp_limb_t *p, const mp_limb_t *q) {
    const px_fp *f = &curve->field;
    SUB(run, X(q), X(p));
    SUB(rise, Y(q), Y(p));
    if (!IS_ZERO(run)) {
        return true;
    }
    ADD(run, Y(p), Y(q));
    if (IS_ZERO(run)) {
        return false;
    }
    ELEMENT square;
    SQR(square, X(p));
    ADD(rise, square, curve->a);
    ADD(rise, rise, square);
    ADD(rise, rise, square);
    return true;
}

/* r is neither p nor q. */
PX_FORMULA void sum_x(const px_prime_curve *curve, mp_limb_t *r, mp_limb_t *gap, const mp_limb_t *p,
                      const mp_limb_t *q, const mp_limb_t *slope) {
    const px_fp *f = &curve->field;
    ADD(gap, X(p), X(q));
    SQR(X(r), slope);
    SUB(X(r), X(r), gap);
    SUB(gap, X(p), X(r));
}

PX_FORMULA void sum_y(const px_prime_curve *curve, mp_limb_t *r, mp_limb_t *gap, const mp_limb_t *p,
                      const mp_limb_t *slope) {
    const px_fp *f = &curve->field;
    MUL(gap, gap, slope);
    SUB(Y(r), gap, Y(p));
}

static bool is_on_curve(const px_prime_curve *curve, const mp_limb_t *p) {
    const px_fp *f = &curve->field;
    ELEMENT left, right;
    SQR(right, X(p));
    ADD(right, right, curve->a);
    MUL(right, right, X(p));
    SQR(left, Y(p));
    SUB(left, left, right);
    ADD(left, left, left);
    ADD(left, left, left);
    return mpn_cmp(left, curve->b4, (mp_size_t)f->limbs) == 0;
}

static inline void encode_row(const px_prime_curve *curve, mp_limb_t *r, const mp_limb_t *flat) {
    const px_fp *f = &curve->field;
    px_fp_encode(f, X(r), X(flat));
    px_fp_encode(f, Y(r), Y(flat));
    if (curve->mapped) {
        px_prime_scale(curve, r, r, curve->u);
    }
    if (curve->mapped && !curve->system->weighted) {
        px_prime_scale(curve, r, r, curve->u);
        MUL(Y(r), Y(r), curve->u);
    }
}

static void negate_row(const px_fp *f, mp_limb_t *r, const mp_limb_t *p) {
    COPY(X(r), X(p));
    SUB(Y(r), f->zero, Y(p));
}

static void unmap(const px_prime_curve *curve, mp_limb_t *p) {
    const px_fp *f = &curve->field;
    if (curve->mapped) {
        MUL(Z(p), Z(p), curve->u);
    }
    if (curve->mapped && !curve->system->weighted) {
        MUL(X(p), X(p), curve->u);
        MUL(Z(p), Z(p), curve->u);
        MUL(Z(p), Z(p), curve->u);
    }
}

typedef px_prime_curve curve_state;
typedef px_fp field_state;
#define FIELD FN
#define px_fp_is_zero(f, a) px_fp_all_zero(a, (f)->limbs)
#define VALUE_LIMBS limbs
#define PREFETCH_DISTANCE 6
#define ZERO_AT_ORDER_2 1
#define scale(curve, p, factor) px_prime_scale(curve, p, p, factor)
#define set_affine px_prime_set_affine
#define recover px_prime_recover
#include "arith/group/affine_template.h"

static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times) {
    for (; times > 0; times--, p = r) {
        add(group, r, p, p);
    }
}

static void negate(px_group *group, mp_limb_t *r, const mp_limb_t *p) {
    const px_fp *f = &px_prime_curve_of(group)->field;
    px_element_copy(group, r, p);
    SUB(Y(r), f->zero, Y(r));
}

const px_prime_system px_prime_affine = {
    .name = "affine", .coordinates = 3, .formulas = {dbl, add, add}};

const px_group_ops px_prime_shared_ops = {
    px_zero_element, load, store, .neg = negate, .prepare = prepare, .ladder = ladder};

/* A group that keeps its points in vectors, or wraps another, has no field for the adder. */
px_adder *px_prime_adder_create(px_group *group, const px_domain *curve) {
    if (group->ops->load == load) {
        return create_adder(group, group);
    }
    const px_kernel *kernel =
        px_kernel_find(px_cpu_features() & PX_CPU_ADX ? "fixed-adx" : "fixed");
    kernel = px_domain_bits(curve) > kernel->max_bits ? px_kernel_find("montgomery") : kernel;
    px_group *own = px_prime_curve_create(curve, &(px_group_config){.kernel = kernel});
    px_adder *adder = own ? create_adder(group, own) : NULL;
    return px_own(adder, own) ? adder : NULL;
}
