/* The primality test that can be stopped, against GMP's. */
#include "base/primes.h"
#include "check.h"

/* The range holds strong pseudoprimes to base 2, from 2047 on, and strong Lucas ones, from 5459. */
static void it_agrees_with_gmp_on_short_numbers(void **state) {
    (void)state;
    mpz_t n;
    mpz_init(n);
    for (unsigned long i = 5; i < 200000; i += 2) {
        mpz_set_ui(n, i);
        assert_int_equal(px_is_prime_in_steps(n, NULL), mpz_probab_prime_p(n, 25) > 0);
    }
    mpz_set_str(n, "3317044064679887385961981", 10); /* passes for every prime base up to 41 */
    assert_false(px_is_prime_in_steps(n, NULL));
    mpz_set_ui(n, 1093UL * 1093); /* a square that passes for base 2 */
    assert_false(px_is_prime_in_steps(n, NULL));
    mpz_clear(n);
}

/* 2^p - 1 passes for base 2 whenever p is prime. */
static void it_knows_long_mersenne_numbers(void **state) {
    (void)state;
    mpz_t n;
    mpz_init(n);
    const unsigned long exponents[] = {4229, 4241, 4243, 4253, 4254};
    for (size_t i = 0; i < PX_COUNT(exponents); i++) {
        mpz_ui_pow_ui(n, 2, exponents[i]);
        mpz_sub_ui(n, n, 1);
        assert_int_equal(px_is_prime(n, NULL), exponents[i] == 4253);
        assert_false(px_is_prime(n, &(px_cancel){.cancelled = true}));
    }
    mpz_clear(n);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_gmp_on_short_numbers),
        cmocka_unit_test(it_knows_long_mersenne_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
