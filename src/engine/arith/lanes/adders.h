/* Adders whose additions run in vector lanes. A row holds digits of 52 bits. */
#ifndef PX_LANES_ADDERS_H
#define PX_LANES_ADDERS_H

#include "arith/group/adder.h"
#include "arith/lanes/lanes.h"

/* The adder in these lanes, which take the domain, or the group's own if `kernel` is NULL. NULL if
 * memory is short. */
typedef px_adder *px_adder_maker(const px_lanes_kernel *kernel, px_group *group,
                                 const px_domain *domain);
px_adder_maker px_lane_adder_create;
/* Its two kinds in lanes. */
px_adder_maker px_lane_point_adder_create, px_lane_residue_adder_create;

#endif
