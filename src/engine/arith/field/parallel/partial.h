/* The partial reductions from which the methods are built.
 *
 * Each member adds its work into a public sum, its share; the shares add up to the result. Terms
 * of the weights 0 to n - 1 need no reduction. Montgomery's clears the limbs below these by adding
 * a multiple of P, and Barrett's those above by subtracting one. */
#ifndef PX_PARTIAL_H
#define PX_PARTIAL_H

#include "arith/field/parallel/sums.h"

/* Gives every member a zeroed share, and makes the ending add them up. */
px_segment px_open_shares(px_map *map);

/* Montgomery's reduction, by one member and in place, of a sum that reaches from its own weight,
 * which is negative, to weight n. */
void px_reduce_low(px_map *map, int member, px_segment sum);

/* Barrett's reduction by one member: adds to its share what remains of x, a part of the product
 * with a limb to spare or else reaching weight 2n - h - 1. */
void px_reduce_high(px_map *map, int member, px_segment share, px_segment x);

/* The steps of the reductions, for spreading over a subteam. */
typedef enum { PX_LOW_SIDE, PX_HIGH_SIDE } px_side;

/* The limbs of x that a side has to clear. */
px_segment px_excess(const px_map *map, px_side side, px_segment x);

/* A zeroed sum, private or public, for the quotient of an excess. */
px_segment px_open_quotient(px_map *map, px_subteam subteam, int area, px_side side,
                            px_segment excess);

/* The subteam's sums grow, between them, by the quotient of an excess that all of them hold. */
void px_add_quotient(px_map *map, px_subteam subteam, px_side side, px_segment quotient,
                     px_segment excess);

/* The multiple of P that clears the excess. */
px_term px_clearing_term(const px_map *map, px_side side, px_segment quotient);

/* Gives each of a subteam, which has awaited itself, the total of its public pieces. */
px_segment px_pool(px_map *map, px_subteam subteam, px_segment piece);

#endif
