/* One rank's teams of threads, each started when its size is first asked for. */
#ifndef PX_POOL_H
#define PX_POOL_H

#include "base/limits.h"
#include "base/threads/team.h"

/* Start from {.slot = n}, where this rank is the n-th of those that may use the same CPUs. */
typedef struct {
    int slot;
    int largest;
    px_team *teams[PX_MAX_THREADS + 1]; /* by size */
} px_team_pool;

px_team *px_pool_team(px_team_pool *pool, int size, px_error *error);

/* px_team_pause and px_team_rest on every team. */
void px_pool_pause(px_team_pool *pool);
void px_pool_rest(px_team_pool *pool);
void px_pool_clear(px_team_pool *pool);

#endif
