/* A simulated rank's clock. It never reads the host's: it advances by what the rank is charged. */
#ifndef PX_SIMULATE_CLOCK_H
#define PX_SIMULATE_CLOCK_H

#include <stdint.h>

/* The basic blocks of the engine's own logic that this rank has run and not yet paid for. */
extern uint64_t px_unpaid_blocks;

/* The seconds are those of the platform's usual host. A slower host takes longer over them. */
void px_charge(double seconds);

#endif
