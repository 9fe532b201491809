/* Numbers in base B = 2^52, one digit to a 64-bit word, and the scalar steps on them. */
#ifndef PX_FIELD_DIGITS_H
#define PX_FIELD_DIGITS_H

#include "arith/field/kernels.h"

enum {
    PX_DIGIT_BITS = 52,
    PX_V8_LANES = 8,
    PX_ALL_LANES = 0xFF,
    /* Of a modulus, for the kernels on digits. A product of n digits puts at most 2n terms in a
     * word. Barrett's reduction adds 2n. A fold adds two for each folded digit, of which there
     * are n + 2, and at most 8 more for each of 32 threads. With n <= 635 that is below 3,100, and
     * a word holds 4,096. */
    PX_IFMA_MAX_BITS = 32768
};

#define PX_DIGIT_MAX (((mp_limb_t)1 << PX_DIGIT_BITS) - 1)

/* Makes the compiler read digits from memory again, which takes no arithmetic unit. */
#define PX_FORGET_MEMORY() __asm__("" : : : "memory")

static inline size_t px_digits_for(size_t bits) {
    return px_ceil_div(bits, PX_DIGIT_BITS);
}

static inline size_t px_vectors_for(size_t digits) {
    return px_ceil_div(digits, PX_V8_LANES);
}

/* The least k with x < 2^k, for x >= 1. */
static inline size_t px_bits_in(size_t x) {
    return GMP_NUMB_BITS - (size_t)__builtin_clzl(x);
}

/* digits[0 .. count) = x[0 .. limbs) mod B^count. */
void px_digits_split(mp_limb_t *digits, size_t count, const mp_limb_t *x, size_t limbs);

/* Passes carries up until each word is below B. A carry out of the last word is dropped. */
void px_digits_propagate(mp_limb_t *words, size_t count);

/* The `encode` and `decode` of the kernels on digits. An element is some number congruent to its
 * value, in digits below B, padded with zeros to whole vectors. */
void px_ifma_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x);
void px_ifma_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a);

/* px_field_alloc for such elements. The scratch has room for four of them. */
static inline void *px_ifma_field_alloc(size_t size, const px_field_ops *ops, const mpz_t modulus,
                                        size_t digits, size_t own_words) {
    const size_t limbs = PX_V8_LANES * px_vectors_for(digits);
    return px_field_alloc(size, ops, modulus, limbs, own_words, 4 * limbs);
}

#endif
