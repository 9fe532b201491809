/* The smallest contender: left-to-right square-and-multiply on GMP's integers.
 *
 *   cc -shared -fPIC contender.c -lgmp -o mine.so
 *   parexp-mpi bench modexp --bits 2048 --contender mine.so --out results/mine
 */
#include <gmp.h>

void parexp_contender_powmod(mpz_ptr result, mpz_srcptr base, mpz_srcptr exponent,
                             mpz_srcptr modulus) {
    mpz_set_ui(result, 1);
    for (size_t bit = mpz_sizeinbase(exponent, 2); bit-- > 0;) {
        mpz_mul(result, result, result);
        mpz_mod(result, result, modulus);
        if (mpz_tstbit(exponent, bit)) {
            mpz_mul(result, result, base);
            mpz_mod(result, result, modulus);
        }
    }
}
