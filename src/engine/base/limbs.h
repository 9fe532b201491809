/* Fixed-length limb vectors: allocation, and conversion to and from GMP's integers. */
#ifndef PX_LIMBS_H
#define PX_LIMBS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h> /* before gmp.h, which then declares its stream functions */

#include <gmp.h>

#include "base/owner.h"

_Static_assert(GMP_NUMB_BITS == 64, "parexp needs a GMP with 64-bit limbs");

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "parexp uses NaN and infinity; put -fno-finite-math-only after the other compiler flags"
#endif

#define PX_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PX_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The indexes from <= i < to. */
typedef struct {
    size_t from, to;
} px_range;

/* One of so many parts, as equal as can be. */
static inline px_range px_part_of(px_range all, size_t part, size_t parts) {
    const size_t length = all.to - all.from;
    return (px_range){all.from + length * part / parts, all.from + length * (part + 1) / parts};
}

static inline size_t px_ceil_div(size_t a, size_t b) {
    return (a + b - 1) / b;
}

static inline size_t px_limbs_for(size_t bits) {
    return px_ceil_div(bits, GMP_NUMB_BITS);
}

/* Grows an array of `*room` items to hold `needed`. `pointer` is the address of its pointer. */
bool px_make_room(void *pointer, size_t *room, size_t needed, size_t size, px_error *error);

/* Declares integers that start as 0, and are cleared as their scope ends. Once in a function. */
#define PX_INTEGERS(...)                                                                           \
    mpz_t __VA_ARGS__;                                                                             \
    __attribute__((cleanup(px_clear_integers), unused)) mpz_ptr scoped[] = {__VA_ARGS__, NULL};    \
    mpz_inits(__VA_ARGS__, NULL)

static inline void px_clear_integers(void *list) {
    for (mpz_ptr *x = list; *x; x++) {
        mpz_clear(*x);
    }
}

/* The length of |x| in bits; 0 for 0. */
static inline size_t px_bit_length(const mpz_t x) {
    const size_t n = mpz_size(x);
    return n ? n * GMP_NUMB_BITS - (size_t)__builtin_clzll(mpz_getlimbn(x, (mp_size_t)n - 1)) : 0;
}

/* The length of x[0 .. n) without its leading zeros, but at least `least`. */
static inline size_t px_used_limbs(const mp_limb_t *x, size_t n, size_t least) {
    while (n > least && x[n - 1] == 0) {
        n--;
    }
    return n;
}

/* The 64 bits of x[0 .. n) from bit `at` up, with zeros above its end. */
static inline mp_limb_t px_word_at(const mp_limb_t *x, size_t n, size_t at) {
    const size_t i = at / GMP_NUMB_BITS;
    const unsigned shift = at % GMP_NUMB_BITS;
    const mp_limb_t low = i < n ? x[i] : 0, high = i + 1 < n ? x[i + 1] : 0;
    return low >> shift | high << 1 << (GMP_NUMB_BITS - 1 - shift);
}

/* Writes the sum of digits[i] * 2^(i * width) in two's complement, for a width below 64. Returns
 * its limbs, count * width / 64 + 1. r may be the digits, if it has room. */
static inline size_t px_join_signed(mp_limb_t *r, const int64_t *digits, size_t count,
                                    unsigned width) {
    __int128_t pending = 0;
    unsigned filled = 0;
    size_t limbs = 0;
    for (size_t i = 0; i < count; i++) {
        pending += digits[i] * (__int128_t)((uint64_t)1 << filled);
        filled += width;
        if (filled >= GMP_NUMB_BITS) {
            r[limbs++] = (mp_limb_t)pending;
            pending >>= GMP_NUMB_BITS;
            filled -= GMP_NUMB_BITS;
        }
    }
    r[limbs++] = (mp_limb_t)pending;
    return limbs;
}

/* 1/x mod 2^64, for an odd x. Each of Newton's steps doubles the five bits that start out right. */
static inline mp_limb_t px_limb_inverse(mp_limb_t x) {
    mp_limb_t inverse = 3 * x ^ 2;
    mp_limb_t error = 1 - x * inverse;
    for (int step = 0; step < 4; step++, error *= error) {
        inverse *= 1 + error;
    }
    return inverse;
}

/* Zeroed memory that shares no cache line with other allocations, or NULL. Release with px_free. */
void *px_alloc(size_t count, size_t size);
void px_free(void *memory); /* takes NULL too */

static inline mp_limb_t *px_alloc_limbs(size_t count) {
    return px_alloc(count, sizeof(mp_limb_t));
}

/* r = |x|, which must fit n limbs, padded with zeros. */
void px_limbs_from_mpz(mp_limb_t *r, size_t n, const mpz_t x);
void px_limbs_to_mpz(mpz_t r, const mp_limb_t *a, size_t n);

/* r[0 .. n) = 2^exponent mod m[0 .. n). With k the larger of n and exponent / 64 + 1, `scratch` has
 * 2k - n + 1 limbs, and r may be its start. Returns the quotient, which is its last k - n + 1. */
mp_limb_t *px_power_of_two_mod(mp_limb_t *r, size_t exponent, const mp_limb_t *m, size_t n,
                               mp_limb_t *scratch);

#endif
