/* What rank 0 works out from where the ranks run. */
#ifndef PX_LAYOUT_H
#define PX_LAYOUT_H

#include "ranks/world.h"
#include "survey/core.h"

/* Sets shared[rank] where the rank is not pinned, shares a physical core with another, or is one of
 * more ranks on its machine than its CPU quota covers. False if out of memory. */
bool px_find_shared(bool *shared, const px_place *places, const px_core_report *reports, int ranks);

/* Lists the lowest rank of each node, in the order of the ranks, and returns their number; 0 if
 * out of memory. */
int px_find_leaders(int *leaders, const px_place *places, int ranks);

/* Sets turns[rank] to the number of lower ranks on the same machine. False if out of memory. */
bool px_find_turns(int *turns, const px_place *places, int ranks);

#endif
