/* Seeded inputs that are the same on every machine and GMP version. Not for secrets. */
#ifndef PX_RNG_H
#define PX_RNG_H

#include <stdint.h>

#include "base/limbs.h"

typedef struct {
    uint64_t state;
} px_rng;

/* One seed gives many unrelated streams. */
px_rng px_rng_make(uint64_t seed, uint64_t stream);
uint64_t px_rng_next(px_rng *rng);

/* A number of exactly `bits` bits, bits >= 1. */
void px_rng_exact_bits(mpz_t r, px_rng *rng, size_t bits);

/* A number in [0, bound), bound >= 1. r must not be bound. */
void px_rng_below(mpz_t r, px_rng *rng, const mpz_t bound);

#endif
