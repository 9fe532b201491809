/* Adders whose additions run in vector lanes. A row holds digits of 52 bits. */
#ifndef PX_LANES_ADDERS_H
#define PX_LANES_ADDERS_H

#include "arith/group/adder.h"
#include "arith/lanes/lanes.h"

/* For a domain that the kernel takes, and its group. NULL if memory is short. */
px_adder *px_lane_point_adder_create(const px_lanes_kernel *kernel, px_group *group,
                                     const px_domain *curve);
px_adder *px_lane_residue_adder_create(const px_lanes_kernel *kernel, px_group *group,
                                       const px_domain *residues);

/* The adder in these lanes, or the group's own if `kernel` is NULL. */
static inline px_adder *px_lane_adder_create(const px_lanes_kernel *kernel, px_group *group,
                                             const px_domain *domain) {
    if (!kernel) {
        return px_adder_create(group, domain);
    }
    return domain->kind == PX_RESIDUES ? px_lane_residue_adder_create(kernel, group, domain)
                                       : px_lane_point_adder_create(kernel, group, domain);
}

#endif
