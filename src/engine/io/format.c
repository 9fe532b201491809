#include "io/format.h"

#include <string.h>

#include "io/curve/point.h"
#include "io/digits.h"

bool px_format_parse(px_format *format, const char *name, px_error *error) {
    static const char *const names[] = {"hex",        "decimal", "fixed", "sec1",
                                        "compressed", "evm",     NULL};
    const int found = px_find_word(name, names);
    *format = (px_format)PX_MAX(found, 0);
    return found >= 0 ||
           px_bad_input(error,
                        "'%s' is unknown; write hex, decimal, fixed, sec1, compressed or evm",
                        px_excerpt(name).text);
}

bool px_format_check(px_format format, const px_domain *domain, px_error *error) {
    return format != PX_EVM || domain->kind == PX_RESIDUES || px_pairing_curve_of(domain) ||
           px_bad_input(error,
                        "the format evm is for BN254 and BLS12-381, and not for the curve %s; "
                        "choose sec1, compressed or fixed",
                        px_curve_name(domain));
}

static char *write_number(char *out, const mpz_t x, px_format format, size_t digits) {
    return px_digits_write(format == PX_HEX ? stpcpy(out, "0x") : out, x,
                           format == PX_DECIMAL ? 10 : 16, format >= PX_FIXED ? digits : 1);
}

bool px_value_write(px_string *out, const px_value *value, const px_domain *domain,
                    px_format format, char end, px_error *error) {
    enum { MARKS = 80 }; /* the most that prefixes, padding, a comma and the end take */
    const size_t digits = 2 * px_ceil_div(px_domain_bits(domain), 8);
    const size_t room = 2 * px_digits_room(domain->modulus, digits) + MARKS;
    if (!px_make_room(&out->data, &out->capacity, out->length + room, 1, error)) {
        return false;
    }
    char *at = out->data + out->length;
    if (domain->kind == PX_RESIDUES) {
        at = write_number(at, value->x, format, digits);
    } else if (format >= PX_SEC1) {
        at = px_octets_write(at, value, domain, format);
    } else if (value->infinity) {
        at = stpcpy(at, "infinity");
    } else {
        at = write_number(at, value->x, format, digits);
        *at++ = ',';
        at = write_number(at, value->y, format, digits);
    }
    at[0] = end;
    at[1] = '\0';
    out->length = (size_t)(at - out->data) + (end != '\0');
    return true;
}
