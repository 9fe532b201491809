/* Rank-local terms. Each rank solves its own problem as if it were alone, so it chooses the method
 * for its own number of terms and its own processor. Only the partial results travel. */
#ifndef PX_LOCAL_H
#define PX_LOCAL_H

#include "ops/operation.h"

/* One rank's part in a call. */
typedef struct {
    px_solver *alone; /* NULL until a call needs it; for px_solver_close */
    /* What the rank's leader sets. All ranks must agree on all but the results. */
    const px_domain *domain;
    px_value *results;
    size_t count;
    size_t subject; /* names the prepared set, if there is one */
} px_local;

/* On each of the first `ranks` ranks, during a collective call: runs `leader` on a solver of this
 * rank alone. Rank 0 gets the sums of all their results, or else the lowest rank's error. */
bool px_local_run(px_local *local, px_solver *solver, int ranks, px_leader *leader, void *argument,
                  px_error *error);

#endif
