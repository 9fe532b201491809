/* A peer set up on several ranks and threads, and led by rank 0.
 *
 * A batch is shared out evenly when it is loaded, and gathered when it is fetched, both outside the
 * timed region. A collective contender gets the whole batch on rank 0 instead. */
#ifndef PX_PEER_JOB_H
#define PX_PEER_JOB_H

#include "bench/libraries/peer.h"
#include "ranks/registry.h"

typedef struct px_peer_job px_peer_job;

/* Every rank adds it to its registry. */
extern const px_object_type px_peer_job_type;

/* If the peer declines the work, the error is bad input. ranks * threads <= work->batch, unless the
 * peer is collective. */
px_peer_job *px_peer_job_create(px_registry *registry, const px_peer *peer,
                                const px_peer_work *work, int ranks, int threads, px_error *error);
void px_peer_job_destroy(px_peer_job *job); /* takes NULL too */

const px_peer *px_peer_job_peer(const px_peer_job *job);
const parexp_routine *px_peer_job_routine(const px_peer_job *job);

void px_peer_job_load(px_peer_job *job, const px_request *requests, size_t count);

/* Runs the loaded requests once every rank and thread is awake. Returns the seconds until rank 0
 * knew them all done, and adds to *waits the time until each was. After a `timed` run the other
 * ranks and threads sleep at once. */
double px_peer_job_run(px_peer_job *job, bool timed, double *waits);

/* Returns the index of the first request for which the peer reported an error, or else SIZE_MAX. */
size_t px_peer_job_fetch(px_peer_job *job, px_value *results);

#endif
