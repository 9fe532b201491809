/* Carry-less arithmetic on limb vectors of any length. Bit i is the coefficient of t^i. */
#ifndef PX_BINARY_WORDS_H
#define PX_BINARY_WORDS_H

#include "base/limbs.h"

__extension__ typedef unsigned __int128 px_double_word;

typedef struct {
    /* wide[0..2n) += a * b. */
    void (*add_product)(mp_limb_t *wide, const mp_limb_t *a, const mp_limb_t *b, size_t n);
    /* wide[0..2n) += a^2. */
    void (*add_square)(mp_limb_t *wide, const mp_limb_t *a, size_t n);
    /* Clears wide[0..n) by adding a multiple of f[0..n], where inverse * f = 1 mod t^64. The
     * vector has 2n + 1 limbs. */
    void (*clear_low)(mp_limb_t *wide, const mp_limb_t *f, mp_limb_t inverse, size_t n);
    /* (x, y) = (m0 x + m1 y, m2 x + m3 y), from n limbs to n + 1. */
    void (*transform)(mp_limb_t *x, mp_limb_t *y, size_t n, const mp_limb_t m[4]);
} px_words;

extern const px_words px_words_portable;
extern const px_words px_words_clmul; /* on x86-64, with PX_CPU_CLMUL */

#endif
