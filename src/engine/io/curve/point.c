#include "io/curve/point.h"

#include <stdlib.h>
#include <string.h>

#include "io/curve/curves.h"
#include "io/curve/octets.h"
#include "io/digits.h"
#include "io/number.h"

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
        return px_bad_input(error, "'%s' looks like a key in PEM or base64; " PX_KEY_REMEDY,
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
               ? px_octets_read(point, rule, curve, listing, length / 2, error)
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
        return px_octets_read(point, rule, curve, digits, length / 2, error);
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
