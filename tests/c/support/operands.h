/* Seeded operands that provoke carries, and a kernel's check against GMP. */
#ifndef TESTS_OPERANDS_H
#define TESTS_OPERANDS_H

#include "arith/field/field.h"
#include "base/rng.h"

enum { OPERAND_PATTERNS = 5 };

/* Pattern 0 is all ones; the others are random, or runs of extreme limbs, or sparse. */
void fill_limbs(mp_limb_t *r, size_t n, px_rng *rng, unsigned pattern);

/* The same patterns, as a number of exactly `bits` bits. */
void patterned_number(mpz_t r, size_t bits, px_rng *rng, unsigned pattern);

/* Such a kernel takes as long on one limb as on a hundred, so sweeps over short moduli leave it to
 * tests of its own. */
bool uses_transforms(const px_kernel *kernel);

/* Checks products, squares, aliased operands and chains of `times` steps on a, b < m. */
void check_field_on(px_field *field, const mpz_t m, const mpz_t a, const mpz_t b, size_t times);

/* Creates the field and runs check_field_on with extreme and patterned operands. */
void check_kernel_on(const px_kernel *kernel, const px_field_config *config, const mpz_t m,
                     px_rng *rng, size_t times);

#endif
