/* Timing the operations of a group, of vector lanes or of an adder, in many short trials. */
#ifndef PX_MEASURE_ARITHMETIC_H
#define PX_MEASURE_ARITHMETIC_H

#include "arith/group/adder.h"
#include "tune/profile.h"

/* Times up to PX_MAX_TIMED_KERNELS groups of the work's domain in turns, so that a change in the
 * machine's speed meets them all. They first run untimed for `warm_up` seconds. Leaves out the
 * cost of set-up. False if out of memory. */
bool px_time_groups(px_costs *costs, px_group *const *groups, size_t count, const px_work *work,
                    double warm_up);

bool px_time_lanes(px_lanes_costs *costs, const px_lanes_kernel *kernel, const px_work *work,
                   px_error *error);

/* False if out of memory. */
bool px_time_adder(px_adder_costs *costs, px_adder *adder, const px_domain *domain);

#endif
