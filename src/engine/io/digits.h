/* Between integers and unbroken runs of digits, in base 10 or 16. */
#ifndef PX_DIGITS_H
#define PX_DIGITS_H

#include "base/limbs.h"

/* Whether the text has digits, and nothing else. */
bool px_are_digits(const char *text, size_t length, int base);

/* r = the number of these digits, which are known to be such. Decimal digits end their string. */
void px_digits_read(mpz_t r, const char *digits, size_t length, int base);

/* Writes x >= 0 in lower case, with zeros before it up to `least` digits, and returns the end.
 * `out` has px_digits_room bytes. Only hexadecimal takes a `least` above 1. */
char *px_digits_write(char *out, const mpz_t x, int base, size_t least);

static inline size_t px_digits_room(const mpz_t x, size_t least) {
    return PX_MAX(20 * mpz_size(x), least) + 2;
}

#endif
