/* A point's forms as octets, for a field of w octets. No two have the same length.
 *
 *   SEC 1     1, w + 1 or 2w + 1   A first octet tells the form.
 *   bare      2w                   x and y. On BN254 this is EIP-196, where zeros are infinity.
 *   Zcash     48 or 96             On BLS12-381: x, or x and y, with flags in the top three bits.
 *   EIP-2537  128                  On BLS12-381: x and y in 64 octets each. Zeros are infinity. */
#include "io/curve/point.h"

#include <stdlib.h>
#include <string.h>

#include "arith/curve/equation.h"
#include "io/curve/curves.h"
#include "io/digits.h"
#include "io/number.h"

enum { INFINITY_TAG = 0, COMPRESSED_TAG = 2, UNCOMPRESSED_TAG = 4, HYBRID_TAG = 6 };
enum { DER_SEQUENCE = 0x30 };
enum { UPPER_FLAG = 2, INFINITY_FLAG = 4, COMPRESSED_FLAG = 8 }; /* in Zcash's first digit */
enum { BLS_WIDTH = 48, BLS_BITS = 381, PADDED_WIDTH = 64 };

#define KEY_REMEDY                                                                                 \
    "give the SEC 1 octets that `openssl pkey -pubin -text -noout -in FILE` lists under pub"

px_pairing_curve px_pairing_curve_of(const px_domain *curve) {
    static const mp_limb_t bn[] = {0x3c208c16d87cfd47, 0x97816a916871ca8d, 0xb85045b68181585d,
                                   0x30644e72e131a029};
    static const mp_limb_t bls[] = {0xb9feffffffffaaab, 0x1eabfffeb153ffff, 0x6730d2a0f6b0f624,
                                    0x64774b84f38512bf, 0x4b1ba7b6434bacd7, 0x1a0111ea397fe69a};
    const bool is_bn = mpz_cmp_ui(curve->b, 3) == 0;
    mpz_t p;
    mpz_roinit_n(p, is_bn ? bn : bls, is_bn ? PX_COUNT(bn) : PX_COUNT(bls));
    const bool known = curve->kind == PX_PRIME_CURVE && mpz_sgn(curve->a) == 0 &&
                       (is_bn || mpz_cmp_ui(curve->b, 4) == 0) && mpz_cmp(curve->modulus, p) == 0;
    return !known ? PX_OTHER_CURVE : is_bn ? PX_BN254 : PX_BLS12_381;
}

static unsigned value_of(char digit) {
    return (digit & 15U) + 9 * (digit >> 6 & 1U);
}

static void read_coordinates(px_value *point, const char *digits, size_t width, bool with_y) {
    px_digits_read(point->x, digits, 2 * width, 16);
    with_y ? px_digits_read(point->y, digits + 2 * width, 2 * width, 16) : mpz_set_ui(point->y, 0);
}

static bool read_zcash(px_value *point, px_y_rule *rule, const char *digits, bool compressed,
                       px_error *error) {
    const unsigned flags = value_of(*digits) & ~1U;
    read_coordinates(point, digits, BLS_WIDTH, !compressed);
    mpz_tdiv_r_2exp(point->x, point->x, BLS_BITS);
    point->infinity = flags & INFINITY_FLAG;
    *rule = !compressed ? PX_Y_JOINED : flags & UPPER_FLAG ? PX_Y_UPPER : PX_Y_LOWER;
    const char *fault =
        compressed && !(flags & COMPRESSED_FLAG)
            ? "the top bit is clear, so they may be x alone, which two points share; give X,Y, "
              "or the compressed form, which starts with 8, 9, a, b or c"
        : !compressed && flags & COMPRESSED_FLAG
            ? "the top bit marks them as compressed, like a point of G2; parexp computes in G1, "
              "whose compressed points have 48 octets"
        : point->infinity != px_is_origin(point) && (point->infinity || !compressed)
            ? "infinity must be c0 and 47 zero octets, or 40 and 95; write it so"
        : flags & UPPER_FLAG && (point->infinity || !compressed)
            ? "the third bit tells the sign of y, and only a finite compressed point may set it; "
              "clear it"
            : NULL;
    return !fault || px_bad_input(error, "%d octets were read in Zcash's form, but %s",
                                  compressed ? BLS_WIDTH : 2 * BLS_WIDTH, fault);
}

static bool read_evm(px_value *point, const px_domain *curve, const char *digits, size_t width,
                     px_error *error) {
    read_coordinates(point, digits, width, true);
    point->infinity = px_is_origin(point);
    return PX_MAX(mpz_size(point->x), mpz_size(point->y)) <= mpz_size(curve->modulus) ||
           px_bad_input(error, "128 octets were read in the form of EIP-2537, but its x and y must "
                               "each start with 16 zero octets; give one point of G1");
}

