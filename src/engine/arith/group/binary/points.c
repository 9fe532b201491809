/* What both coordinate systems share: storing, negation, and the two ends of the ladder. */
#include "arith/group/binary/binary.h"

void px_binary_store(px_group *group, mp_limb_t *flat, const mp_limb_t *a) {
    const px_gf2m *f = px_binary_field(group);
    const bool infinity = px_binary_is_infinity(f, a);
    mp_limb_t affine[3 * PX_GF2M_LIMBS];
    if (infinity) {
        px_zero_element(group, affine);
    } else {
        px_element_copy(group, affine, a);
        px_binary_prepare(group, affine, 1);
    }
    px_gf2m_decode(f, flat, affine);
    px_gf2m_decode(f, flat + f->value_limbs, affine + f->limbs);
    flat[2 * f->value_limbs] = infinity;
}

void px_binary_neg(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    const px_gf2m *f = px_binary_field(group);
    px_gf2m_element product;
    const mp_limb_t *xz = a;
    if (!px_binary_is_prepared(f, a)) {
        px_gf2m_mul(f, product, a, a + 2 * f->limbs);
        xz = product;
    }
    px_element_copy(group, r, a);
    px_gf2m_add(f, r + f->limbs, r + f->limbs, xz);
}

/* From the base (x, y), (X0 : Z0) = kP and (X1 : Z1) = (k + 1)P, without an inversion:
 *   Z = x Z0 Z1,  X = x X0 Z1,  Y = (xZ + X)((X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1) + y Z^2.
 * Overwrites both x-only points. */
static void recover_y(const px_gf2m *f, mp_limb_t *r, const mp_limb_t *base, mp_limb_t *low,
                      mp_limb_t *high) {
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

void px_binary_ladder(px_group *group, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                      size_t bits) {
    px_binary_curve *curve = (px_binary_curve *)group;
    const px_gf2m *f = &curve->field;
    const size_t n = f->limbs;
    if (px_binary_is_infinity(f, base) || px_gf2m_is_zero(f, base)) { /* 2 base = O */
        px_element_copy(group, r, base);
        if (k[0] % 2 == 0) {
            px_zero_element(group, r);
        }
        return;
    }
    mp_limb_t low[2 * PX_GF2M_LIMBS];
    mp_limb_t high[2 * PX_GF2M_LIMBS];
    px_gf2m_copy(f, low, f->one);
    memset(low + n, 0, n * sizeof *low);
    px_gf2m_copy(f, high, base);
    px_gf2m_copy(f, high + n, f->one);
    px_gf2m_copy(f, curve->ladder_x, base);
    if (curve->whole_ladder) {
        curve->whole_ladder(curve, (mp_limb_t *const[]){low, high}, k, bits);
    } else {
        px_ladder_run(curve->ladder, low, high, k, bits);
    }
    if (px_gf2m_is_zero(f, low + n)) {
        px_zero_element(group, r);
    } else if (px_gf2m_is_zero(f, high + n)) {
        px_binary_neg(group, r, base);
    } else {
        recover_y(f, r, base, low, high);
    }
    if (!curve->ops.prepare) {
        px_binary_prepare(group, r, 1);
    }
}
