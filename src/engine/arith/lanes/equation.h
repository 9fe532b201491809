/* Checking and decompressing many points at once. */
#ifndef PX_LANES_EQUATION_H
#define PX_LANES_EQUATION_H

#include "arith/curve/curve.h"

/* Does what px_point_finish does to each request's base, wherever the lanes are faster and it would
 * succeed, and sets those rules to PX_Y_CHECKED. The caller finishes the others singly, and so
 * learns which are bad. The curves may differ. A point whose y is given is only read, and nothing
 * is allocated but the growth of the other y. */
void px_lanes_finish_points(px_request *requests, px_y_rule *rules, size_t count);

#endif