/* What to give in place of octets that are in no form. */
static const char *remedy(px_pairing_curve pairing, size_t length) {
    return pairing == PX_BLS12_381
               ? "a point of G1 has 48 or 96 octets in Zcash's form, and 128 in that of EIP-2537, "
                 "with all leading zeros, and parexp does not compute in G2"
           : pairing == PX_BN254 && length % BLS_WIDTH != 0
               ? "a point of G1 has 64 octets in the form of EIP-196, with all leading zeros, and "
                 "parexp does not compute in G2"
           : length == BLS_WIDTH || length == 2 * BLS_WIDTH || length == 2 * PADDED_WIDTH
               ? "check the curve, since points of BLS12-381 have this length"
               : "check the curve, and keep leading zeros";
}

static bool read_sec1(px_value *point, px_y_rule *rule, const px_domain *curve, const char *digits,
                      size_t length, px_error *error) {
    const size_t width = px_ceil_div(px_domain_bits(curve), 8);
    const unsigned tag = value_of(digits[0]) << 4 | value_of(digits[1]), form = tag & ~1U;
    const size_t expected = 1 + width * PX_MIN(tag / 2, 2);
    if (length > width && tag == DER_SEQUENCE && !px_pairing_curve_of(curve)) {
        return px_bad_input(error, "octets that start with 30 look like a key in DER; " KEY_REMEDY);
    }
    if (tag == INFINITY_TAG + 1 || tag == UNCOMPRESSED_TAG + 1 || tag > HYBRID_TAG + 1) {
        return px_bad_input(error,
                            "these %zu octets are no point of the curve %s: a SEC 1 point starts "
                            "with 00, 02, 03, 04, 06 or 07, not %02x; %s",
                            length, px_curve_name(curve), tag,
                            remedy(px_pairing_curve_of(curve), length));
    }
    if (length != expected) {
        return px_bad_input(
            error,
            "a SEC 1 point that starts with %02x has %zu octet%s on the curve %s, not %zu; %s", tag,
            expected, expected == 1 ? "" : "s", px_curve_name(curve), length,
            remedy(px_pairing_curve_of(curve), length));
    }
    point->infinity = form == INFINITY_TAG;
    *rule = form != COMPRESSED_TAG ? PX_Y_GIVEN : tag & 1 ? PX_Y_ODD : PX_Y_EVEN;
    if (!point->infinity) {
        read_coordinates(point, digits + 2, width, form != COMPRESSED_TAG);
    }
    return form != HYBRID_TAG ||
           (px_point_finish(point, rule, curve, error) &&
            (px_curve_y_bit(curve, point->x, point->y) == (tag & 1) ||
             px_bad_input(error,
                          "the first octet of the hybrid point, %02x, does not match its y; start "
                          "it with 04",
                          tag)));
}

static bool read_octets(px_value *point, px_y_rule *rule, const px_domain *curve,
                        const char *digits, size_t length, px_error *error) {
    const size_t width = px_ceil_div(px_domain_bits(curve), 8);
    const px_pairing_curve pairing = px_pairing_curve_of(curve);
    point->infinity = false;
    *rule = PX_Y_JOINED;
    if (pairing == PX_BLS12_381 && (length == width || length == 2 * width)) {
        return read_zcash(point, rule, digits, length == width, error);
    }
    if (pairing && length == 2 * (pairing == PX_BN254 ? width : PADDED_WIDTH)) {
        return read_evm(point, curve, digits, length / 2, error);
    }
    if (width > 1 && length == 2 * width) {
        read_coordinates(point, digits, width, true);
        return true;
    }
    if (pairing == PX_BN254 && length == width) {
        return px_bad_input(error, "32 octets look like x alone, or a compressed point, which each "
                                   "library marks in its own way on BN254; give X,Y, or the 64 "
                                   "octets of EIP-196");
    }
    if (width > 1 && length == width) {
        return px_bad_input(
            error,
            "%zu octets look like x alone, which two points share; give X,Y, or make %zu octets by "
            "putting 02 or 03 first (on a prime curve, 02 has the even y)",
            length, length + 1);
    }
    return read_sec1(point, rule, curve, digits, length, error);
}

