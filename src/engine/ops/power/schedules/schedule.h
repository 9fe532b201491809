/* Schedules: which processor computes what. Each is one file, and one row in schedules.c. */
#ifndef PX_SCHEDULE_H
#define PX_SCHEDULE_H

#include "ops/power/worker.h"

typedef struct {
    const char *name;
    const char *summary;
    bool needs_digits; /* only works with a recoding that has `digits` */
    bool automatic;    /* `auto` considers it */
    bool special;      /* works only with certain other choices, so `all` leaves it out */
    /* It computes only through px_worker_compute, and so takes vector lanes and mixed moduli. */
    bool whole_requests;
    bool mixes_moduli; /* without that, it calls px_worker_take_modulus itself */
    /* `plan` heeds the query's paces and sets each rank's seconds, so it is asked again when the
     * ranks' real times drift from those. */
    bool follows_paces;
    /* Uses at most query->ranks ranks. */
    void (*plan)(px_plan *plan, const px_query *query);
    /* Called on each of the plan's ranks. It must not allocate, and must not hang if every send
     * waits for its receive. */
    void (*run)(px_worker *worker, size_t count);

    /* Optional. */
    int (*paper_ranks)(const px_query *query);      /* the optimum in the paper's model */
    size_t (*state_bytes)(const px_worker *worker); /* the size of worker->state */
} px_schedule;

extern const px_schedule *const px_schedules[]; /* starts with `serial`, ends with NULL */
extern const px_schedule px_serial, px_pipeline, px_per_request, px_given_cuts;

const px_schedule *px_schedule_find(const char *name); /* NULL if there is none */

/* The rank count, up to PX_MAX_RANKS, with the least predicted time if all ranks are equal. */
int px_best_ranks(const px_schedule *schedule, const px_query *query);

/* The work queue of `per-request`, over several batches at once: counts[i] requests of workers[i].
 * The workers have one communicator, and only rank 0 needs the counts. */
void px_run_queue(px_worker *const *workers, const size_t *counts, size_t batches);

/* One request of `pipeline`, and the state that it needs. */
void px_pipeline_run_one(px_worker *worker, size_t index);
size_t px_pipeline_state_bytes(const px_worker *worker);

/* ---- The steps that schedules are made of ---- */

void px_worker_recv(px_worker *worker, int from, void *data, size_t bytes);

/* Called on every rank: passes a request down a binomial tree. A rank gets the base, and only those
 * limbs of the scalar that it or the ranks below it need. If `mirrored`, the ranks have the plan's
 * parts in reverse, so that rank 0 has the lowest. */
void px_worker_scatter(px_worker *worker, size_t index, bool mirrored);

/* Gives a request's scalar to the multiplier. */
void px_worker_take_scalar(px_worker *worker, size_t index);

/* The same, and loads its base into worker->base. */
void px_worker_begin(px_worker *worker, size_t index);

/* r = one part of the scalar times worker->base, doubled into place. */
void px_worker_multiply(px_worker *worker, mp_limb_t *r, int part);

/* sum += the element that another rank sends. */
void px_worker_add_from(px_worker *worker, mp_limb_t *sum, int from);

/* Leaves on rank `root` the total of `sum` over the ranks from `root` up, which all call it. */
void px_worker_combine(px_worker *worker, mp_limb_t *sum, px_combining combining, int root);

/* On rank 0, stores an element as a request's result. */
void px_worker_finish(px_worker *worker, size_t index, const mp_limb_t *sum);

/* Notes in worker->finished that these results are complete. */
void px_worker_stamp(px_worker *worker, size_t first, size_t count);

/* A whole `run`, for a schedule that only chooses cuts: each rank computes its part. */
void px_run_parts(px_worker *worker, size_t count);

#endif
