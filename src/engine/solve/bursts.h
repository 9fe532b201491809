/* Timing a group's operations in short bursts. */
#ifndef PX_BURSTS_H
#define PX_BURSTS_H

#include "solve/recipe.h"

enum { PX_MOST_RIVALS = 8 };

/* Times up to PX_MOST_RIVALS groups of the work's domain side by side, so that a change in the
 * machine's speed meets them all. They first run untimed for `warm_up` seconds. Leaves out the
 * costs of messages. False if out of memory. */
bool px_time_groups(px_costs *costs, px_group *const *groups, size_t count, const px_work *work,
                    double warm_up);

#endif
