#include "io/point.h"

#include <stdlib.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "io/curves.h"
#include "io/number.h"
#include "io/text.h"

#define KEY_REMEDY                                                                                 \
    "give the SEC 1 octets that `openssl pkey -pubin -text -noout -in FILE` lists under pub"

enum { DER_SEQUENCE = 0x30 };

bool px_names_point(const char *text) {
    return px_same_word(text, "generator") || px_same_word(text, "infinity") ||
           px_same_word(text, "inf");
}

/* SEC 1 octets never have the length of X and Y alone, but on a field of one octet. */
static bool decode_octets(px_value *point, const px_domain *curve, const unsigned char *octets,
                          size_t length, px_error *error) {
    const size_t width = px_ceil_div(px_domain_bits(curve), 8);
    if (width > 1 && length == 2 * width) {
        mpz_import(point->x, width, 1, 1, 0, 0, octets);
        mpz_import(point->y, width, 1, 1, 0, 0, octets + width);
        return px_point_check(curve, point, error) ||
               px_blame(error, "%zu octets were read as X and then Y", length);
    }
    if (width > 1 && length == width) {
        return px_bad_input(
            error,
            "%zu octets look like x alone, which two points share; give X,Y, or make %zu octets by "
            "putting 02 or 03 first (on a prime curve, 02 has the even y)",
            length, length + 1);
    }
    if (length > width && octets[0] == DER_SEQUENCE) {
        return px_bad_input(error, "octets that start with 30 look like a key in DER; " KEY_REMEDY);
    }
    return px_point_decode(point, curve, octets, length, error);
}

static bool parse_octets(px_value *point, const px_domain *curve, const char *text,
                         px_error *error) {
    const char *listing = px_skip_hex_prefix(text);
    /* In base64, every DER sequence starts with M. */
    if (strstr(text, "-----BEGIN") || (*text == 'M' && strcspn(text, PX_WHITE_SPACE) >= 40)) {
        return px_bad_input(error, "'%s' looks like a key in PEM or base64; " KEY_REMEDY,
                            px_excerpt(text).text);
    }
    if (!px_is_hex_listing(listing)) {
        return px_bad_input(error,
                            "'%s' is not a point; write X,Y, SEC 1 octets as pairs of hexadecimal "
                            "digits, generator or infinity",
                            px_excerpt(text).text);
    }
    char *digits = px_copy_digits(listing);
    if (!digits) {
        return px_no_memory(error);
    }
    const size_t length = strlen(digits);
    unsigned char *octets = (unsigned char *)digits;
    for (size_t i = 0; i < length / 2; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        octets[i] = (unsigned char)strtoul(pair, NULL, 16);
    }
    const bool ok =
        length % 2 == 0
            ? decode_octets(point, curve, octets, length / 2, error)
            : px_bad_input(error,
                           "'%s' is not a point: it has an odd number of digits, like x "
                           "alone or octets that lost a leading zero; write X,Y, or SEC "
                           "1 octets as pairs of hexadecimal digits",
                           px_excerpt(text).text);
    free(digits);
    return ok;
}

static bool parse_point(px_value *point, const px_domain *curve, char *text, bool hex,
                        px_error *error) {
    if (px_same_word(text, "generator")) {
        return px_curve_generator(point, curve, error);
    }
    point->infinity = px_names_point(text);
    if (point->infinity) {
        return true;
    }
    char *comma = strchr(text, ',');
    if (!comma) {
        return parse_octets(point, curve, text, error);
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
    return px_number_parse(point->x, px_trim(text), hex, error) &&
           px_number_parse(point->y, px_trim(comma + 1), hex, error) &&
           px_point_check(curve, point, error);
}

bool px_point_parse(px_value *point, const px_domain *curve, const char *text, bool hex,
                    px_error *error) {
    char *copy = strdup(text);
    const bool ok =
        copy ? parse_point(point, curve, px_trim(copy), hex, error) : px_no_memory(error);
    free(copy);
    return ok;
}
