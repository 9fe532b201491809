#include "arith/curve/polynomial.h"

#include <string.h>

#include "arith/curve/curve.h"
#include "base/limits.h"

enum { MAX_LIMBS = PX_MAX_CURVE_BITS / GMP_NUMB_BITS + 2 };

/* r[0..n] += a[0..n) * word, four bits of a at a time. */
static void add_product(mp_limb_t *r, const mp_limb_t *a, size_t n, mp_limb_t word) {
    __uint128_t multiples[16] = {0};
    for (int i = 1; i < 16; i++) {
        multiples[i] = i % 2 ? multiples[i - 1] ^ word : multiples[i / 2] << 1;
    }
    for (size_t i = 0; i < n; i++) {
        __uint128_t product = 0;
        for (int shift = a[i] ? 60 : -1; shift >= 0; shift -= 4) {
            product = (product << 4) ^ multiples[(a[i] >> shift) & 15];
        }
        r[i] ^= (mp_limb_t)product;
        r[i + 1] ^= (mp_limb_t)(product >> 64);
    }
}

/* The same, a term of a at a time, which is quicker for a trinomial or a pentanomial. */
static void add_sparse_product(mp_limb_t *r, const mp_limb_t *a, size_t n, mp_limb_t word) {
    for (size_t i = 0; i < n; i++) {
        for (mp_limb_t terms = a[i]; terms; terms &= terms - 1) {
            const __uint128_t shifted = (__uint128_t)word << __builtin_ctzll(terms);
            r[i] ^= (mp_limb_t)shifted;
            r[i + 1] ^= (mp_limb_t)(shifted >> 64);
        }
    }
}

/* Long division, a word of the quotient at a time. x has room for n + 1 limbs. */
static void reduce_limbs(mp_limb_t *x, size_t n, const mpz_t f) {
    const mp_limb_t *divisor = mpz_limbs_read(f);
    const size_t degree = px_bit_length(f) - 1;
    const mp_limb_t head =
        degree >= 63 ? px_word_at(divisor, mpz_size(f), degree - 63) : divisor[0] << (63 - degree);
    const bool sparse = mpz_popcount(f) <= 5;
    for (size_t i = n > degree / 64 ? n - degree / 64 : 0; i-- > 0;) {
        mp_limb_t top = px_word_at(x, n, 64 * i + degree);
        mp_limb_t quotient = head << 1 ? 0 : top;
        while (head << 1 && top) {
            const int zeros = __builtin_clzll(top);
            quotient |= (mp_limb_t)1 << (63 - zeros);
            top ^= head >> zeros;
        }
        (sparse ? add_sparse_product : add_product)(x + i, divisor, mpz_size(f), quotient);
    }
}

void px_polynomial_reduce(mpz_t r, const mpz_t a, const mpz_t f) {
    const size_t n = mpz_size(a);
    mpz_set(r, a);
    mp_limb_t *x = mpz_limbs_modify(r, (mp_size_t)n + 1);
    x[n] = 0;
    reduce_limbs(x, n, f);
    mpz_limbs_finish(r, (mp_size_t)n);
}

/* Bit i of the low half moves to bit 2i. */
static mp_limb_t spread(mp_limb_t half) {
    mp_limb_t r = (half & 0xffff) | (half & 0xffff0000) << 16;
    r = (r | r << 8) & 0x00ff00ff00ff00ff;
    r = (r | r << 4) & 0x0f0f0f0f0f0f0f0f;
    r = (r | r << 2) & 0x3333333333333333;
    return (r | r << 1) & 0x5555555555555555;
}

void px_polynomial_multiply(mpz_t r, const mpz_t a, const mpz_t b, const mpz_t f) {
    mp_limb_t product[2 * MAX_LIMBS];
    const size_t n = mpz_size(a) + mpz_size(b);
    memset(product, 0, (n + 1) * sizeof *product);
    for (size_t i = 0; i < mpz_size(b); i++) {
        const mp_limb_t word = mpz_getlimbn(b, (mp_size_t)i);
        if (a == b) {
            product[2 * i] = spread(word);
            product[2 * i + 1] = spread(word >> 32);
        } else {
            add_product(product + i, mpz_limbs_read(a), mpz_size(a), word);
        }
    }
    reduce_limbs(product, n, f);
    px_limbs_to_mpz(r, product, PX_MIN(n, mpz_size(f)));
}

/* Euclid's algorithm. A row holds a remainder above its lowest `width` bits, and in them the factor
 * for which factor * a = remainder mod f, so one shift and one addition serve both. */
bool px_polynomial_invert(mpz_t r, const mpz_t a, const mpz_t f) {
    const size_t width = px_bit_length(f);
    PX_INTEGERS(row, other, shifted);
    mpz_mul_2exp(row, a, width);
    mpz_setbit(row, 0);
    mpz_mul_2exp(other, f, width);
    while (px_bit_length(row) > width + 1) {
        if (px_bit_length(row) < px_bit_length(other)) {
            mpz_swap(row, other);
        }
        mpz_mul_2exp(shifted, other, px_bit_length(row) - px_bit_length(other));
        mpz_xor(row, row, shifted);
    }
    const bool coprime = mpz_tstbit(row, width);
    mpz_fdiv_r_2exp(r, row, width);
    return coprime;
}

/* Rabin (1980): f of degree m is irreducible when it divides t^(2^m) - t and is coprime to
 * t^(2^d) - t for every proper divisor d of m. */
bool px_polynomial_is_irreducible(const mpz_t f) {
    const size_t degree = px_bit_length(f) - 1;
    PX_INTEGERS(t, power, difference);
    mpz_set_ui(t, 2);
    px_polynomial_reduce(t, t, f);
    mpz_set(power, t);
    bool irreducible = true;
    for (size_t d = 1; irreducible && d <= degree; d++) {
        px_polynomial_multiply(power, power, power, f);
        if (px_cancel_poll(px_curve_cancel)) {
            irreducible = false;
        } else if (degree % d == 0) {
            mpz_xor(difference, power, t);
            irreducible = d < degree ? px_polynomial_invert(difference, difference, f)
                                     : mpz_sgn(difference) == 0;
        }
    }
    return irreducible;
}
