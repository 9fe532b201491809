/* The cost model of a fixed base: from measured costs to a table's shape and its ranks. It is pure:
 * no MPI, no clock and no I/O. */
#ifndef PX_PLAN_TABLE_H
#define PX_PLAN_TABLE_H

#include "arith/recode/comb.h"
#include "tune/costs.h"

typedef enum { PX_TABLE_ANY, PX_TABLE_COMB, PX_TABLE_BGMW } px_table_kind;
typedef enum { PX_SPLIT_ANY, PX_SPLIT_BITS, PX_SPLIT_REQUESTS, PX_SPLIT_BOTH } px_table_split;

/* What the user has fixed. {0} leaves everything to the planner. */
typedef struct {
    px_table_kind kind;
    unsigned teeth;
    size_t spacing;       /* at most */
    px_table_split split; /* one that is named uses all the ranks that it has work for */
    bool in_lanes;
} px_table_choices;

typedef struct {
    px_costs costs;
    px_lanes_costs lanes;
    size_t lane_entry_bytes;
    bool on_curve;
    size_t split_bits; /* of the curve's endomorphism, which only a request without a table uses */

    int ranks; /* at most this many */
    px_processors processors;
    int untabled_processors; /* that requests without a table could use */

    size_t bits;
    size_t requests; /* in the table's whole life */
    size_t batch;    /* in one call */
    size_t memory;   /* of each rank, in bytes */
    px_table_choices choices;
} px_table_query;

/* The seconds of a table's operations, on one element or on one register. */
typedef struct {
    double dbl, add, add_sums;
    double entry, block; /* of building one */
    double finish;       /* of a result */
    double invert;       /* once in a call */
    size_t width;        /* of a register; 1 without lanes */
    size_t entry_bytes;  /* in the table */
    size_t sum_bytes;    /* in a message */
} px_table_costs;

/* The scalar is cut into `slices` equal runs of bits, each with a table on a rank of its own. There
 * are `copies` such sets of ranks, which share out the requests of a call. Rank r holds the slice
 * r % slices of the copy r / slices. */
typedef struct {
    px_comb comb; /* of one slice */
    size_t bits;
    int slices, copies;
    size_t least_share; /* of requests, for which a copy is worth calling */
    size_t bytes;       /* of one rank's table */
    bool on_curve;
    px_table_costs costs;
    px_link link;
    double build_seconds;
    double total_seconds; /* to build it and to serve all the requests */
} px_table_plan;

static inline int px_table_ranks(const px_table_plan *plan) {
    return plan->slices * plan->copies;
}

static inline bool px_table_in_lanes(const px_table_plan *plan) {
    return plan->costs.width > 1;
}

/* How many copies share a call of `count` requests. */
static inline size_t px_table_copies(const px_table_plan *plan, size_t count) {
    return PX_MAX(1, PX_MIN((size_t)plan->copies, count / plan->least_share));
}

/* The table that takes the least time to build and then to serve all the requests. False if none
 * fits the memory. */
bool px_plan_table(px_table_plan *plan, const px_table_query *query);

/* The predicted time of one rank for its share of a call. */
double px_table_share_seconds(const px_table_plan *plan, size_t count);

/* The predicted time of one call. */
double px_table_call_seconds(const px_table_plan *plan, size_t count);

/* The same for each request of a call without a table, on processors that share it perfectly. */
double px_seconds_without_table(const px_table_query *query, size_t count);

#endif
