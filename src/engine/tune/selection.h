/* The finalists for one kind of call, with their race and their executors. A selection has one
 * owner, which is a call, a handle or the cache, so no two batches can share its buffers.
 * Everything here runs inside a leader. */
#ifndef PX_SELECTION_H
#define PX_SELECTION_H

#include "tune/race.h"

struct px_selection {
    px_solver *solver;
    px_finalists finalists;
    px_executor *executors[PX_MAX_FINALISTS]; /* each is NULL until it is needed */
    px_race race;
    px_domain domain;
    px_value base;
};

/* Takes the finalists, which were planned for this work, and makes the first ready. The work's
 * sample, if it has one, is the executors' base. Free the finalists in any case, and the selection
 * with px_free. */
px_selection *px_selection_create(px_solver *solver, px_finalists *finalists, const px_work *work,
                                  px_error *error);

static inline px_executor *px_leader_of(const px_selection *selection) {
    return selection->executors[selection->race.leader];
}

/* Runs one call of so many scalars of so many bits. Its time may change the plan, or which finalist
 * leads, and the listener hears of that. */
bool px_selection_run(px_selection *selection, void *call, double count, size_t bits,
                      px_error *error);

#endif
