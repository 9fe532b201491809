#include "io/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/digits.h"
#include "io/text.h"

static bool only(const char *text, const char *allowed) {
    return text[strspn(text, allowed)] == '\0';
}

static const char *skip_space(const char *text) {
    while (px_is_space(*text)) {
        text++;
    }
    return text;
}

const char *px_skip_hex_prefix(const char *text) {
    return text + (text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 2 : 0);
}

/* bc ends each line of a long number with a backslash. */
static bool is_wrapped_by_bc(const char *text, const char *digits) {
    for (size_t run; (run = strspn(text, digits)); text = skip_space(text + run + 1)) {
        if (text[run] != '\\' || !px_is_space(text[run + 1])) {
            return only(text + run, PX_WHITE_SPACE);
        }
    }
    return false;
}

bool px_is_hex_listing(const char *text) {
    if (!strpbrk(text, PX_HEX_DIGITS) || !only(text, PX_HEX_DIGITS PX_WHITE_SPACE ":")) {
        return is_wrapped_by_bc(text, PX_HEX_DIGITS);
    }
    if (!strchr(text, ':')) {
        return true;
    }
    while (*text) {
        if (strspn(text, PX_HEX_DIGITS) != 2) {
            return false;
        }
        text = skip_space(text + 2);
        text = skip_space(text + (*text == ':'));
    }
    return true;
}

size_t px_join_digits(char *text) {
    size_t length = 0;
    for (const char *at = text; *at; at++) {
        text[length] = *at;
        length += *at != ':' && *at != '\\' && !px_is_space(*at);
    }
    text[length] = '\0';
    return length;
}

/* The parts of a text that may be a number. */
typedef struct {
    bool negative;
    const char *body;   /* after the sign */
    const char *digits; /* after any 0x */
    size_t length;      /* of those */
    int base;
    bool valid, unbroken;
} numeral;

static numeral read_numeral(const char *text, bool hex) {
    text = skip_space(text);
    numeral n = {.negative = *text == '-', .body = text + (*text == '-' || *text == '+')};
    n.digits = px_skip_hex_prefix(n.body);
    n.base = hex || n.digits != n.body ? 16 : 10;
    n.length = strlen(n.digits);
    n.unbroken = px_are_digits(n.digits, n.length, n.base);
    n.valid = n.unbroken ||
              (hex ? px_is_hex_listing(n.digits)
                   : is_wrapped_by_bc(n.digits, n.base == 16 ? PX_HEX_DIGITS : PX_DECIMAL_DIGITS));
    return n;
}

bool px_is_number(const char *text, bool hex) {
    return read_numeral(text, hex).valid;
}

static bool is_scientific(const char *text) {
    const size_t mantissa = strspn(text, PX_DECIMAL_DIGITS ".,");
    if (mantissa == 0 || (text[mantissa] != 'e' && text[mantissa] != 'E')) {
        return false;
    }
    const char *power = text + mantissa + 1;
    power += *power == '+' || *power == '-';
    return *power && only(power, PX_DECIMAL_DIGITS);
}

/* Why a text is not a number, and the remedy. */
static const char *diagnose(const numeral *n, bool hex) {
    const bool listing = only(n->digits, PX_HEX_DIGITS PX_WHITE_SPACE ":\\");
    if (is_scientific(n->body)) {
        return "is in scientific notation, as when a spreadsheet rounded it and lost digits; "
               "format the column as text and enter every digit again";
    }
    if (*n->body == '#') {
        return "is what a spreadsheet shows for a failed formula or a narrow column; put the "
               "number there, or write a space after the # of a comment";
    }
    if (listing && !hex && strpbrk(n->digits, "abcdefABCDEF") && n->base == 10) {
        return "is not a decimal number; if it is hexadecimal, write 0x before its digits or pass "
               "--hex";
    }
    if (listing && hex && strchr(n->digits, ':')) {
        return "has colons that do not separate pairs of digits; paste it again";
    }
    const char *backslash = strrchr(n->digits, '\\');
    if (listing && backslash && only(backslash + 1, PX_WHITE_SPACE)) {
        return "ends in a backslash, so it may have been cut short; add the rest of the number, or "
               "remove the backslash";
    }
    if (listing && strpbrk(n->digits, "\n\r\\")) {
        return "has a line break, so it may be several numbers; join its lines, or end each but "
               "the last with a backslash, as bc does";
    }
    if (strpbrk(n->digits, PX_HEX_DIGITS) &&
        (listing || only(n->digits, PX_DECIMAL_DIGITS ".,'_ "))) {
        return "is not a plain whole number; write it without a decimal point or separators";
    }
    return hex ? "is not a number; with --hex, write hexadecimal digits"
               : "is not a number; write decimal digits, or 0x and hexadecimal digits";
}

/* The digits are counted first, since converting decimal takes more than linear time. */
static bool convert(mpz_t r, const char *digits, size_t length, int base, size_t most_bits,
                    px_error *error) {
    for (; length > 1 && *digits == '0'; length--) {
        digits++;
    }
    const double bits_per_digit = base == 16 ? 4 : 3.321928094887362;
    const bool could_fit = ((double)length - 1) * bits_per_digit < (double)most_bits;
    if (could_fit) {
        px_digits_read(r, digits, length, base);
    }
    return (could_fit && px_bit_length(r) <= most_bits) ||
           px_bad_input(error,
                        "a number of %zu digits is past the limit of %zu bits; use a shorter one",
                        length, most_bits);
}

bool px_number_parse_within(mpz_t r, const char *text, bool hex, size_t most_bits,
                            px_error *error) {
    if (!*skip_space(text)) {
        return px_bad_input(error, "the value is empty; write a number");
    }
    const numeral n = read_numeral(text, hex);
    if (!n.valid) {
        return px_bad_input(error, "'%s' %s", px_excerpt(skip_space(text)).text, diagnose(&n, hex));
    }
    /* An exponent may take hundreds of megabytes, so only one that is broken up is copied. */
    char *joined = NULL;
    if (!n.unbroken && !(joined = strdup(n.digits))) {
        return px_no_memory(error);
    }
    const bool ok = convert(r, joined ? joined : n.digits,
                            joined ? px_join_digits(joined) : n.length, n.base, most_bits, error);
    free(joined);
    if (ok && n.negative) {
        mpz_neg(r, r);
    }
    return ok;
}

bool px_number_parse(mpz_t r, const char *text, bool hex, px_error *error) {
    return px_number_parse_within(r, text, hex, PX_MAX_BITS, error);
}

bool px_integer_parse(int64_t *r, const char *text, int64_t least, int64_t most, px_error *error) {
    PX_INTEGERS(number);
    const bool ok = px_number_parse(number, text, false, error) && mpz_cmp_si(number, least) >= 0 &&
                    mpz_cmp_si(number, most) <= 0;
    if (ok) {
        *r = mpz_get_si(number);
    }
    return ok ||
           px_bad_input(error,
                        "'%s' does not fit here; give a whole number from %" PRId64 " to %" PRId64,
                        px_excerpt(text).text, least, most);
}

bool px_formulas_parse(bool *generic, const char *text, px_error *error) {
    *generic = px_same_word(text, "generic");
    return *generic || px_same_word(text, "tuned") || px_same_word(text, "auto") ||
           px_bad_input(error, "unknown formulas '%s'; write tuned or generic",
                        px_excerpt(text).text);
}
