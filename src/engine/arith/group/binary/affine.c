/* Affine coordinates: one inversion, two products and a squaring for either operation. */
#include "arith/group/binary/binary.h"

/* r = a + b for finite points, where the line through them has this slope. */
static void add_along(const px_binary_curve *curve, mp_limb_t *r, const mp_limb_t *a,
                      const mp_limb_t *b, const mp_limb_t *slope) {
    const px_gf2m *f = &curve->field;
    px_gf2m_element x;
    px_gf2m_element y;
    px_gf2m_sqr(f, x, slope);
    px_gf2m_add(f, x, x, slope);
    px_gf2m_add(f, x, x, curve->a);
    px_gf2m_add(f, y, x, b); /* the new x plus a's */
    px_gf2m_add(f, x, y, a);
    px_gf2m_mul(f, y, y, slope);
    px_gf2m_add(f, y, y, x);
    px_gf2m_add(f, r + f->limbs, y, a + f->limbs);
    px_gf2m_copy(f, r, x);
    px_gf2m_copy(f, r + 2 * f->limbs, f->one);
}

void px_binary_affine_dbl(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    const px_gf2m *f = px_binary_field(group);
    for (; times > 0; times--, a = r) {
        if (px_binary_is_infinity(f, a) || px_gf2m_is_zero(f, a)) {
            px_binary_identity(group, r);
            return;
        }
        px_gf2m_element slope;
        px_gf2m_invert(f, slope, a);
        px_gf2m_mul(f, slope, slope, a + f->limbs);
        px_gf2m_add(f, slope, slope, a);
        add_along((const px_binary_curve *)group, r, a, a, slope);
    }
}

void px_binary_affine_add(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    const px_gf2m *f = px_binary_field(group);
    if (px_binary_is_infinity(f, a) || px_binary_is_infinity(f, b)) {
        px_binary_copy(group, r, px_binary_is_infinity(f, a) ? b : a);
        return;
    }
    px_gf2m_element run;
    px_gf2m_element rise;
    px_gf2m_add(f, run, a, b);
    px_gf2m_add(f, rise, a + f->limbs, b + f->limbs);
    if (!px_gf2m_is_zero(f, run)) {
        px_gf2m_invert(f, run, run);
        px_gf2m_mul(f, rise, rise, run);
        add_along((const px_binary_curve *)group, r, a, b, rise);
    } else if (px_gf2m_is_zero(f, rise)) {
        px_binary_affine_dbl(group, r, a, 1);
    } else {
        px_binary_identity(group, r);
    }
}
