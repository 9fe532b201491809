/* Checks a user's curve, and proves its number of points where that is cheap. */
#include "arith/curve/curve.h"
#include "arith/curve/equation.h"
#include "arith/curve/polynomial.h"
#include "base/primes.h"

_Thread_local px_cancel *px_curve_cancel;

enum {
    MAX_COUNTED_BITS = 12, /* the points over such a field are counted one by one */
    TRIAL_POINTS = 4
};

static bool check_prime_field(px_domain *curve, px_error *error) {
    if (mpz_cmp_ui(curve->modulus, 5) < 0) {
        return px_bad_input(error, "the field size p is too small; give a prime of at least 5");
    }
    if (!px_is_prime(curve->modulus, px_curve_cancel)) {
        return px_bad_input(error, "the field size p is composite; give a prime");
    }
    mpz_mod(curve->a, curve->a, curve->modulus);
    mpz_mod(curve->b, curve->b, curve->modulus);
    return true;
}

static bool check_binary_field(px_domain *curve, px_error *error) {
    if (mpz_cmp_ui(curve->modulus, 4) < 0) {
        return px_bad_input(error, "the field is too small; give a polynomial of degree 2 or more");
    }
    if (!px_polynomial_is_irreducible(curve->modulus)) {
        return px_bad_input(error, "the polynomial is reducible, so it defines no field; give an "
                                   "irreducible one, with its leading and constant terms");
    }
    if (mpz_sgn(curve->a) < 0 || mpz_sgn(curve->b) < 0) {
        return px_bad_input(error, "a or b is negative; on a binary curve, give numbers whose bit "
                                   "i is the coefficient of t^i");
    }
    px_polynomial_reduce(curve->a, curve->a, curve->modulus);
    px_polynomial_reduce(curve->b, curve->b, curve->modulus);
    return true;
}

static bool check_equation(px_domain *curve, px_error *error) {
    const bool binary = curve->kind == PX_BINARY_CURVE;
    if (mpz_sgn(curve->modulus) > 0 && px_domain_bits(curve) > PX_MAX_CURVE_BITS) {
        return px_bad_input(error, "the field has %zu bits; give one of at most %d",
                            px_domain_bits(curve), PX_MAX_CURVE_BITS);
    }
    if (!(binary ? check_binary_field(curve, error) : check_prime_field(curve, error))) {
        return false;
    }
    return !px_curve_is_singular(curve) ||
           px_bad_input(error, "the curve is singular, because %s; check a and b",
                        binary ? "b = 0" : "4a^3 + 27b^2 = 0 modulo p");
}

/* Bounds the number of points: exactly over a tiny field, otherwise by Hasse's q + 1 +- 2 sqrt(q).
 */
static void bound_points(mpz_t least, mpz_t most, const px_domain *curve) {
    PX_INTEGERS(q, x, y);
    px_gf_size(q, curve);
    if (px_domain_bits(curve) <= MAX_COUNTED_BITS) {
        for (mpz_set_ui(most, 1); mpz_cmp(x, q) < 0; mpz_add_ui(x, x, 1)) {
            mpz_add_ui(most, most, px_curve_solve(y, curve, x, 0) + px_curve_solve(y, curve, x, 1));
        }
        mpz_set(least, most);
    } else {
        mpz_mul_2exp(x, q, 2);
        mpz_sqrt(x, x);
        mpz_add_ui(q, q, 1);
        mpz_sub(least, q, x);
        mpz_add(most, q, x);
    }
}

/* Turns the bounds on the count into bounds on the cofactor, which is filled in if only one value
 * is left. */
static bool check_cofactor(px_domain *curve, mpz_t least, mpz_t most, px_error *error) {
    mpz_cdiv_q(least, least, curve->order);
    mpz_fdiv_q(most, most, curve->order);
    if (mpz_cmp(least, most) > 0) {
        return px_bad_input(error, "the order is wrong: no multiple of it can be the number of "
                                   "points; correct it or leave it out");
    }
    if (mpz_sgn(curve->cofactor) &&
        (mpz_cmp(curve->cofactor, least) < 0 || mpz_cmp(curve->cofactor, most) > 0)) {
        return px_bad_input(error, "the cofactor is wrong: the order times it cannot be the "
                                   "number of points; correct it or leave it out");
    }
    if (mpz_cmp(least, most) == 0) {
        mpz_set(curve->cofactor, least);
    }
    return true;
}

static bool order_kills(const px_domain *curve, const px_value *point) {
    PX_VALUE(product);
    px_point_multiply(&product, curve, point, curve->order);
    return product.infinity;
}

/* Tries points times the cofactor. Sets *witness if one of them is finite. */
static bool check_trial_points(const px_domain *curve, bool *witness, px_error *error) {
    px_rng rng = px_rng_make(0, 0);
    PX_VALUE(point);
    bool killed = true;
    for (int i = 0; killed && i < TRIAL_POINTS; i++) {
        px_point_random(&point, curve, &rng);
        *witness = *witness || !point.infinity;
        killed = order_kills(curve, &point);
    }
    return killed || px_bad_input(error, "the order or the cofactor is wrong: their product is "
                                         "not the number of points; correct or leave out both");
}

/* A finite point that a prime order kills shows that the order divides the number of points. If
 * only one multiple lies within the bounds, that multiple is the number. */
static bool check_order(px_domain *curve, const px_value *generator, bool *proven,
                        px_error *error) {
    PX_INTEGERS(least, most);
    bound_points(least, most, curve);
    if (!check_cofactor(curve, least, most, error)) {
        return false;
    }
    if (!order_kills(curve, generator)) {
        return px_bad_input(error, "the order is wrong: that multiple of the generator is not "
                                   "infinity; correct it or leave it out");
    }
    const bool provable = mpz_cmp(least, most) == 0 && px_is_prime(curve->order, px_curve_cancel);
    bool witness = !generator->infinity;
    const bool passed = (provable && witness) || !mpz_sgn(curve->cofactor) ||
                        check_trial_points(curve, &witness, error);
    *proven = provable && witness;
    return passed;
}

bool px_curve_validate(px_domain *curve, px_error *error) {
    const px_value generator = {{*curve->gx}, {*curve->gy}, !curve->has_generator}; /* a view */
    if (!check_equation(curve, error)) {
        return false;
    }
    if (!px_point_check(curve, &generator, error)) {
        return px_blame(error, "the generator");
    }
    if (mpz_sgn(curve->order) < 0 || mpz_sgn(curve->cofactor) < 0) {
        return px_bad_input(error, "the order or the cofactor is negative; correct it or leave "
                                   "it out");
    }
    bool proven = false;
    if (mpz_sgn(curve->order) && !check_order(curve, &generator, &proven, error)) {
        return false;
    }
    if (!proven) {
        mpz_set_ui(curve->order, 0);
        mpz_set_ui(curve->cofactor, 0);
    }
    return true;
}
