/* The split of a scalar along an endomorphism w (Gallant, Lambert and Vanstone 2001), for either
 * kind of curve. The pairs (x, y) for which x + y w takes every point to the identity form a
 * lattice, and k acts as the remainder of (k, 0) by it, whose parts have half the length. */
#ifndef PX_LATTICE_H
#define PX_LATTICE_H

#include "arith/group/group.h"

/* Gives the group, whose table is `ops`, the `split` by the lattice of the multiples of x + y w,
 * where w^2 = trace w - norm. The lattice becomes a part of it. Any k will do, below the order or
 * not. */
void px_lattice_init(px_group *group, px_group_ops *ops, const mpz_t x, const mpz_t y, long trace,
                     long norm);

#endif
