/* Timing the operations of a group, or of vector lanes, in many short trials. */
#ifndef PX_OPERATIONS_H
#define PX_OPERATIONS_H

#include "choose/profile.h"

/* Times up to PX_MAX_TIMED_KERNELS groups of the work's domain in turns, so that a change in the
 * machine's speed meets them all. They first run untimed for `warm_up` seconds. Leaves out the
 * costs of set-up and messages. False if out of memory. */
bool px_time_groups(px_costs *costs, px_group *const *groups, size_t count, const px_work *work,
                    double warm_up);

bool px_time_lanes(px_lanes_costs *costs, const px_lanes_kernel *kernel, const px_work *work,
                   px_error *error);

#endif
