/* The last step of the ladder. */
#include "arith/group/binary/binary.h"

/* From the base (x, y), (X0 : Z0) = kP and (X1 : Z1) = (k + 1)P, without an inversion:
 *   Z = x Z0 Z1,  X = x X0 Z1,  Y = (xZ + X)((X0 + x Z0)(X1 + x Z1) + (x^2 + y) Z0 Z1) + y Z^2.
 * Overwrites both x-only points. */
void px_binary_recover(const px_binary_curve *curve, mp_limb_t *r, const mp_limb_t *base,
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
