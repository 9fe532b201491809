/* One processor's share of a computation, and the steps that schedules are made of. */
#ifndef PX_WORKER_H
#define PX_WORKER_H

#include "arith/recode/multiplier.h"
#include "ops/power/plan.h"
#include "ranks/comm.h"

enum { PX_STAGED_LIMBS = 512 };

typedef struct px_worker px_worker;

/* A request is a flat base, then its scalar, and then its modulus if it has one of its own. When a
 * run starts only rank 0 holds the requests; when it ends, rank 0 holds the flat results. */
struct px_worker {
    px_comm comm; /* of the plan's ranks */
    px_group *group;
    const px_plan *plan;
    px_multiplier multiplier;
    size_t flat_limbs, scalar_limbs, modulus_limbs;
    mp_limb_t *requests, *results;
    mp_limb_t *base, *sum, *incoming; /* one element each */
    mp_limb_t *staging;               /* a flat base and up to PX_STAGED_LIMBS of its scalar */
    mp_limb_t *state;                 /* the schedule's own; zero at first, and kept between runs */

    /* Computes whole requests by itself, and sets `failed` if it runs out of memory. */
    void (*compute)(px_worker *worker, size_t first, size_t count);
    /* Moves the worker's group to a request's own modulus, or else sets `failed`. */
    void (*take_modulus)(px_worker *worker, size_t index);
    bool failed;
    px_cancel *cancel; /* may be NULL */

    bool timed; /* whether to add the time spent receiving to `waited` */
    double waited;
    double *finished; /* if not NULL, when each result was complete */
};

static inline size_t px_request_limbs(const px_worker *worker) {
    return worker->flat_limbs + worker->scalar_limbs + worker->modulus_limbs;
}

static inline size_t px_element_bytes(const px_worker *worker) {
    return worker->group->limbs * sizeof(mp_limb_t);
}

static inline mp_limb_t *px_worker_request(const px_worker *worker, size_t index) {
    return worker->requests + index * px_request_limbs(worker);
}

static inline mp_limb_t *px_worker_result(const px_worker *worker, size_t index) {
    return worker->results + index * worker->flat_limbs;
}

/* For a schedule whose state is an array of elements. */
static inline mp_limb_t *px_worker_element(const px_worker *worker, size_t index) {
    return worker->state + index * worker->group->limbs;
}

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

/* The plainest `compute`: one request after another, in the worker's group. */
void px_worker_compute_singly(px_worker *worker, size_t first, size_t count);

/* A whole `run`, for a schedule that only chooses cuts: each rank computes its part. */
void px_run_parts(px_worker *worker, size_t count);

#endif
