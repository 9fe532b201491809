/* Integers as people write them. */
#ifndef PX_NUMBER_H
#define PX_NUMBER_H

#include <gmp.h>
#include <stdint.h>

#include "base/error.h"
#include "base/limits.h"

/* Decimal or 0x hexadecimal, with an optional sign, on one line or wrapped as by bc. With `hex`,
 * the digits are a hexadecimal listing, and need no prefix. */
bool px_number_parse_within(mpz_t r, const char *text, bool hex, size_t most_bits, px_error *error);
/* px_number_parse_within, for at most PX_MAX_BITS bits. */
bool px_number_parse(mpz_t r, const char *text, bool hex, px_error *error);
/* px_number_parse without `hex`, from `least` to `most`. */
bool px_integer_parse(int64_t *r, const char *text, int64_t least, int64_t most, px_error *error);
/* Whether the text is written as a number, of whatever length. */
bool px_is_number(const char *text, bool hex);

const char *px_skip_hex_prefix(const char *text);
/* Hexadecimal digits, which white space, bc's backslashes or, in pairs, colons may break up. */
bool px_is_hex_listing(const char *text);
/* Leaves only a listing's digits, and returns their number. */
size_t px_join_digits(char *text);

/* "tuned", "auto" or "generic". */
bool px_formulas_parse(bool *generic, const char *text, px_error *error);

#endif
