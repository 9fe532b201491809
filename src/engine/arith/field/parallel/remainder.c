#include "arith/field/parallel/remainder.h"

__extension__ typedef unsigned __int128 wide;

/* x modulo m, which is the normalised modulus over 2^shift; the quotient must be below 2^64. The
 * estimate from the leading limbs is never too large, and is rarely too small. */
static void bring_below(const px_divisor *divisor, mp_limb_t *x, const mp_limb_t *m,
                        unsigned shift) {
    const long n = divisor->limbs;
    wide leading = ((wide)x[n] << GMP_NUMB_BITS | x[n - 1]) << shift;
    if (shift > 0 && n > 1) {
        leading |= x[n - 2] >> (GMP_NUMB_BITS - shift);
    }
    const mp_limb_t quotient = (mp_limb_t)(leading / ((wide)divisor->normalised[n - 1] + 1));
    if (quotient > 1) {
        x[n] -= mpn_submul_1(x, m, n, quotient);
    }
    while (x[n] != 0 || mpn_cmp(x, m, n) >= 0) {
        x[n] -= mpn_sub_n(x, x, m, n);
    }
}

void px_remainder(const px_divisor *divisor, mp_limb_t *x) {
    if (divisor->shift > GMP_NUMB_BITS / 2) {
        bring_below(divisor, x, divisor->normalised, 0);
    }
    bring_below(divisor, x, divisor->modulus, divisor->shift);
}
