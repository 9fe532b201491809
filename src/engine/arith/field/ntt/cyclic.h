/* Cyclic convolutions of limbs by number-theoretic transforms modulo three primes just below 2^48.
 * A coefficient of a convolution is below 2^14 * 2^128, so its three residues determine it.
 *
 * A convolution of `length` limbs is six independent parts: for each prime, the products modulo
 * x^(length/2) - 1 and x^(length/2) + 1. Part i takes length/2 words, from word i * length/2 of a
 * spectrum, and belongs to prime i/2. What the words mean is up to the instruction set. */
#ifndef PX_NTT_CYCLIC_H
#define PX_NTT_CYCLIC_H

#include "arith/field/field.h"

enum {
    PX_NTT_PRIMES = 3,
    PX_NTT_PARTS = 2 * PX_NTT_PRIMES,
    PX_NTT_PRIME_BITS = 48,
    PX_NTT_ROOT_ORDER = 1 << 16, /* divides each prime less one */
    PX_NTT_MIN_LENGTH = 128,
    PX_NTT_ALIGNMENT = 8 /* of ranges of coefficients */
};

typedef struct {
    mp_limb_t p;
    mp_limb_t root; /* of order PX_NTT_ROOT_ORDER */
    /* Each has half as many words as the longest convolution. */
    mp_limb_t *twiddles, *companions;
} px_ntt_prime;

/* The weights of Garner's algorithm for one length: digit i is the sum of weight[i][i] times
 * residue i and weight[i][j] times each digit j < i, modulo prime i. */
typedef struct {
    size_t length; /* a power of two */
    mp_limb_t weight[PX_NTT_PRIMES][PX_NTT_PRIMES];
} px_ntt_length;

/* The three limbs of each coefficient, in arrays of length + 2 limbs. */
typedef struct {
    mp_limb_t *limb[3];
} px_ntt_coefficients;

/* One instruction set's transforms. They keep no state, so threads may run them at once. */
typedef struct {
    unsigned product_shift; /* `convolve` divides by 2 to this power */
    void (*make_twiddles)(const px_ntt_prime *prime, size_t count);
    /* One part of the spectrum of x, whose limbs are padded with zeros to whole alignments. */
    void (*transform)(const px_ntt_prime *primes, size_t length, size_t part, mp_limb_t *spectrum,
                      const mp_limb_t *x, size_t limbs);
    /* Multiplies one part of the spectrum by that of `other`, which may be the same, and
     * transforms it back. */
    void (*convolve)(const px_ntt_prime *primes, size_t length, size_t part, mp_limb_t *spectrum,
                     const mp_limb_t *other);
    /* Finds the coefficients from + 1 .. to, once all parts are convolved. Number `length` stands
     * for number 0. */
    void (*join)(const px_ntt_prime *primes, const px_ntt_length *length,
                 const px_ntt_coefficients *r, const mp_limb_t *spectrum, size_t from, size_t to);
} px_ntt_ops;

static inline mp_limb_t px_ntt_mul(mp_limb_t a, mp_limb_t b, mp_limb_t p) {
    return (mp_limb_t)((__uint128_t)a * b % p);
}

mp_limb_t px_ntt_power(mp_limb_t base, mp_limb_t exponent, mp_limb_t p);

/* Takes 3 * longest words of `room`, which is aligned. */
void px_ntt_primes_init(px_ntt_prime *primes, const px_ntt_ops *ops, size_t longest,
                        mp_limb_t *room);
px_ntt_length px_ntt_length_for(const px_ntt_prime *primes, const px_ntt_ops *ops, size_t length);

/* Barrett's reduction on these transforms, for any modulus. The team may be NULL. */
px_field *px_ntt_field_create(const px_ntt_ops *ops, const mpz_t modulus, px_team *team);

#endif
