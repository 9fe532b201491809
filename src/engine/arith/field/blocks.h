/* Products of limb vectors, from which kernels are built. B stands for 2^64.
 *
 * Every length is at least 1, and no result may overlap an operand. `scratch` is the caller's own
 * px_blocks_scratch(n) limbs, where n is the length of the longest factor. The blocks keep no
 * state, so any number of threads may run them at once. */
#ifndef PX_BLOCKS_H
#define PX_BLOCKS_H

#include "base/limbs.h"

typedef struct {
    /* r[0 .. an + bn) = a * b. Either factor may be the longer. */
    void (*mul)(mp_limb_t *r, const mp_limb_t *a, size_t an, const mp_limb_t *b, size_t bn,
                mp_limb_t *scratch);
    /* r[0 .. 2n) = a^2. */
    void (*sqr)(mp_limb_t *r, const mp_limb_t *a, size_t n, mp_limb_t *scratch);
    /* r[0 .. n) += a * b; returns the carry. */
    mp_limb_t (*add_row)(mp_limb_t *r, const mp_limb_t *a, mp_size_t n, mp_limb_t b);
    /* Partial Montgomery reduction of x[0 .. n + t) by t <= n limbs, in place. m is odd and has n
     * limbs; `inverse` is -1/m modulo B^t or a higher power. With q = x * inverse mod B^t, leaves
     * (x + q * m) / B^t in x[t .. n + t) and returns its carry, 0 or 1. Clobbers x[0 .. t). */
    mp_limb_t (*reduce)(mp_limb_t *x, const mp_limb_t *m, size_t n, const mp_limb_t *inverse,
                        size_t t, mp_limb_t *scratch);
    /* While t is below this, `reduce` reads only the lowest limb of `inverse`. */
    size_t whole_inverse_from;
    size_t row_limbs; /* a short product does triangles up to this size row by row */
} px_blocks;

/* Short products, built from a table's full product (Mulders 2000). The low one is
 * r[0 .. n) = a * b mod B^n. The high one is floor(a * b / B^n), or one less; never below 0. */
void px_short_low(const px_blocks *blocks, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                  size_t n, mp_limb_t *scratch);
void px_short_high(const px_blocks *blocks, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                   size_t n, mp_limb_t *scratch);
/* A table's `reduce` for long numbers, by two such products. */
mp_limb_t px_short_reduce(const px_blocks *blocks, mp_limb_t *x, const mp_limb_t *m, size_t n,
                          const mp_limb_t *inverse, size_t t, mp_limb_t *scratch);

/* On GMP's public mpn functions. */
extern const px_blocks px_portable_blocks;

/* The fastest table that this processor runs. Ask once, at set-up. */
const px_blocks *px_best_blocks(void);

static inline size_t px_blocks_scratch(size_t n) {
    return 10 * n + 64;
}

/* For set-up: inverse[0 .. t) = -1/m mod B^t, for an odd m. */
void px_negated_inverse(mp_limb_t *inverse, size_t t, const mpz_t m);

#endif
