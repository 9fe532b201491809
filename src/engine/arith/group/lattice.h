/* The split of a scalar along an endomorphism w (Gallant, Lambert and Vanstone 2001), for either
 * kind of curve. The pairs (x, y) for which x + y w takes every point to the identity form a
 * lattice, and k acts as the remainder of (k, 0) by it, whose parts have half the length. */
#ifndef PX_LATTICE_H
#define PX_LATTICE_H

#include "base/limbs.h"

typedef struct px_lattice px_lattice;

/* The lattice of the multiples of x + y w, where w^2 = trace w - norm. Sets *bits to the length of
 * the longest part. NULL if memory is short. Release with px_free. */
px_lattice *px_lattice_create(const mpz_t x, const mpz_t y, long trace, long norm, size_t *bits);

/* The `split` of px_group_ops. Any k will do, below the order or not. */
void px_lattice_split(px_lattice *lattice, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                      const mp_limb_t *k, size_t k_limbs);

#endif
