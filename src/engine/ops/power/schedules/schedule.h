/* Schedules: which processor computes what. Each is one file, and one row in schedules.c. */
#ifndef PX_SCHEDULE_H
#define PX_SCHEDULE_H

#include "ops/power/schedules/worker.h"

typedef struct {
    const char *name;
    const char *summary;
    bool needs_digits; /* only works with a recoding that has `digits` */
    bool automatic;    /* `auto` considers it */
    /* It computes only through worker->compute, and so takes vector lanes and mixed moduli. */
    bool whole_requests;
    bool mixes_moduli; /* without that, it calls worker->take_modulus itself */
    /* `plan` heeds the query's paces and sets each rank's seconds, so it is asked again when the
     * ranks' real times drift from those. */
    bool follows_paces;
    /* Uses at most query->ranks ranks. */
    void (*plan)(px_plan *plan, const px_query *query);
    /* Called on each of the plan's ranks. It must not allocate, and must not hang if every send
     * waits for its receive. */
    void (*run)(px_worker *worker, size_t count);

    /* Optional. */
    void (*points)(px_plan *plan, const px_query *query); /* before rounding, for `plan` */
    int (*paper_ranks)(const px_query *query);            /* the optimum in the paper's model */
    size_t (*state_bytes)(const px_worker *worker);       /* the size of worker->state */
} px_schedule;

extern const px_schedule *const px_schedules[]; /* starts with `serial`, ends with NULL */
/* Those that work only with certain other choices: the user's cuts, and groups of ranks. */
extern const px_schedule *const px_special_schedules[];
extern const px_schedule px_serial, px_pipeline, px_per_request, px_given_cuts;

/* Those of both lists in turn. NULL just past the last. */
const px_schedule *px_schedule_at(size_t index);
const px_schedule *px_schedule_find(const char *name); /* NULL if there is none */

/* The rank count, up to PX_MAX_RANKS, with the least predicted time if all ranks are equal. */
int px_best_ranks(const px_schedule *schedule, const px_query *query);

/* The work queue of `per-request`, over several batches at once: counts[i] requests of workers[i].
 * The workers have one communicator, and only rank 0 needs the counts. */
void px_run_queue(px_worker *const *workers, const size_t *counts, size_t batches);

#endif
