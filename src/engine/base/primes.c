#include "base/primes.h"

#include "base/rng.h"

/* GMP's test cannot be stopped. Up to this length it takes less than a tenth of a second. */
enum { MAX_BITS_AT_ONCE = 4096, GMP_ROUNDS = 25 };

static void multiply(mpz_t r, const mpz_t a, const mpz_t b, const mpz_t n) {
    mpz_mul(r, a, b);
    mpz_mod(r, r, n);
}

/* Miller-Rabin. With n - 1 = d 2^s and d odd: base^d = 1, or base^(d 2^r) = -1 for some r < s. */
static bool is_strong_probable_prime(const mpz_t n, const mpz_t base, px_cancel *cancel) {
    PX_INTEGERS(minus_one, x);
    mpz_sub_ui(minus_one, n, 1);
    mpz_set_ui(x, 1);
    const size_t s = mpz_scan1(minus_one, 0);
    bool passed = false;
    for (size_t i = px_bit_length(n) - 1; i > 0 && !passed && !px_cancel_poll(cancel); i--) {
        multiply(x, x, x, n);
        if (mpz_tstbit(minus_one, i)) {
            multiply(x, x, base, n);
        }
        passed = (i == s && mpz_cmp_ui(x, 1) == 0) || (i <= s && mpz_cmp(x, minus_one) == 0);
    }
    return passed;
}

/* The strong Lucas test with Selfridge's parameters (Baillie and Wagstaff, 1980): P = 1, and
 * D = 1 - 4Q is the first of 5, -7, 9, ... whose Jacobi symbol is -1. With n + 1 = d 2^s and d odd:
 * U(d) = 0, or V(d 2^r) = 0 for some r < s. n is no square. */
static bool is_strong_lucas_probable_prime(const mpz_t n, px_cancel *cancel) {
    long discriminant = 5;
    while (mpz_si_kronecker(discriminant, n) != -1) {
        discriminant = discriminant > 0 ? -discriminant - 2 : -discriminant + 2;
    }
    const long q = (1 - discriminant) / 4;
    /* u = U(k) and next = U(k + 1), for the leading bits k of n + 1. */
    PX_INTEGERS(index, u, next, v, t);
    mpz_add_ui(index, n, 1);
    mpz_set_ui(next, 1);
    const size_t s = mpz_scan1(index, 0);
    bool passed = false;
    for (size_t i = px_bit_length(index) - 1; i > 0 && !passed && !px_cancel_poll(cancel); i--) {
        /* U(2k) = U(k) V(k), and U(2k + 1) = U(k + 1)^2 - Q U(k)^2. */
        mpz_mul(t, u, u);
        mpz_mul_si(t, t, -q);
        mpz_addmul(t, next, next);
        mpz_mod(next, t, n);
        multiply(u, u, v, n);
        if (mpz_tstbit(index, i)) { /* U(k + 2) = U(k + 1) - Q U(k) */
            mpz_mul_si(u, u, -q);
            mpz_add(u, u, next);
            mpz_mod(u, u, n);
            mpz_swap(u, next);
        }
        mpz_mul_2exp(v, next, 1); /* V(k) = 2 U(k + 1) - U(k) */
        mpz_sub(v, v, u);
        passed = (i == s && mpz_sgn(u) == 0) || (i <= s && mpz_divisible_p(v, n));
    }
    return passed;
}

bool px_is_prime_in_steps(const mpz_t n, px_cancel *cancel) {
    px_rng rng = px_rng_make(0, 0);
    PX_INTEGERS(two, span, base);
    mpz_set_ui(two, 2);
    mpz_sub_ui(span, n, 3);
    px_rng_below(base, &rng, span);
    mpz_add_ui(base, base, 2);
    return !mpz_perfect_square_p(n) && is_strong_probable_prime(n, two, cancel) &&
           is_strong_lucas_probable_prime(n, cancel) && is_strong_probable_prime(n, base, cancel);
}

static bool has_small_factor(const mpz_t n) {
    PX_INTEGERS(common);
    mpz_primorial_ui(common, px_bit_length(n));
    mpz_gcd(common, common, n);
    return mpz_cmp_ui(common, 1) > 0;
}

bool px_is_prime(const mpz_t n, px_cancel *cancel) {
    if (px_bit_length(n) > MAX_BITS_AT_ONCE) {
        return !has_small_factor(n) && px_is_prime_in_steps(n, cancel);
    }
    return !px_cancel_poll(cancel) && mpz_probab_prime_p(n, GMP_ROUNDS);
}
