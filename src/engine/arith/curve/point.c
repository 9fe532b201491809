/* Where points come from: coordinates, x and a bit of y, or a seed. */
#include "arith/curve/curve.h"
#include "arith/curve/equation.h"

/* Half of all x lie on a large curve; a tiny one may have no point but infinity. */
enum { RANDOM_ATTEMPTS = 256 };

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
                        axis, px_domain_bits(curve), px_curve_name(curve), binary ? "2^m" : "p");
}

bool px_point_check(const px_domain *curve, const px_value *point, px_error *error) {
    if (point->infinity) {
        return true;
    }
    if (!check_range(curve, "x", point->x, error) || !check_range(curve, "y", point->y, error)) {
        return false;
    }
    return px_curve_holds(curve, point->x, point->y) ||
           px_bad_input(error, "the point is not on the curve %s; %s", px_curve_name(curve),
                        px_is_origin(point)
                            ? "if its zeros stand for infinity, give infinity in their place"
                            : "check the curve and both coordinates, and that hexadecimal numbers "
                              "start with 0x");
}

bool px_choose_root(mpz_t y, const px_domain *curve, px_y_rule rule) {
    const bool bit = rule >= PX_Y_LOWER ? px_curve_y_is_upper(curve, y) : mpz_odd_p(y);
    if (bit != (rule == PX_Y_ODD || rule == PX_Y_UPPER)) {
        mpz_sub(y, curve->modulus, y);
    }
    return mpz_cmp(y, curve->modulus) != 0;
}

static bool decompress(px_value *point, const px_domain *curve, px_y_rule rule, px_error *error) {
    return check_range(curve, "x", point->x, error) &&
           ((px_curve_solve(point->y, curve, point->x, rule == PX_Y_ODD) &&
             (rule < PX_Y_LOWER || px_choose_root(point->y, curve, rule))) ||
            px_bad_input(error,
                         "the point is not on the curve %s: no y fits its x and first octet; "
                         "check the curve and the octets",
                         px_curve_name(curve)));
}

bool px_point_finish(px_value *point, px_y_rule *rule, const px_domain *curve, px_error *error) {
    const bool ok = *rule == PX_Y_CHECKED || point->infinity ||
                    (px_is_compressed(*rule) ? decompress(point, curve, *rule, error)
                                             : px_point_check(curve, point, error));
    if (!ok && *rule == PX_Y_JOINED) {
        px_error_prefix(error, "the octets were read as X and then Y");
    }
    *rule = ok ? PX_Y_CHECKED : *rule;
    return ok;
}

void px_point_random(px_value *point, const px_domain *curve, px_rng *rng) {
    PX_INTEGERS(size);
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
}
