/* A case whose modulus is a product of known primes. */
#ifndef PX_FACTORS_H
#define PX_FACTORS_H

#include "base/rng.h"
#include "workload/crt.h"

enum { PX_MIN_PRIME_BITS = 24 /* so that there are enough of them */ };

typedef struct {
    mpz_t modulus;
    mpz_t primes[PX_MAX_PRIMES];
    mpz_srcptr list[PX_MAX_PRIMES]; /* points to those */
    size_t count;
    px_crt *crt;
} px_factors;

/* Refuses a length that this many primes cannot make. */
bool px_factors_check(size_t bits, size_t count, px_error *error);

/* Seeded distinct primes of one length, whose product has exactly `bits` bits. */
px_factors *px_factors_draw(size_t bits, size_t count, px_rng rng, px_error *error);
void px_factors_free(px_factors *factors); /* takes NULL too */

#endif
