/* The selections that were made for recent work, ready to run again. It runs inside a leader. */
#ifndef PX_CACHE_H
#define PX_CACHE_H

#include "tune/selection.h"

typedef struct px_cached px_cached;

struct px_cached {
    px_selection *selection;
    /* The rest is the cache's own. */
    px_cached *next;
    px_cached **home;
    const px_executor_type *type;
    px_method method; /* as it was asked for, with a copy of its cuts */
    px_work work;
    size_t cuts[];
};

/* Takes a selection for work like this out of the cache, or else makes one. The caller owns it
 * until it gives it back, so no other batch can get it and it cannot be evicted. work->moduli is
 * the number of distinct moduli. */
px_cached *px_cache_take(px_solver *solver, const px_executor_type *type, const px_method *method,
                         px_work *work, px_error *error);
void px_cache_give_back(px_cached *cached); /* takes NULL too */

/* All of a call: takes a selection, runs it and gives it back. */
bool px_cache_run(px_solver *solver, const px_executor_type *type, const px_method *method,
                  px_work *work, void *call, px_error *error);

#endif
