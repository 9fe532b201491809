/* The tuned building blocks, and Montgomery's multiplication on them: schoolbook strips, then
 * Karatsuba's method, then GMP's own products once its higher-order methods win. */
#include "arith/field/kernels.h"

#if defined(__x86_64__)
#include "arith/field/fixed/montgomery.h"
#include "arith/field/x86_64/strips.h"
#include "base/cpu.h"
#include "base/limits.h"

/* Crossovers, in limbs. */
enum { KARATSUBA_MUL = 32, KARATSUBA_SQR = 64, REDUCE_BY_PRODUCTS = 224, GMP_PRODUCTS = 768 };

/* r = a * b on n limbs each; a square if they are the same pointer. Needs 2n + 32 of scratch. */
static void karatsuba(mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b, size_t n,
                      mp_limb_t *scratch) {
    const bool square = a == b;
    if (square && n < KARATSUBA_SQR) {
        px_strips_sqr(r, a, n);
        return;
    }
    if (n < KARATSUBA_MUL) {
        px_strips_mul(r, a, n, b, n);
        return;
    }
    const size_t half = (n + 1) / 2;
    mp_limb_t *middle = scratch;
    const bool a_negative = px_subtract_halves(r, a, half, n);
    const bool b_negative = square ? a_negative : px_subtract_halves(r + half, b, half, n);
    karatsuba(middle, r, square ? r : r + half, half, scratch + 2 * half);
    karatsuba(r, a, b, half, scratch + 2 * half);
    karatsuba(r + 2 * half, a + half, b + half, n - half, scratch + 2 * half);

    mp_limb_t carry = a_negative == b_negative ? -mpn_sub_n(middle, r, middle, 2 * half)
                                               : mpn_add_n(middle, r, middle, 2 * half);
    carry += mpn_add(middle, middle, 2 * half, r + 2 * half, 2 * (n - half));
    carry += mpn_add_n(r + half, r + half, middle, 2 * half);
    mpn_add_1(r + 3 * half, r + 3 * half, 2 * n - 3 * half, carry);
}

/* an >= bn. The longer factor is cut into pieces as long as the shorter. */
static void mul_ordered(mp_limb_t *r, const mp_limb_t *a, size_t an, const mp_limb_t *b, size_t bn,
                        mp_limb_t *scratch) {
    if (bn < KARATSUBA_MUL) {
        px_strips_mul(r, a, an, b, bn);
        return;
    }
    if (bn >= GMP_PRODUCTS) {
        mpn_mul(r, a, an, b, bn);
        return;
    }
    karatsuba(r, a, b, bn, scratch);
    for (size_t done = bn; done < an; done += bn) {
        const size_t piece = PX_MIN(bn, an - done);
        if (piece == bn) {
            karatsuba(scratch, a + done, b, bn, scratch + 2 * bn);
        } else {
            px_strips_mul(scratch, b, bn, a + done, piece);
        }
        mpn_add(r + done, scratch, bn + piece, r + done, bn);
    }
}

static void adx_mul(mp_limb_t *r, const mp_limb_t *a, size_t an, const mp_limb_t *b, size_t bn,
                    mp_limb_t *scratch) {
    if (an >= bn) {
        mul_ordered(r, a, an, b, bn, scratch);
    } else {
        mul_ordered(r, b, bn, a, an, scratch);
    }
}

static void adx_sqr(mp_limb_t *r, const mp_limb_t *a, size_t n, mp_limb_t *scratch) {
    if (n >= GMP_PRODUCTS) {
        mpn_sqr(r, a, n);
    } else {
        karatsuba(r, a, a, n, scratch);
    }
}

static mp_limb_t adx_reduce(mp_limb_t *x, const mp_limb_t *m, size_t n, const mp_limb_t *inverse,
                            size_t t, mp_limb_t *scratch) {
    return t >= REDUCE_BY_PRODUCTS ? px_short_reduce(&px_adx_blocks, x, m, n, inverse, t, scratch)
                                   : px_strips_reduce(x, m, n, inverse[0], t);
}

const px_blocks px_adx_blocks = {
    adx_mul, adx_sqr, px_strips_add_row, adx_reduce, REDUCE_BY_PRODUCTS, .row_limbs = 10};

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    (void)config;
    return px_montgomery_create(px_fixed_adx_ops, &px_adx_blocks, modulus);
}

const px_kernel px_montgomery_adx_kernel = {
    .name = "montgomery-adx",
    .summary = "Montgomery's reduction in register strips with two carry chains (x86-64 BMI2, ADX)",
    .kinds = PX_RESIDUES | PX_PRIME_CURVE,
    .features = PX_CPU_ADX,
    .auto_min_bits = 1,
    .auto_max_bits = 65536,
    .superseded_by = {PX_CPU_FMA, 32768},
    .odd_only = true,
    .create = create,
};
#endif
