/* Integers and points as people write them. */
#ifndef PX_NUMBER_H
#define PX_NUMBER_H

#include <stdint.h>

#include "curve/domain.h"

/* Decimal or 0x hexadecimal, with an optional sign, of at most PX_MAX_BITS bits. With `hex`,
 * unprefixed digits are hexadecimal too, and may be broken by white space or, in pairs, colons. */
bool px_number_parse(mpz_t r, const char *text, bool hex, px_error *error);

/* The same without `hex`, from `least` to `most`. */
bool px_integer_parse(int64_t *r, const char *text, int64_t least, int64_t most, px_error *error);

/* "X,Y", SEC 1 octets in hexadecimal, or "infinity". The point is checked against the curve. */
bool px_point_parse(px_value *point, const px_domain *curve, const char *text, bool hex,
                    px_error *error);

bool px_names_infinity(const char *text);

/* "tuned", "auto" or "generic". */
bool px_formulas_parse(bool *generic, const char *text, px_error *error);

#endif
