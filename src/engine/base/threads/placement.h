/* Which CPUs a team's threads run on. Pinning is best effort: a refusal only costs speed. */
#ifndef PX_PLACEMENT_H
#define PX_PLACEMENT_H

#include <pthread.h>

/* Lists up to `most` of the CPUs that the calling thread may use when it is not pinned, and
 * returns how many it listed (0 if unknown). Every core comes once before any comes again as a
 * second hardware thread. */
int px_usable_cpus(int *cpus, int most);

/* The lowest CPU that shares a core with this one. */
int px_core_of(int cpu);

/* Keeps the calling thread on one CPU. Pins may overlap: the last px_unpin gives the thread the
 * CPUs that it had before the first px_pin. */
void px_pin(int cpu);
void px_unpin(void);

/* Gives a new thread the CPUs that its creator has when not pinned. */
void px_start_unpinned(pthread_attr_t *attributes);

#endif
