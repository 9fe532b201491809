/* Lets any rank stop a collective call. Rank 0 decides: another rank only asks it, and computes on
 * until rank 0 says stop. So rank 0 never takes an unfinished result for a finished one. */
#ifndef PX_INTERRUPT_H
#define PX_INTERRUPT_H

#include "ranks/world.h"

/* Every rank brackets the call with these. In between, world->cancel follows world->interrupt. */
void px_interrupt_begin(px_world *world);
void px_interrupt_end(px_world *world);

#endif
