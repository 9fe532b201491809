/* Schedules: which processor computes what. Each is one file, and one row in schedules.c. */
#ifndef PX_SCHEDULE_H
#define PX_SCHEDULE_H

#include "comm/comm.h"
#include "plan/plan.h"
#include "recode/multiplier.h"

/* One processor's share of a computation. A request is a flat base followed by its scalar. When
 * a run starts only rank 0 holds the requests; when it ends, rank 0 holds the flat results. */
typedef struct {
    px_comm comm; /* of the plan's ranks */
    px_group *group;
    const px_plan *plan;
    px_multiplier multiplier;
    size_t flat_limbs, scalar_limbs;
    mp_limb_t *requests, *results;
    bool clocked;                     /* false on pretended ranks, whose times mean nothing */
    double *finished;                 /* if not NULL, when each result was complete */
    mp_limb_t *base, *sum, *incoming; /* one element each */
    mp_limb_t *extra;                 /* as many elements as the schedule asked for */
} px_lane;

typedef struct {
    const char *name;
    const char *summary;
    bool needs_digits; /* only works with a recoding that has `digits` */
    bool automatic;    /* `auto` considers it */
    /* Uses at most query->ranks ranks. */
    void (*plan)(px_plan *plan, const px_query *query);
    /* Called on each of the plan's ranks. It must not allocate, and must not hang if every send
     * waits for its receive. */
    void (*run)(px_lane *lane, size_t count);

    /* Optional. */
    void (*points)(px_plan *plan, const px_query *query); /* before rounding, for `plan` */
    int (*paper_ranks)(const px_query *query);            /* the optimum in the paper's model */
    size_t (*extra_elements)(const px_lane *lane);
} px_schedule;

extern const px_schedule *const px_schedules[]; /* starts with `serial`, ends with NULL */

const px_schedule *px_schedule_find(const char *name);

static inline size_t px_request_bytes(const px_lane *lane) {
    return (lane->flat_limbs + lane->scalar_limbs) * sizeof(mp_limb_t);
}

static inline size_t px_element_bytes(const px_lane *lane) {
    return lane->group->limbs * sizeof(mp_limb_t);
}

static inline mp_limb_t *px_lane_request(const px_lane *lane, size_t index) {
    return lane->requests + index * (lane->flat_limbs + lane->scalar_limbs);
}

static inline mp_limb_t *px_lane_result(const px_lane *lane, size_t index) {
    return lane->results + index * lane->flat_limbs;
}

static inline mp_limb_t *px_lane_extra(const px_lane *lane, size_t index) {
    return lane->extra + index * lane->group->limbs;
}

/* Hands a request's scalar to the multiplier. */
void px_lane_take_scalar(px_lane *lane, size_t index);

/* The same, and loads its base into lane->base. */
void px_lane_begin(px_lane *lane, size_t index);

/* r = one part of the scalar times lane->base, doubled into place. */
void px_lane_multiply(px_lane *lane, mp_limb_t *r, int part);

/* sum += the element that another rank sends. */
void px_lane_add_from(px_lane *lane, mp_limb_t *sum, int from);

/* Leaves on rank `root` the total of `sum` over the ranks from `root` up, which all call it. */
void px_lane_combine(px_lane *lane, mp_limb_t *sum, px_combining combining, int root);

/* On rank 0, stores an element as a request's result. */
void px_lane_finish(px_lane *lane, size_t index, const mp_limb_t *sum);

/* On rank 0, notes that a result is complete. */
void px_lane_stamp(px_lane *lane, size_t index);

/* A whole `run`: rank r computes the r-th part from the top, so that rank 0, which starts first,
 * has the longest chain of doublings. */
void px_run_parts(px_lane *lane, size_t count);

#endif
