#include "bench/factors.h"

bool px_factors_check(size_t bits, size_t count, px_error *error) {
    return (bits >= count * PX_MIN_PRIME_BITS && bits <= count * PX_MAX_FACTOR_BITS) ||
           px_bad_input(error, "--primes %zu needs --bits from %zu to %zu, not %zu", count,
                        count * PX_MIN_PRIME_BITS, count * PX_MAX_FACTOR_BITS, bits);
}

static bool is_new(const px_factors *factors, const mpz_t prime) {
    for (size_t i = 0; i < factors->count; i++) {
        if (mpz_cmp(factors->primes[i], prime) == 0) {
            return false;
        }
    }
    return true;
}

px_factors *px_factors_draw(size_t bits, size_t count, px_rng rng, px_error *error) {
    px_factors *factors = px_alloc(1, sizeof *factors);
    if (!factors) {
        (void)px_no_memory(error);
        return NULL;
    }
    /* The primes lie between the count-th roots of 2^(bits - 1) and 2^bits. */
    mpz_t low, high, span;
    mpz_inits(low, high, span, NULL);
    mpz_setbit(low, bits - 1);
    mpz_root(low, low, count);
    mpz_setbit(high, bits);
    mpz_root(high, high, count);
    mpz_sub(span, high, low);
    mpz_init_set_ui(factors->modulus, 1);
    for (; factors->count < count; factors->count++) {
        mpz_ptr prime = factors->primes[factors->count];
        mpz_init(prime);
        do {
            px_rng_below(prime, &rng, span);
            mpz_add(prime, prime, low);
            mpz_nextprime(prime, prime);
        } while (mpz_cmp(prime, high) > 0 || !is_new(factors, prime));
        factors->list[factors->count] = prime;
        mpz_mul(factors->modulus, factors->modulus, prime);
    }
    mpz_clears(low, high, span, NULL);
    factors->crt = px_crt_create(factors->list, count, factors->modulus, NULL, error);
    if (!factors->crt) {
        px_factors_free(factors);
        return NULL;
    }
    return factors;
}

void px_factors_free(px_factors *factors) {
    if (factors) {
        for (size_t i = 0; i < factors->count; i++) {
            mpz_clear(factors->primes[i]);
        }
        mpz_clear(factors->modulus);
        px_crt_destroy(factors->crt);
        px_free(factors);
    }
}
