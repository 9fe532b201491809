/* Affine coordinates, singly and in batches. By itself, either operation takes one inversion, two
 * products and a squaring. */
#include "arith/group/binary/binary.h"

static inline bool find_slope(const px_binary_curve *curve, mp_limb_t *rise, mp_limb_t *run,
                              const mp_limb_t *p, const mp_limb_t *q) {
    const px_gf2m *f = &curve->field;
    px_gf2m_add(f, run, p, q);
    px_gf2m_add(f, rise, p + f->limbs, q + f->limbs);
    if (!px_gf2m_is_zero(f, run)) {
        return true;
    }
    if (!px_gf2m_is_zero(f, rise) || px_gf2m_is_zero(f, p)) {
        return false;
    }
    px_gf2m_copy(f, run, p);
    px_gf2m_sqr(f, rise, p);
    px_gf2m_add(f, rise, rise, p + f->limbs);
    return true;
}

static inline void sum_x(const px_binary_curve *curve, mp_limb_t *r, mp_limb_t *gap,
                         const mp_limb_t *p, const mp_limb_t *q, const mp_limb_t *slope) {
    const px_gf2m *f = &curve->field;
    px_gf2m_sqr(f, gap, slope);
    px_gf2m_add(f, gap, gap, slope);
    px_gf2m_add(f, gap, gap, curve->a);
    px_gf2m_add(f, gap, gap, q);
    px_gf2m_add(f, r, gap, p);
}

static inline void sum_y(const px_binary_curve *curve, mp_limb_t *r, mp_limb_t *gap,
                         const mp_limb_t *p, const mp_limb_t *slope) {
    const px_gf2m *f = &curve->field;
    px_gf2m_mul(f, gap, gap, slope);
    px_gf2m_add(f, gap, gap, r);
    px_gf2m_add(f, r + f->limbs, gap, p + f->limbs);
}

static void set_affine(const px_binary_curve *curve, mp_limb_t *p) {
    px_gf2m_copy(&curve->field, p + 2 * curve->field.limbs, curve->field.one);
}

/* X = X s and Y = Y s^2. */
static void scale(const px_binary_curve *curve, mp_limb_t *point, const mp_limb_t *s) {
    const px_gf2m *f = &curve->field;
    px_gf2m_element square;
    px_gf2m_sqr(f, square, s);
    px_gf2m_mul(f, point, point, s);
    px_gf2m_mul(f, point + f->limbs, point + f->limbs, square);
}

static bool is_on_curve(const px_binary_curve *curve, const mp_limb_t *p) {
    const px_gf2m *f = &curve->field;
    const mp_limb_t *x = p, *y = p + f->limbs;
    px_gf2m_element left, right;
    px_gf2m_sqr(f, left, x);
    px_gf2m_add(f, right, x, curve->a);
    px_gf2m_mul(f, right, right, left);
    px_gf2m_add(f, right, right, curve->b);
    px_gf2m_add(f, left, x, y);
    px_gf2m_mul(f, left, left, y);
    px_gf2m_add(f, left, left, right);
    return px_gf2m_is_zero(f, left);
}

static void encode_row(const px_binary_curve *curve, mp_limb_t *r, const mp_limb_t *flat) {
    const px_gf2m *f = &curve->field;
    px_gf2m_encode(f, r, flat);
    px_gf2m_encode(f, r + f->limbs, flat + f->value_limbs);
}

static void negate_row(const px_gf2m *f, mp_limb_t *r, const mp_limb_t *p) {
    px_gf2m_copy(f, r, p);
    px_gf2m_add(f, r + f->limbs, p, p + f->limbs);
}

/* The ladder's last step, without an inversion. From the base (x, y), (X0 : Z0) = kP and
 * (X1 : Z1) = (k + 1)P:
 *   Z = x Z0 Z1,  X = x X0 Z1,  Y = (xZ + X)((X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1) + y Z^2.
 * Overwrites both x-only points. */
static void recover(const px_binary_curve *curve, mp_limb_t *r, const mp_limb_t *base,
                    mp_limb_t *low, mp_limb_t *high) {
    const px_gf2m *f = &curve->field;
    const size_t n = f->limbs;
    const mp_limb_t *x = base;
    const mp_limb_t *y = base + n;
    px_gf2m_element new_x;
    px_gf2m_element new_z;
    px_gf2m_element sum;
    px_gf2m_element term;
    px_gf2m_mul(f, term, low + n, high + n);
    px_gf2m_mul(f, new_z, term, x);
    px_gf2m_sqr(f, sum, x);
    px_gf2m_add(f, sum, sum, y);
    px_gf2m_mul(f, sum, sum, term);
    px_gf2m_mul(f, term, x, high + n);
    px_gf2m_mul(f, new_x, term, low);
    px_gf2m_add(f, high, high, term);
    px_gf2m_mul(f, term, x, low + n);
    px_gf2m_add(f, low, low, term);
    px_gf2m_mul(f, term, low, high);
    px_gf2m_add(f, sum, sum, term);
    px_gf2m_mul(f, term, x, new_z);
    px_gf2m_add(f, term, term, new_x);
    px_gf2m_mul(f, sum, sum, term);
    px_gf2m_sqr(f, term, new_z);
    px_gf2m_mul(f, term, term, y);
    px_gf2m_add(f, r + n, sum, term);
    px_gf2m_copy(f, r, new_x);
    px_gf2m_copy(f, r + 2 * n, new_z);
}

typedef px_binary_curve curve_state;
typedef px_gf2m field_state;
#define FIELD(name) px_gf2m_##name
#define VALUE_LIMBS value_limbs
#define PREFETCH_DISTANCE 8
#define ZERO_AT_ORDER_2 0
#define unmap(curve, p)
#include "arith/group/affine_template.h"

/* The tangent's slope is x + y / x. */
static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    const px_binary_curve *curve = (const px_binary_curve *)group;
    const px_gf2m *f = &curve->field;
    for (; times > 0; times--, a = r) {
        if (is_infinity(f, a) || px_gf2m_is_zero(f, a)) {
            px_zero_element(group, r);
            return;
        }
        px_gf2m_element slope;
        px_gf2m_invert(f, slope, a);
        px_gf2m_mul(f, slope, slope, a + f->limbs);
        px_gf2m_add(f, slope, slope, a);
        follow_line(curve, r, a, a, slope);
    }
}

static void negate(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    const px_gf2m *f = px_binary_field(group);
    px_gf2m_element product;
    const mp_limb_t *xz = a;
    if (!is_prepared(f, a)) {
        px_gf2m_mul(f, product, a, a + 2 * f->limbs);
        xz = product;
    }
    px_element_copy(group, r, a);
    px_gf2m_add(f, r + f->limbs, r + f->limbs, xz);
}

const px_group_ops px_binary_affine_ops = {px_zero_element, load,    store,           dbl, add, add,
                                           negate,          prepare, .ladder = ladder};

px_adder *px_binary_adder_create(px_group *group) {
    return create_adder(group, group);
}
