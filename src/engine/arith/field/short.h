/* Short products and reduction by products, built from any table's full product (Mulders 2000).
 * Arguments and results are those of the same names in blocks.h. */
#ifndef PX_SHORT_H
#define PX_SHORT_H

#include "arith/field/blocks.h"

typedef struct {
    const px_blocks *blocks;
    /* r[0 .. n) += a * b; returns the carry. */
    mp_limb_t (*add_row)(mp_limb_t *r, const mp_limb_t *a, mp_size_t n, mp_limb_t b);
    size_t row_limbs; /* triangles up to this size are done row by row */
} px_short_basis;

void px_short_low(const px_short_basis *basis, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                  size_t n, mp_limb_t *scratch);
void px_short_high(const px_short_basis *basis, mp_limb_t *r, const mp_limb_t *a,
                   const mp_limb_t *b, size_t n, mp_limb_t *scratch);
mp_limb_t px_short_reduce(const px_short_basis *basis, mp_limb_t *x, const mp_limb_t *m, size_t n,
                          const mp_limb_t *inverse, size_t t, mp_limb_t *scratch);

#endif
