#include "input/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "curve/curve.h"
#include "input/text.h"

#define DECIMAL "0123456789"
#define HEXADECIMAL DECIMAL "abcdefABCDEF"
#define SPACE " \t\n\v\f\r"

static bool only(const char *text, const char *allowed) {
    return text[strspn(text, allowed)] == '\0';
}

static bool has_prefix(const char *text) {
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

static bool is_scientific(const char *text) {
    const size_t mantissa = strspn(text, DECIMAL ".,");
    if (mantissa == 0 || (text[mantissa] != 'e' && text[mantissa] != 'E')) {
        return false;
    }
    const char *power = text + mantissa + 1;
    power += *power == '+' || *power == '-';
    return *power && only(power, DECIMAL);
}

/* Why the unsigned part of a text is not a number, and the remedy. */
static const char *diagnose(const char *digits, bool hex) {
    if (is_scientific(digits)) {
        return "is in scientific notation, as when a spreadsheet rounded it and lost digits; "
               "format the column as text and enter every digit again";
    }
    if (strpbrk(digits, DECIMAL) && only(digits, hex ? DECIMAL ".,'_" : DECIMAL ".,'_ ")) {
        return "is not a plain whole number; write it without a decimal point or separators";
    }
    if (*digits && only(digits, HEXADECIMAL SPACE ":")) {
        return hex ? "has colons that do not separate pairs of digits; paste it again"
                   : "is not a decimal number; if it is hexadecimal, write 0x before its digits "
                     "or pass --hex";
    }
    return hex ? "is not a number; with --hex, write hexadecimal digits"
               : "is not a number; write decimal digits, or 0x and hexadecimal digits";
}

static bool is_broken_hex(const char *text) {
    if (!strpbrk(text, HEXADECIMAL) || !only(text, HEXADECIMAL SPACE ":")) {
        return false;
    }
    if (!strchr(text, ':')) {
        return true;
    }
    while (*text) {
        if (strspn(text, HEXADECIMAL) != 2) {
            return false;
        }
        text += 2 + strspn(text + 2, SPACE);
        text += *text == ':';
        text += strspn(text, SPACE);
    }
    return true;
}

static void remove_breaks(char *text) {
    char *kept = text;
    for (; *text; text++) {
        if (*text != ':' && !px_is_space(*text)) {
            *kept++ = *text;
        }
    }
    *kept = '\0';
}

/* The length is judged first, since converting decimal takes more than linear time. */
static bool convert(mpz_t r, const char *digits, int base, px_error *error) {
    const size_t length = strlen(digits + strspn(digits, "0"));
    if (length > PX_MAX_BITS / 3 || mpz_set_str(r, digits, base) != 0 ||
        px_bit_length(r) > PX_MAX_BITS) {
        return px_bad_input(error,
                            "a number of %zu digits is past the limit of %d bits; use a "
                            "shorter one",
                            length, PX_MAX_BITS);
    }
    return true;
}

static bool parse_in_place(mpz_t r, char *text, bool hex, px_error *error) {
    if (!*text) {
        return px_bad_input(error, "the value is empty; write a number");
    }
    char *body = text + (*text == '-' || *text == '+');
    const bool prefixed = has_prefix(body);
    char *digits = body + (prefixed ? 2 : 0);
    if (hex && is_broken_hex(digits)) {
        remove_breaks(digits);
    } else if (hex || !*digits || !only(digits, prefixed ? HEXADECIMAL : DECIMAL)) {
        return px_bad_input(error, "'%s' %s", px_excerpt(text).text, diagnose(body, hex));
    }
    if (!convert(r, digits, hex || prefixed ? 16 : 10, error)) {
        return false;
    }
    if (*text == '-') {
        mpz_neg(r, r);
    }
    return true;
}

bool px_number_parse(mpz_t r, const char *text, bool hex, px_error *error) {
    char *copy = strdup(text);
    const bool ok = copy ? parse_in_place(r, px_trim(copy), hex, error) : px_no_memory(error);
    free(copy);
    return ok;
}

bool px_integer_parse(int64_t *r, const char *text, int64_t least, int64_t most, px_error *error) {
    mpz_t number;
    mpz_init(number);
    const bool ok = px_number_parse(number, text, false, error) && mpz_cmp_si(number, least) >= 0 &&
                    mpz_cmp_si(number, most) <= 0;
    if (ok) {
        *r = mpz_get_si(number);
    }
    mpz_clear(number);
    return ok ||
           px_bad_input(error,
                        "'%s' does not fit here; give a whole number from %" PRId64 " to %" PRId64,
                        px_excerpt(text).text, least, most);
}

bool px_names_infinity(const char *text) {
    return px_same_word(text, "infinity") || px_same_word(text, "inf");
}

static bool parse_octets(px_value *point, const px_domain *curve, char *text, px_error *error) {
    char *digits = text + (has_prefix(text) ? 2 : 0);
    const bool hexadecimal = is_broken_hex(digits);
    if (hexadecimal) {
        remove_breaks(digits);
    }
    const size_t length = strlen(digits);
    if (!hexadecimal || length % 2) {
        return px_bad_input(error,
                            "'%s' is not a point; write X,Y, SEC 1 octets as pairs of "
                            "hexadecimal digits, or infinity",
                            px_excerpt(text).text);
    }
    unsigned char *octets = (unsigned char *)digits;
    for (size_t i = 0; i < length / 2; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        octets[i] = (unsigned char)strtoul(pair, NULL, 16);
    }
    return px_point_decode(point, curve, octets, length / 2, error);
}

static bool parse_point(px_value *point, const px_domain *curve, char *text, bool hex,
                        px_error *error) {
    point->infinity = px_names_infinity(text);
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
    return px_number_parse(point->x, text, hex, error) &&
           px_number_parse(point->y, comma + 1, hex, error) && px_point_check(curve, point, error);
}

bool px_point_parse(px_value *point, const px_domain *curve, const char *text, bool hex,
                    px_error *error) {
    char *copy = strdup(text);
    const bool ok =
        copy ? parse_point(point, curve, px_trim(copy), hex, error) : px_no_memory(error);
    free(copy);
    return ok;
}

bool px_formulas_parse(bool *generic, const char *text, px_error *error) {
    *generic = px_same_word(text, "generic");
    return *generic || px_same_word(text, "tuned") || px_same_word(text, "auto") ||
           px_bad_input(error, "unknown formulas '%s'; write tuned or generic",
                        px_excerpt(text).text);
}
