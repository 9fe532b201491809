#include "arith/curve/equation.h"

#include "arith/curve/curve.h"
#include "arith/curve/polynomial.h"

static bool is_binary(const px_domain *curve) {
    return curve->kind == PX_BINARY_CURVE;
}

void px_gf_size(mpz_t r, const px_domain *curve) {
    if (is_binary(curve)) {
        mpz_ui_pow_ui(r, 2, px_domain_bits(curve));
    } else {
        mpz_set(r, curve->modulus);
    }
}

void px_gf_add(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b) {
    if (is_binary(curve)) {
        mpz_xor(r, a, b);
        return;
    }
    mpz_add(r, a, b);
    mpz_mod(r, r, curve->modulus);
}

void px_gf_subtract(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b) {
    if (is_binary(curve)) {
        mpz_xor(r, a, b);
        return;
    }
    mpz_sub(r, a, b);
    mpz_mod(r, r, curve->modulus);
}

void px_gf_multiply(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b) {
    if (is_binary(curve)) {
        px_polynomial_multiply(r, a, b, curve->modulus);
        return;
    }
    mpz_mul(r, a, b);
    mpz_mod(r, r, curve->modulus);
}

void px_gf_divide(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b) {
    PX_INTEGERS(inverse);
    if (is_binary(curve)) {
        px_polynomial_invert(inverse, b, curve->modulus);
    } else {
        mpz_invert(inverse, b, curve->modulus);
    }
    px_gf_multiply(r, curve, a, inverse);
}

/* x^3 + ax + b, or x^3 + ax^2 + b. Neither r nor the scratch is x. */
static void right_side(mpz_t r, const px_domain *curve, const mpz_t x, mpz_t scratch) {
    if (is_binary(curve)) {
        px_gf_add(scratch, curve, x, curve->a);
        px_gf_multiply(r, curve, x, x);
        px_gf_multiply(r, curve, r, scratch);
    } else {
        mpz_mul(r, x, x);
        mpz_add(r, r, curve->a);
        mpz_mul(r, r, x);
    }
    px_gf_add(r, curve, r, curve->b);
}

/* The integers are on the stack, since every call of the library checks its point. */
bool px_curve_holds(const px_domain *curve, const mpz_t x, const mpz_t y) {
    enum { ROOM = 3 * PX_MAX_CURVE_BITS / GMP_NUMB_BITS + 3 };
    mp_limb_t limbs[2][ROOM];
    mpz_t left = {{ROOM, 0, limbs[0]}}, right = {{ROOM, 0, limbs[1]}};
    right_side(right, curve, x, left);
    if (is_binary(curve)) {
        px_gf_add(left, curve, y, x);
    }
    px_gf_multiply(left, curve, y, is_binary(curve) ? left : y);
    return mpz_cmp(left, right) == 0;
}

bool px_curve_is_singular(const px_domain *curve) {
    if (is_binary(curve)) {
        return mpz_sgn(curve->b) == 0;
    }
    PX_INTEGERS(discriminant, square);
    mpz_pow_ui(discriminant, curve->a, 3);
    mpz_mul_ui(discriminant, discriminant, 4);
    mpz_mul(square, curve->b, curve->b);
    mpz_addmul_ui(discriminant, square, 27);
    return mpz_divisible_p(discriminant, curve->modulus);
}

bool px_curve_y_bit(const px_domain *curve, const mpz_t x, const mpz_t y) {
    if (!is_binary(curve)) {
        return mpz_odd_p(y);
    }
    PX_INTEGERS(ratio);
    if (mpz_sgn(x)) {
        px_gf_divide(ratio, curve, y, x);
    }
    return mpz_odd_p(ratio);
}

bool px_curve_y_is_upper(const px_domain *curve, const mpz_t y) {
    const mp_size_t n = (mp_size_t)mpz_size(curve->modulus);
    mp_limb_t limbs[PX_MAX_CURVE_BITS / GMP_NUMB_BITS];
    mpz_t half;
    mpn_rshift(limbs, mpz_limbs_read(curve->modulus), n, 1);
    return mpz_cmp(y, mpz_roinit_n(half, limbs, n)) > 0;
}

/* Mueller's square root of a non-zero square c, for p = 1 mod 4: V((p - 1) / 4) / t, in the Lucas
 * sequence with Q = 1 and P = c t^2 - 2, where P - 2 is not a square. Its time does not depend on
 * the power of 2 in p - 1. */
