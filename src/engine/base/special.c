#include "base/special.h"

#include <stdlib.h>

px_special_form px_special_form_of(const mpz_t modulus) {
    enum { FEWEST_LIMBS = 17, CONSTANT_BITS = 24 };
    const px_special_form none = {0};
    const long c = mpz_size(modulus) >= FEWEST_LIMBS ? (long)mpz_getlimbn(modulus, 0) : 0;
    if (c % 2 == 0 || c > 1 << CONSTANT_BITS || c < -(1 << CONSTANT_BITS)) {
        return none;
    }
    const size_t n = (c > 0 ? mpz_scan1 : mpz_scan0)(modulus, GMP_NUMB_BITS);
    const mp_limb_t k = px_word_at(mpz_limbs_read(modulus), mpz_size(modulus), n) + (c < 0);
    return px_bit_length(modulus) <= n + CONSTANT_BITS && mpn_gcd_1(&k, 1, (mp_limb_t)labs(c)) == 1
               ? (px_special_form){k, n, c}
               : none;
}
