/* The cost model of an MSM: which algorithm, and how ranks share the terms and the bit positions.
 * It is pure: no MPI, no clock and no I/O. */
#ifndef PX_MSM_PLAN_H
#define PX_MSM_PLAN_H

#include "ops/msm/algorithms/tile.h"
#include "tune/costs.h"

typedef enum {
    PX_SPLIT_AUTO, /* as many ranks as pay; the others use all that are offered */
    PX_SPLIT_TERMS,
    PX_SPLIT_WINDOWS,
    PX_SPLIT_TILES
} px_msm_split;

typedef struct {
    px_costs group;
    px_adder_costs adders[2]; /* the group's own, and that in vector lanes */
    px_processors processors;
    bool on_curve;
    size_t split_bits; /* of the endomorphism's halves; 0 if it may not be used */
    size_t record_bytes;

    size_t count;
    size_t bits;      /* of the longest scalar */
    double mean_bits; /* of all */

    int ranks, threads; /* at most */
    px_msm_split split;
    unsigned algorithms; /* a mask of 1 << px_msm_algorithm */
    int window;          /* 0 to choose it */

    bool local;      /* no term travels */
    double requests; /* that prepared terms will serve; 0 for other terms */
    double memory;   /* for their copies on each rank, in bytes */
} px_msm_query;

/* The ranks form a grid. The `bit_parts` ranks of a column hold the same terms, and each sums a
 * range of their bit positions. Rank 0 serves the last column first, and is in column 0. */
typedef struct {
    px_msm_method method;
    bool lanes;
    int columns, bit_parts;
    int threads;       /* that share the terms of each rank */
    size_t count;      /* of the terms that it was made for */
    size_t positions;  /* of the longest scalar's digits */
    double term_ratio; /* a column's terms over those of the column that is served before it */
    double bit_ratio;  /* a range's length over that of the range below it */
    size_t rounds;     /* that the terms are taken in, so that a rank's memory stays bounded */
    double seconds;    /* predicted for all rounds; infinite if nothing fits the query */
    double build_seconds, bytes; /* of prepared terms, on the rank that has the most */
} px_msm_plan;

px_msm_plan px_plan_msm(const px_msm_query *query);

static inline int px_msm_ranks(const px_msm_plan *plan) {
    return plan->columns * plan->bit_parts;
}

/* Sets how many of a round's terms each column gets. `paces` is NULL if the ranks are equal. */
void px_msm_deal(size_t *counts, const px_msm_plan *plan, size_t count, const px_pace *paces);
/* The lowest bit position of a range; `positions` for the one past the last. */
size_t px_msm_cut(const px_msm_plan *plan, int part);

#endif
