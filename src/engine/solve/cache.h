/* The methods that were chosen for recent work, with their jobs ready to run again. */
#ifndef PX_CACHE_H
#define PX_CACHE_H

#include "solve/solver.h"

typedef struct px_cached_method px_cached_method;

px_method_cache *px_cache_create(void); /* NULL if out of memory */
/* Leaves the jobs to the runner. Takes NULL too. */
void px_cache_destroy(px_method_cache *cache);

/* Takes a method for work like this out of the cache, or else chooses one. work->moduli is the
 * number of distinct moduli. The caller owns the method, with its jobs' buffers, until it gives it
 * back, so no other batch can get it and it cannot be evicted. */
px_cached_method *px_cache_take(px_solver *solver, const px_method *method, px_work *work,
                                px_error *error);
void px_cache_give_back(px_method_cache *cache, px_cached_method *cached); /* takes NULL too */

/* The job of the finalist that is to run next. */
px_job *px_cached_job(px_solver *solver, px_cached_method *cached, px_error *error);

/* Runs a batch of the work that the method was found for. Its time may change the method's plan, or
 * which finalist leads, and the listener hears of that. */
bool px_cached_run(px_solver *solver, px_cached_method *cached, const px_work *work,
                   const px_batch *batch, px_error *error);

/* Forgets every method, and gives their memory back on all ranks. */
void px_cache_empty(px_method_cache *cache);

#endif