static void lucas_root(mpz_t r, const px_domain *curve, const mpz_t c) {
    PX_INTEGERS(t, trace, low, high);
    const mpz_ptr v[] = {low, high}; /* V(k) and V(k + 1), for the leading bits k of p */
    do {
        mpz_add_ui(t, t, 1);
        mpz_mul(trace, t, t);
        mpz_mul(trace, trace, c);
        mpz_sub_ui(trace, trace, 4);
    } while (mpz_jacobi(trace, curve->modulus) != -1);
    mpz_add_ui(trace, trace, 2);
    mpz_set_ui(v[0], 2);
    mpz_set(v[1], trace);
    for (size_t i = px_domain_bits(curve); i-- > 2 && !px_cancel_poll(px_curve_cancel);) {
        const int bit = mpz_tstbit(curve->modulus, i);
        mpz_mul(v[!bit], v[0], v[1]);
        px_gf_subtract(v[!bit], curve, v[!bit], trace);
        px_gf_multiply(v[bit], curve, v[bit], v[bit]);
        mpz_sub_ui(v[bit], v[bit], 2);
    }
    px_gf_divide(r, curve, v[0], t);
}

/* y^2 = c. */
static bool solve_prime(mpz_t y, const px_domain *curve, const mpz_t c, bool bit) {
    const int symbol = mpz_jacobi(c, curve->modulus);
    if (symbol != 1) {
        mpz_set_ui(y, 0);
        return symbol == 0 && !bit;
    }
    if (mpz_tstbit(curve->modulus, 1)) {
        mpz_cdiv_q_2exp(y, curve->modulus, 2);
        mpz_powm(y, c, y, curve->modulus);
    } else {
        lucas_root(y, curve, c);
    }
    return px_choose_root(y, curve, bit ? PX_Y_ODD : PX_Y_EVEN);
}

/* An element of trace 1. For an even m, Newton's identities show that t^k is one, where k is the
 * least odd number for which the modulus has the term t^(m - k). */
static void trace_one(mpz_t r, const px_domain *curve) {
    const size_t m = px_domain_bits(curve);
    size_t k = m % 2 == 0;
    while (k && !mpz_tstbit(curve->modulus, m - k)) {
        k += 2;
    }
    mpz_ui_pow_ui(r, 2, k);
}

/* z^2 + z = c, which has roots when the trace of c is 0. z is not c. */
static bool solve_quadratic(mpz_t z, const px_domain *curve, const mpz_t c) {
    PX_INTEGERS(tau, trace, term);
    trace_one(tau, curve);
    const bool even = px_domain_bits(curve) % 2 == 0; /* otherwise tau is 1 */
    mpz_set(trace, c);
    mpz_set_ui(z, 0);
    for (size_t i = 1; i < px_domain_bits(curve) && !px_cancel_poll(px_curve_cancel); i++) {
        px_gf_multiply(trace, curve, trace, trace);
        px_gf_multiply(z, curve, z, z);
        if (even) {
            px_gf_multiply(term, curve, trace, tau);
        }
        px_gf_add(z, curve, z, even ? term : trace);
        px_gf_add(trace, curve, trace, c);
    }
    return mpz_sgn(trace) == 0;
}

/* y^2 + xy = c. Overwrites c. */
static bool solve_binary(mpz_t y, const px_domain *curve, const mpz_t x, mpz_t c, bool bit) {
    if (mpz_sgn(x) == 0) {
        mpz_set(y, c);
        for (size_t i = 1; i < px_domain_bits(curve) && !px_cancel_poll(px_curve_cancel); i++) {
            px_gf_multiply(y, curve, y, y);
        }
        return !bit;
    }
    px_gf_multiply(y, curve, x, x);
    px_gf_divide(c, curve, c, y);
    if (!solve_quadratic(y, curve, c)) {
        return false;
    }
    if ((bool)mpz_odd_p(y) != bit) {
        mpz_combit(y, 0);
    }
    px_gf_multiply(y, curve, y, x);
    return true;
}

bool px_curve_solve(mpz_t y, const px_domain *curve, const mpz_t x, bool bit) {
    PX_INTEGERS(c);
    right_side(c, curve, x, y);
    return is_binary(curve) ? solve_binary(y, curve, x, c, bit) : solve_prime(y, curve, c, bit);
}
