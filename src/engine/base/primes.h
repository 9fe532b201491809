/* Primality tests that can be stopped. `cancel` may be NULL. */
#ifndef PX_PRIMES_H
#define PX_PRIMES_H

#include "base/cancel.h"
#include "base/limbs.h"

/* Baillie-PSW and one more Miller-Rabin round, as in GMP 6.2. False once cancelled. */
bool px_is_prime(const mpz_t n, px_cancel *cancel);

/* The same test for an odd n > 3, always in steps that poll. px_is_prime leaves a short n to GMP.
 */
bool px_is_prime_in_steps(const mpz_t n, px_cancel *cancel);

#endif
