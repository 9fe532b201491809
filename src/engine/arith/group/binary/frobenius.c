/* The GLV method on Koblitz curves. The Frobenius map tau (x, y) = (x^2, y^2) satisfies
 * tau^2 = mu tau - 2, with mu = 1 if a = 1 and -1 if a = 0, and tau^m fixes every point. So k acts
 * on the whole group as its remainder k0 + k1 tau modulo tau^m - 1 (Meier and Staffelbach 1992),
 * whose parts have half the length. */
#include "arith/group/binary/binary.h"

static void twist(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    const px_gf2m *f = px_binary_field(group);
    const size_t n = f->limbs;
    px_gf2m_sqr(f, r, a);
    px_gf2m_sqr(f, r + n, a + n);
    if (memcmp(a + 2 * n, f->one, f->value_limbs * sizeof *a) == 0) {
        px_gf2m_copy(f, r + 2 * n, f->one);
    } else {
        px_gf2m_sqr(f, r + 2 * n, a + 2 * n);
    }
}

void px_frobenius_init(px_binary_curve *curve, const px_domain *domain) {
    if (curve->a_is == PX_IS_ANY || curve->b_is != PX_IS_ONE || mpz_sgn(domain->order) == 0) {
        return;
    }
    const long mu = curve->a_is == PX_IS_ONE ? 1 : -1;
    PX_INTEGERS(x, y); /* tau^i = x + y tau */
    mpz_set_ui(x, 1);
    for (size_t i = 0; i < curve->field.degree; i++) {
        (mu > 0 ? mpz_add : mpz_sub)(x, x, y);
        mpz_mul_si(y, y, -2);
        mpz_swap(x, y);
    }
    mpz_sub_ui(x, x, 1);
    px_group_use_lattice(&curve->group, &curve->ops, px_lattice_create(curve, x, y, mu, 2));
    curve->ops.twist = twist;
}
