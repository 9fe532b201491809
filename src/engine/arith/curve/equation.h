/* A curve's field and equation on plain integers. r may be an operand. Polynomials must be
 * reduced. */
#ifndef PX_EQUATION_H
#define PX_EQUATION_H

#include "arith/curve/domain.h"

/* The number of elements of the field. */
void px_gf_size(mpz_t r, const px_domain *curve);

void px_gf_add(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b);
void px_gf_subtract(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b);
void px_gf_multiply(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b);
void px_gf_divide(mpz_t r, const px_domain *curve, const mpz_t a, const mpz_t b); /* b != 0 */

/* Whether the reduced (x, y) is on the curve. It allocates nothing. */
bool px_curve_holds(const px_domain *curve, const mpz_t x, const mpz_t y);
bool px_curve_is_singular(const px_domain *curve);

/* The bit that SEC 1 keeps of y in a compressed point. */
bool px_curve_y_bit(const px_domain *curve, const mpz_t x, const mpz_t y);
/* Whether y > p - y, which is what Zcash's form keeps. */
bool px_curve_y_is_upper(const px_domain *curve, const mpz_t y);

/* The y for which (x, y) is on the curve and has this bit; false if there is none. y is not x. */
bool px_curve_solve(mpz_t y, const px_domain *curve, const mpz_t x, bool bit);

#endif
