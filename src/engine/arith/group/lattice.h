/* The split of a scalar along an endomorphism w (Gallant, Lambert and Vanstone 2001), for either
 * kind of curve. The pairs (x, y) for which x + y w takes every point to the identity form a
 * lattice, and k acts as the remainder of (k, 0) by it, whose parts have half the length. */
#ifndef PX_LATTICE_H
#define PX_LATTICE_H

#include "arith/group/group.h"

typedef struct px_lattice px_lattice;

/* The lattice of the multiples of x + y w, where w^2 = trace w - norm, as a part of `owner`. */
px_lattice *px_lattice_create(void *owner, const mpz_t x, const mpz_t y, long trace, long norm);
/* The same for w(x, y) = (beta x, y), and sets beta. NULL unless the curve is prime, has a = 0 and
 * is px_in_subgroup. */
px_lattice *px_glv_create(void *owner, mpz_t beta, const px_domain *curve);

/* The `split_bits` and the `split` of px_group. k may reach the order, but has no more limbs than
 * the norm of x + y w. */
size_t px_lattice_bits(const px_lattice *lattice);
void px_lattice_split(const px_lattice *lattice, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                      const mp_limb_t *k, size_t k_limbs);

/* Gives the group, whose table is `ops`, the `split` by this lattice, which may be NULL. */
void px_group_use_lattice(px_group *group, px_group_ops *ops, px_lattice *lattice);

#endif
