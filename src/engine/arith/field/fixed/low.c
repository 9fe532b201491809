#include "arith/field/fixed/low.h"

#include <stdbool.h>

/* Column by column, in a sum of three limbs. A square adds each cross product twice. */
PX_CHAIN void low_product(size_t n, bool square, mp_limb_t *r, const mp_limb_t *a,
                          const mp_limb_t *b) {
    __uint128_t sum = 0;
    PX_UNROLLED for (size_t k = 0; k < n; k++) {
        mp_limb_t top = 0;
        const size_t last = square ? k / 2 : k;
        PX_UNROLLED for (size_t i = 0; i <= last; i++) {
            const __uint128_t term = (__uint128_t)a[i] * b[k - i];
            top += __builtin_add_overflow(sum, term, &sum);
            if (square && 2 * i != k) {
                top += __builtin_add_overflow(sum, term, &sum);
            }
        }
        r[k] = (mp_limb_t)sum;
        sum = sum >> GMP_NUMB_BITS | (__uint128_t)top << GMP_NUMB_BITS;
    }
}

PX_CHAIN void run_chain(size_t n, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                        size_t times) {
    for (; times > 0; times--, a = r) {
        mp_limb_t product[PX_FIXED_MAX_LIMBS];
        if (b) {
            low_product(n, false, product, a, b);
        } else {
            low_product(n, true, product, a, a);
        }
        PX_UNROLLED for (size_t i = 0; i < n; i++) {
            r[i] = product[i];
        }
    }
}

#define DEFINE_LENGTH(n)                                                                           \
    static void chain_##n(mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b, size_t times) {    \
        run_chain(n, r, a, b, times);                                                              \
    }
#define NAME_OF_LENGTH(n) chain_##n,

PX_EACH_FIXED_LENGTH(DEFINE_LENGTH)

px_low_chain *const px_low_chains[] = {PX_EACH_FIXED_LENGTH(NAME_OF_LENGTH)};
