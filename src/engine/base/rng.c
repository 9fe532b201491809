#include "base/rng.h"

/* SplitMix64 (Steele, Lea and Flood 2014). */
uint64_t px_rng_next(px_rng *rng) {
    rng->state += 0x9e3779b97f4a7c15U;
    uint64_t z = rng->state;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

px_rng px_rng_make(uint64_t seed, uint64_t stream) {
    px_rng rng = {seed};
    rng.state = px_rng_next(&rng) ^ stream;
    rng.state = px_rng_next(&rng);
    return rng;
}

static void draw_limbs(mpz_t r, px_rng *rng, size_t n) {
    mp_limb_t *limbs = mpz_limbs_write(r, (mp_size_t)n);
    for (size_t i = 0; i < n; i++) {
        limbs[i] = px_rng_next(rng);
    }
    mpz_limbs_finish(r, (mp_size_t)n);
}

void px_rng_exact_bits(mpz_t r, px_rng *rng, size_t bits) {
    draw_limbs(r, rng, px_limbs_for(bits));
    mpz_fdiv_r_2exp(r, r, bits);
    mpz_setbit(r, bits - 1);
}

void px_rng_below(mpz_t r, px_rng *rng, const mpz_t bound) {
    draw_limbs(r, rng, mpz_size(bound) + 1); /* the spare limb makes the bias negligible */
    mpz_mod(r, r, bound);
}
