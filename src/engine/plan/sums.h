/* The cost model of a sum of many terms: which algorithm, and how ranks share the terms and the bit
 * positions. It is pure, like the rest of this folder. */
#ifndef PX_PLAN_SUMS_H
#define PX_PLAN_SUMS_H

#include "arith/recode/sums/sum.h"
#include "plan/plan.h"

/* In seconds. A batch of n additions takes batch_fixed + n * add. */
typedef struct {
    double add, batch_fixed;
    double load, unload; /* of one value */
    size_t row_bytes;    /* 0 if there is no such adder, or it may not be used */
    size_t batch;
} px_adder_costs;

typedef struct {
    double latency, per_byte;
} px_link_costs;

typedef enum {
    PX_SPLIT_AUTO, /* as many ranks as pay; the others use all that are offered */
    PX_SPLIT_TERMS,
    PX_SPLIT_WINDOWS,
    PX_SPLIT_TILES
} px_sum_split;

typedef struct {
    px_costs group;
    px_adder_costs adders[2]; /* the group's own, and that in vector lanes */
    px_link_costs local, remote;
    int first_remote; /* the first rank on another node than rank 0; 0 if there is none */
    bool on_curve;
    size_t split_bits; /* of the endomorphism's halves; 0 if it may not be used */
    size_t record_bytes;

    size_t count;
    size_t bits;      /* of the longest scalar */
    double mean_bits; /* of all */

    int ranks, threads; /* at most */
    px_sum_split split;
    unsigned algorithms; /* a mask of 1 << px_sum_algorithm */
    int window;          /* 0 to choose it */
} px_sum_query;

/* The ranks form a grid. The `bit_parts` ranks of a column hold the same terms, and each sums a
 * range of their bit positions. Rank 0 serves the last column first, and is in column 0. */
typedef struct {
    px_sum_method method;
    bool lanes;
    int columns, bit_parts;
    int threads;       /* that share the terms of each rank */
    size_t positions;  /* of the longest scalar's digits */
    double term_ratio; /* a column's terms over those of the column that is served before it */
    double bit_ratio;  /* a range's length over that of the range below it */
    size_t rounds;     /* that the terms are taken in, so that a rank's memory stays bounded */
    double seconds;    /* predicted for all rounds; infinite if nothing fits the query */
} px_sum_plan;

px_sum_plan px_plan_sum(const px_sum_query *query);

static inline int px_sum_ranks(const px_sum_plan *plan) {
    return plan->columns * plan->bit_parts;
}

/* How many of a round's terms go to the first `served` columns that rank 0 serves. */
size_t px_sum_terms_before(const px_sum_plan *plan, size_t count, int served);
/* The lowest bit position of a range; `positions` for the one past the last. */
size_t px_sum_cut(const px_sum_plan *plan, int part);

#endif
