/* Polynomials over GF(2) as non-negative integers: bit i is the coefficient of t^i. The modulus f
 * has a degree from 1 to PX_MAX_CURVE_BITS. r may be any operand but f. */
#ifndef PX_POLYNOMIAL_H
#define PX_POLYNOMIAL_H

#include <stdbool.h>

#include "base/limbs.h"

/* r = a mod f, for any a >= 0. */
void px_polynomial_reduce(mpz_t r, const mpz_t a, const mpz_t f);

/* r = a * b mod f, for reduced a and b. */
void px_polynomial_multiply(mpz_t r, const mpz_t a, const mpz_t b, const mpz_t f);

/* r = 1 / a mod f, for a reduced a. False, with any r, if a and f share a factor. */
bool px_polynomial_invert(mpz_t r, const mpz_t a, const mpz_t f);

bool px_polynomial_is_irreducible(const mpz_t f);

#endif
