/* A library set up on several ranks and threads, and led by rank 0.
 *
 * A batch is shared out evenly when it is loaded, and gathered when it is fetched, both outside the
 * timed region. A collective contender gets the whole batch on rank 0 instead. */
#ifndef PX_LIBRARY_JOB_H
#define PX_LIBRARY_JOB_H

#include "bench/libraries/library.h"
#include "ranks/registry.h"

/* Every rank adds it to its registry. */
extern const px_object_type px_library_job_type;

/* Sets the routine that the library will run. If it declines the work, the error is bad input. The
 * work's ranks times threads are at most its batch, unless the library is collective, and its terms
 * are at least 1. */
px_object *px_library_job_create(px_registry *registry, const px_library *library,
                                 const px_library_work *work, parexp_routine *routine,
                                 px_error *error);

void px_library_job_load(px_object *job, const px_request *requests, size_t count);

/* Runs the loaded requests once every rank and thread is awake. Returns the seconds until rank 0
 * knew them all done, and adds to *waits the time until each was. After a `timed` run the other
 * ranks and threads sleep at once. */
double px_library_job_run(px_object *job, bool timed, double *waits);

/* Returns the index of the first request for which the library reported an error, or else SIZE_MAX.
 */
size_t px_library_job_fetch(px_object *job, px_value *results);

#endif
