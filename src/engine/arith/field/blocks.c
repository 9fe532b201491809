/* The portable building blocks. */
#include "arith/field/blocks.h"

#include "arith/field/kernels.h"
#include "base/cpu.h"

/* From here up two short products are cheaper than t rows; sooner if the modulus is longer. */
enum { REDUCE_BY_PRODUCTS_LIMBS = 72, REDUCE_PARTLY_BY_PRODUCTS_LIMBS = 56 };

static void mul(mp_limb_t *r, const mp_limb_t *a, size_t an, const mp_limb_t *b, size_t bn,
                mp_limb_t *scratch) {
    (void)scratch;
    if (an >= bn) {
        mpn_mul(r, a, an, b, bn);
    } else {
        mpn_mul(r, b, bn, a, an);
    }
}

static void sqr(mp_limb_t *r, const mp_limb_t *a, size_t n, mp_limb_t *scratch) {
    (void)scratch;
    mpn_sqr(r, a, n);
}

static mp_limb_t reduce(mp_limb_t *x, const mp_limb_t *m, size_t n, const mp_limb_t *inverse,
                        size_t t, mp_limb_t *scratch) {
    if (t >= (t < n ? REDUCE_PARTLY_BY_PRODUCTS_LIMBS : REDUCE_BY_PRODUCTS_LIMBS)) {
        return px_short_reduce(&px_portable_blocks, x, m, n, inverse, t, scratch);
    }
    /* Each row's carry waits in the limb that the row has cleared. */
    for (size_t i = 0; i < t; i++) {
        x[i] = mpn_addmul_1(x + i, m, n, x[i] * inverse[0]);
    }
    return mpn_add_n(x + n, x + n, x, t);
}

const px_blocks px_portable_blocks = {
    mul, sqr, mpn_addmul_1, reduce, REDUCE_PARTLY_BY_PRODUCTS_LIMBS, .row_limbs = 20};

const px_blocks *px_best_blocks(void) {
#if defined(__x86_64__)
    if (px_cpu_features() & PX_CPU_ADX) {
        return &px_adx_blocks;
    }
#endif
    return &px_portable_blocks;
}

void px_negated_inverse(mp_limb_t *inverse, size_t t, const mpz_t m) {
    inverse[0] = -px_limb_inverse(mpz_getlimbn(m, 0));
    if (t == 1) {
        return;
    }
    PX_INTEGERS(room);
    mp_limb_t *low = mpz_limbs_write(room, 5 * t);
    mp_limb_t *product = low + t;
    mp_limb_t *correction = product + 2 * t;
    mpn_zero(low, t);
    mpn_copyi(low, mpz_limbs_read(m), PX_MIN(mpz_size(m), t));
    for (int halvings = GMP_NUMB_BITS - 1 - __builtin_clzl(t - 1); halvings >= 0; halvings--) {
        const size_t known = ((t - 1) >> (halvings + 1)) + 1;
        const size_t gained = ((t - 1) >> halvings) + 1 - known;
        mpn_mul(product, low, known + gained, inverse, known);
        mpn_add_1(product + known, product + known, gained, 1);
        mpn_mul_n(correction, product + known, inverse, gained);
        mpn_copyi(inverse + known, correction, gained);
    }
}
