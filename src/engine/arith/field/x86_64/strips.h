/* Schoolbook arithmetic with MULX, ADCX and ADOX. The caller has checked PX_CPU_ADX.
 * Arguments and results are those of the same names in blocks.h. */
#ifndef PX_STRIPS_H
#define PX_STRIPS_H

#include "base/limbs.h"

void px_strips_mul(mp_limb_t *r, const mp_limb_t *a, size_t an, const mp_limb_t *b, size_t bn);
void px_strips_sqr(mp_limb_t *r, const mp_limb_t *a, size_t n);

/* `inverse` is -1/m mod B. */
mp_limb_t px_strips_reduce(mp_limb_t *x, const mp_limb_t *m, size_t n, mp_limb_t inverse, size_t t);

/* r[0 .. n) += a * b; returns the carry. */
mp_limb_t px_strips_add_row(mp_limb_t *r, const mp_limb_t *a, mp_size_t n, mp_limb_t b);

#endif