char *px_octets_write(char *out, const px_value *point, const px_domain *curve, px_format format) {
    const bool bls = px_pairing_curve_of(curve) == PX_BLS12_381;
    const bool compressed = format == PX_COMPRESSED, sec1 = compressed ? !bls : format == PX_SEC1;
    const size_t digits =
        2 * (bls && format == PX_EVM ? PADDED_WIDTH : px_ceil_div(px_domain_bits(curve), 8));
    if (point->infinity) {
        const size_t zeros = sec1 ? 2 : compressed ? digits : 2 * digits;
        memset(out, '0', zeros);
        *out = compressed && !sec1 ? 'c' : '0';
        return out + zeros;
    }
    if (sec1) {
        out = stpcpy(out, !compressed                                 ? "04"
                          : px_curve_y_bit(curve, point->x, point->y) ? "03"
                                                                      : "02");
    }
    char *end = px_digits_write(out, point->x, 16, digits);
    if (compressed && !sec1) {
        *out = "89ab"[value_of(*out) + UPPER_FLAG * px_curve_y_is_upper(curve, point->y)];
    }
    return compressed ? end : px_digits_write(end, point->y, 16, digits);
}

bool px_names_point(const char *text) {
    return px_same_word(text, "generator") || px_same_word(text, "infinity") ||
           px_same_word(text, "inf");
}

px_y_rule px_point_from_coordinates(px_value *point, const px_domain *curve) {
    point->infinity = px_is_origin(point) && px_pairing_curve_of(curve);
    return PX_Y_GIVEN;
}

static bool read_listing(px_value *point, px_y_rule *rule, const px_domain *curve, char *text,
                         px_error *error) {
    char *listing = text + (px_skip_hex_prefix(text) - text);
    /* In base64, every DER sequence starts with M. */
    if (strstr(text, "-----BEGIN") || (*text == 'M' && strcspn(text, PX_WHITE_SPACE) >= 40)) {
        return px_bad_input(error, "'%s' looks like a key in PEM or base64; " KEY_REMEDY,
                            px_excerpt(text).text);
    }
    if (!px_is_hex_listing(listing)) {
        return px_bad_input(error,
                            "'%s' is not a point; write X,Y, octets as pairs of hexadecimal "
                            "digits, generator or infinity",
                            px_excerpt(text).text);
    }
    const size_t length = px_join_digits(listing);
    return length % 2 == 0
               ? read_octets(point, rule, curve, listing, length / 2, error)
               : px_bad_input(error,
                              "'%s' is not a point: it has an odd number of digits, like x alone "
                              "or octets that lost a leading zero; write X,Y, or octets as pairs "
                              "of hexadecimal digits",
                              px_excerpt(text).text);
}

static bool read_copy(px_value *point, px_y_rule *rule, const px_domain *curve, char *text,
                      bool hex, px_error *error) {
    *rule = PX_Y_CHECKED;
    if (px_same_word(text, "generator")) {
        return px_curve_generator(point, curve, error);
    }
    point->infinity = px_names_point(text);
    if (point->infinity) {
        return true;
    }
    char *comma = strchr(text, ',');
    if (!comma) {
        return read_listing(point, rule, curve, text, error);
    }
    if (strchr(comma + 1, ',')) {
        return px_bad_input(error, "'%s' has more than two coordinates; write X,Y",
                            px_excerpt(text).text);
    }
    char *last = text + strlen(text) - 1;
    if (*text == '(' && *last == ')') {
        *text = *last = ' ';
    }
    *comma = '\0';
    const bool ok = px_number_parse(point->x, px_trim(text), hex, error) &&
                    px_number_parse(point->y, px_trim(comma + 1), hex, error);
    *rule = px_point_from_coordinates(point, curve);
    return ok;
}

bool px_point_read(px_value *point, px_y_rule *rule, const px_domain *curve, const char *text,
                   bool hex, px_error *error) {
    const char *digits = px_skip_hex_prefix(text);
    const size_t length = strlen(digits), size = (size_t)(digits - text) + length + 1;
    if (length % 2 == 0 && px_are_digits(digits, length, 16)) {
        return read_octets(point, rule, curve, digits, length / 2, error);
    }
    char room[512];
    char *heap = size > sizeof room ? malloc(size) : NULL;
    char *copy = size > sizeof room ? heap : room;
    const bool ok =
        copy ? read_copy(point, rule, curve, px_trim(memcpy(copy, text, size)), hex, error)
             : px_no_memory(error);
    free(heap);
    return ok;
}

bool px_point_parse(px_value *point, const px_domain *curve, const char *text, bool hex,
                    px_error *error) {
    px_y_rule rule = PX_Y_GIVEN;
    return px_point_read(point, &rule, curve, text, hex, error) &&
           px_point_finish(point, &rule, curve, error);
}
