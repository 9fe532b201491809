/* Whether a point lies in the subgroup of the prime order n: in general, whether (n + 1)P = P.
 *
 * If a = 0 and n = k^2 + k + 1, as on the BLS12 curves, half as long a scalar will do (Bowe 2019,
 * Scott 2021). kP has the y of P and another x only if it is w(P), for one of the two endomorphisms
 * w(x, y) = (beta x, y). Then nP = (w^2 + w + 1)P is infinity. And on the subgroup one of the two
 * acts as k, since that is a cube root of 1. */
#include "arith/curve/curve.h"

bool px_curve_restrict(px_domain *curve, px_subgroup subgroup, px_error *error) {
    if (subgroup == PX_SUBGROUP_CHECK && !mpz_sgn(curve->order)) {
        return px_bad_input(error,
                            "the subgroup of the curve %s cannot be checked, since no prime order "
                            "is known for it; give the order and the cofactor in a curve file",
                            curve->name);
    }
    if (subgroup == PX_SUBGROUP_CHECK && mpz_divisible_p(curve->cofactor, curve->order)) {
        return px_bad_input(error,
                            "the subgroup of the curve %s cannot be checked, since its order "
                            "divides the cofactor; do without the check",
                            curve->name);
    }
    curve->subgroup = subgroup;
    return true;
}

bool px_checks_subgroup(const px_domain *curve) {
    return curve->subgroup == PX_SUBGROUP_CHECK && mpz_cmp_ui(curve->cofactor, 1) > 0;
}

void px_subgroup_scalar(mpz_t k, const px_domain *curve) {
    mpz_mul_2exp(k, curve->order, 2);
    mpz_sub_ui(k, k, 3);
    if (curve->kind == PX_PRIME_CURVE && mpz_sgn(curve->a) == 0 &&
        mpz_fdiv_ui(curve->modulus, 3) == 1 && mpz_cmp_ui(curve->order, 3) > 0 &&
        mpz_perfect_square_p(k)) {
        mpz_sqrt(k, k);
        mpz_fdiv_q_2exp(k, k, 1);
    } else {
        mpz_add_ui(k, curve->order, 1);
    }
}

bool px_subgroup_holds(const px_domain *curve, const mpz_t k, const px_value *point,
                       const px_value *multiple, px_error *error) {
    const bool twisted = mpz_cmp(k, curve->order) < 0;
    return (!multiple->infinity && mpz_cmp(multiple->y, point->y) == 0 &&
            (mpz_cmp(multiple->x, point->x) != 0) == twisted) ||
           px_bad_input(error,
                        "the point is on the curve %s, but outside the generator's subgroup; "
                        "check where it came from, or multiply it by the cofactor",
                        curve->name);
}

bool px_point_check_subgroup(const px_domain *curve, const px_value *point, px_error *error) {
    if (point->infinity || !px_checks_subgroup(curve)) {
        return true;
    }
    PX_REQUEST(test, curve);
    px_subgroup_scalar(test.k, curve);
    px_point_multiply(&test.base, curve, point, test.k);
    return px_subgroup_holds(curve, test.k, point, &test.base, error);
}
