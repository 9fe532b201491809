/* Sums of weighted segments and products, turned into the steps of a task map.
 *
 * A sum is a window onto a longer number. What lies above it wraps away, exactly. What lies below
 * it is dropped, so that a term comes out too small by a few units of the lowest limb. Products
 * that reach outside the window become short products. */
#ifndef PX_SUMS_H
#define PX_SUMS_H

#include "arith/field/parallel/map.h"

/* factor * x * y, with a factor of -1, 1 or 2, and of 1 in a square. Either segment may be empty.
 */
typedef struct {
    px_segment x, y;
    int factor;
} px_term;

/* A zeroed sum of the weights from <= w < to, in each of a subteam's private areas or outboxes. */
px_segment px_sum_open(px_map *map, px_subteam subteam, int area, long from, long to);

/* In each of the subteam's members, sum += factor * x. */
void px_sum_add(px_map *map, px_subteam subteam, px_segment sum, px_segment x, int factor);

void px_sum_add_term(px_map *map, int member, px_segment sum, px_term term);

/* Cuts the terms into strips of equal work. Each of the members adds one strip to its own sum. */
void px_sum_spread(px_map *map, px_subteam subteam, px_segment sum, const px_term *terms,
                   int count);

/* Opens a sum that holds a whole product, of factor 1, and spreads the product into it. */
px_segment px_sum_product(px_map *map, px_subteam subteam, int area, px_term term);

/* In each reader, total = the sum of the public pieces of two or more writers. The total has the
 * weights of a piece, and the readers have awaited the writers. */
void px_sum_gather(px_map *map, px_subteam readers, px_segment total, px_subteam writers,
                   px_segment piece);

#endif
