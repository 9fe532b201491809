/* Where points come from: coordinates, SEC 1 octets, or a seed. */
#include "arith/curve/curve.h"
#include "arith/curve/equation.h"
#include "arith/curve/polynomial.h"

enum { INFINITY_TAG = 0, COMPRESSED_TAG = 2, UNCOMPRESSED_TAG = 4, HYBRID_TAG = 6 };

/* Half of all x lie on a large curve; a tiny one may have no point but infinity. */
enum { RANDOM_ATTEMPTS = 256 };

static const char *curve_name(const px_domain *curve) {
    return curve->name[0] ? curve->name : "given";
}

static bool check_range(const px_domain *curve, const char *axis, const mpz_t value,
                        px_error *error) {
    const bool binary = curve->kind == PX_BINARY_CURVE;
    const bool below =
        binary ? px_bit_length(value) <= px_domain_bits(curve) : mpz_cmp(value, curve->modulus) < 0;
    if (mpz_sgn(value) >= 0 && below) {
        return true;
    }
    return px_bad_input(error,
                        "the point's %s is out of range for the %zu-bit field of the curve %s; "
                        "give a coordinate from 0 to %s - 1",
                        axis, px_domain_bits(curve), curve_name(curve), binary ? "2^m" : "p");
}

/* Tests y^2 = (x^2 + a) x + b on the stack, since every call of the library checks its point. */
static bool on_prime_curve(const px_domain *curve, const px_value *point) {
    enum { MOST_LIMBS = PX_MAX_CURVE_BITS / GMP_NUMB_BITS };
    const size_t n = mpz_size(curve->modulus);
    const mp_size_t size = (mp_size_t)n;
    const mp_limb_t *p = mpz_limbs_read(curve->modulus);
    mp_limb_t operand[MOST_LIMBS], term[MOST_LIMBS], square[2 * MOST_LIMBS], cube[3 * MOST_LIMBS];
    mp_limb_t quotient[2 * MOST_LIMBS + 1];
    px_limbs_from_mpz(operand, n, point->x);
    px_limbs_from_mpz(term, n, curve->a);
    mpn_sqr(square, operand, size);
    mpn_add(square, square, 2 * size, term, size);
    mpn_mul(cube, square, 2 * size, operand, size);
    px_limbs_from_mpz(term, n, curve->b);
    mpn_add(cube, cube, 3 * size, term, size);
    mpn_tdiv_qr(quotient, cube, 0, cube, 3 * size, p, size);
    px_limbs_from_mpz(operand, n, point->y);
    mpn_sqr(square, operand, size);
    mpn_tdiv_qr(quotient, square, 0, square, 2 * size, p, size);
    return mpn_cmp(cube, square, size) == 0;
}

bool px_point_check(const px_domain *curve, const px_value *point, px_error *error) {
    if (point->infinity) {
        return true;
    }
    if (!check_range(curve, "x", point->x, error) || !check_range(curve, "y", point->y, error)) {
        return false;
    }
    const bool on_curve =
        curve->kind == PX_PRIME_CURVE
            ? on_prime_curve(curve, point)
            : px_polynomial_on_curve(point->x, point->y, curve->a, curve->b, curve->modulus);
    return on_curve || px_bad_input(error,
                                    "the point is not on the curve %s; check the curve and both "
                                    "coordinates, and that hexadecimal numbers start with 0x",
                                    curve_name(curve));
}

static bool check_layout(const px_domain *curve, const unsigned char *octets, size_t length,
                         size_t width, px_error *error) {
    if (length == 0) {
        return px_bad_input(error, "the SEC 1 point is empty; give X,Y or its octets");
    }
    const unsigned tag = octets[0];
    if (tag == INFINITY_TAG + 1 || tag == UNCOMPRESSED_TAG + 1 || tag > HYBRID_TAG + 1) {
        return px_bad_input(error,
                            "a SEC 1 point starts with 00, 02, 03, 04, 06 or 07, not %02x; give "
                            "its octets or X,Y",
                            tag);
    }
    const size_t expected = 1 + width * PX_MIN(tag / 2, 2);
    return length == expected ||
           px_bad_input(error,
                        "a SEC 1 point that starts with %02x has %zu octet%s on the curve %s, not "
                        "%zu; check the curve, and keep leading zeros",
                        tag, expected, expected == 1 ? "" : "s", curve_name(curve), length);
}

static bool decompress(px_value *point, const px_domain *curve, bool bit, px_error *error) {
    return check_range(curve, "x", point->x, error) &&
           (px_curve_solve(point->y, curve, point->x, bit) ||
            px_bad_input(error,
                         "the point is not on the curve %s: no y fits its x and first octet; "
                         "check the curve and the octets",
                         curve_name(curve)));
}

bool px_point_decode(px_value *point, const px_domain *curve, const unsigned char *octets,
                     size_t length, px_error *error) {
    const size_t width = px_ceil_div(px_domain_bits(curve), 8);
    if (!check_layout(curve, octets, length, width, error)) {
        return false;
    }
    const unsigned form = octets[0] & ~1U;
    const bool bit = octets[0] & 1U;
    point->infinity = form == INFINITY_TAG;
    mpz_set_ui(point->x, 0);
    mpz_set_ui(point->y, 0);
    if (point->infinity) {
        return true;
    }
    mpz_import(point->x, width, 1, 1, 0, 0, octets + 1);
    if (form == COMPRESSED_TAG) {
        return decompress(point, curve, bit, error);
    }
    mpz_import(point->y, width, 1, 1, 0, 0, octets + 1 + width);
    if (!px_point_check(curve, point, error)) {
        return false;
    }
    return form == UNCOMPRESSED_TAG || px_curve_y_bit(curve, point->x, point->y) == bit ||
           px_bad_input(error,
                        "the first octet of the hybrid point, %02x, does not match its y; start "
                        "it with 04",
                        octets[0]);
}

void px_point_random(px_value *point, const px_domain *curve, px_rng *rng) {
    mpz_t size;
    mpz_init(size);
    px_gf_size(size, curve);
    point->infinity = true;
    for (int attempt = 0; point->infinity && attempt < RANDOM_ATTEMPTS; attempt++) {
        if (px_cancel_poll(px_curve_cancel)) {
            break;
        }
        px_rng_below(point->x, rng, size);
        point->infinity = !px_curve_solve(point->y, curve, point->x, px_rng_next(rng) & 1);
        if (mpz_sgn(curve->cofactor)) {
            px_point_multiply(point, curve, point, curve->cofactor);
        }
    }
    if (point->infinity) {
        mpz_set(point->x, curve->gx);
        mpz_set(point->y, curve->gy);
        point->infinity = !curve->has_generator;
    }
    mpz_clear(size);
}
