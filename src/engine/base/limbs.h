/* Fixed-length limb vectors: allocation, and conversion to and from GMP's integers. */
#ifndef PX_LIMBS_H
#define PX_LIMBS_H

#include <stddef.h>
#include <stdio.h> /* before gmp.h, which then declares its stream functions */

#include <gmp.h>

_Static_assert(GMP_NUMB_BITS == 64, "parexp needs a GMP with 64-bit limbs");

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "parexp uses NaN and infinity; put -fno-finite-math-only after the other compiler flags"
#endif

#define PX_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PX_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PX_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline size_t px_ceil_div(size_t a, size_t b) {
    return (a + b - 1) / b;
}

static inline size_t px_limbs_for(size_t bits) {
    return px_ceil_div(bits, GMP_NUMB_BITS);
}

/* The length of |x| in bits; 0 for 0. */
static inline size_t px_bit_length(const mpz_t x) {
    return mpz_sgn(x) ? mpz_sizeinbase(x, 2) : 0;
}

/* Zeroed memory that shares no cache line with other allocations, or NULL. Release with px_free. */
void *px_alloc(size_t count, size_t size);
void px_free(void *memory);

static inline mp_limb_t *px_alloc_limbs(size_t count) {
    return px_alloc(count, sizeof(mp_limb_t));
}

/* r = |x|, which must fit n limbs, padded with zeros. */
void px_limbs_from_mpz(mp_limb_t *r, size_t n, const mpz_t x);
void px_limbs_to_mpz(mpz_t r, const mp_limb_t *a, size_t n);

#endif
