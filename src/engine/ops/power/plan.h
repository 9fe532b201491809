/* The cost model: from measured costs to windows, cuts and a predicted time. It is pure: no MPI,
 * no clock and no I/O. */
#ifndef PX_PLAN_H
#define PX_PLAN_H

#include "arith/recode/recode.h"
#include "tune/costs.h"

typedef struct {
    px_costs costs; /* on rank 0 */
    px_lanes_costs lanes;
    bool only_lanes; /* however few the requests are */
    px_link link;
    const px_pace *paces; /* by rank; NULL if all are equal */
    const px_recoding *recoding;
    int window;            /* 0 to choose it */
    double density;        /* 0 for the recoding's own */
    double sparsity;       /* if not 0, no recoding has a higher density */
    size_t bits;           /* digit positions, at least 1 */
    size_t count;          /* requests */
    int ranks;             /* at most this many */
    bool keep_empty_parts; /* so that every rank stays in the plan */
    const size_t *cuts;    /* for the schedule `cuts`: ranks - 1 of them, rising */
} px_query;

/* A part holds the bits from the end of the part before it. */
typedef struct {
    double point; /* its end in the real-valued model */
    size_t end;
    int window;
    int rank; /* that computes it */
} px_part;

/* What one rank does for one request. */
typedef struct {
    int part;
    double seconds; /* of computing, if it were as fast as rank 0 */
} px_assignment;

/* How partial results reach rank 0. */
typedef enum {
    PX_COMBINE_TREE,  /* in pairs: the shortest tail when all end together */
    PX_COMBINE_CHAIN, /* from the last rank to the first: one addition when they end in turn */
    PX_COMBINE_GATHER /* rank 0 adds them one by one */
} px_combining;

typedef struct {
    int ranks; /* really used */
    int part_count;
    px_part *parts;             /* from the low bits up */
    px_assignment *assignments; /* by rank */
    px_combining combining;
    double seconds; /* predicted, for all the requests */
    double slack;   /* how much of that the other ranks spend idle; 0 if unknown */
    int group_size; /* of the ranks that share one request, where groups of them do */

    /* Only where each rank computes whole requests. */
    double request_seconds; /* the mean, on one rank */
    size_t step;            /* requests that a rank takes together, at least */
    size_t lane_width;      /* 1 without lanes */
    /* The quickest way with so many requests that do not fill the lanes. */
    struct {
        size_t together; /* that go first, into one register; 0 to take one by itself */
        double seconds;  /* of all */
    } tails[PX_WIDEST_LANES];
} px_plan;

/* An empty plan with room for this many ranks. False if out of memory; px_free its `parts` in
 * any case. */
bool px_plan_init(px_plan *plan, int ranks);

static inline double px_pace_of(const px_query *query, int rank) {
    return query->paces ? query->paces[rank].usual : 1;
}

/* From the start of an element's send until it has arrived. */
static inline double px_element_arrival(const px_query *query) {
    return px_arrival_seconds(&query->link, query->costs.element_bytes);
}

/* What one of a stream of elements costs its sender. */
static inline double px_element_send(const px_query *query) {
    return px_send_seconds(&query->link, query->costs.element_bytes);
}

static inline size_t px_part_start(const px_plan *plan, int part) {
    return part > 0 ? plan->parts[part - 1].end : 0;
}

static inline double px_split_seconds(const px_query *query) {
    return query->recoding->splits ? query->costs.split : 0;
}

/* The widths that the query leaves open: both 0 for a recoding without one. */
int px_narrowest_window(const px_query *query);
int px_widest_window(const px_query *query);

/* Additions per digit position. */
double px_density(const px_query *query, int window);

/* The time to multiply by `bits` bits at the best width, which goes to *window if not NULL. */
double px_multiply_seconds(const px_query *query, double bits, int *window);

/* Whole requests on one rank: in lanes, if the query has them. */
void px_plan_whole(px_plan *plan, const px_query *query);

/* The time of `count` of such a plan's requests, when one rank computes them together. */
double px_whole_seconds(const px_plan *plan, size_t count);

/* Rounds the points to cuts, drops empty parts and picks each part's width. Takes one rank per
 * part: rank 0, which starts first, gets the top part, rank 1 the next, and so on. */
void px_plan_round(px_plan *plan, const px_query *query);

/* These set the points of query->ranks parts, and round them: for equal lengths, or for equal times
 * when each part is multiplied and then doubled into place (Lara et al. 2012, for any recoding). Of
 * unequal ranks, the faster takes the higher part. */
void px_cut_uniform(px_plan *plan, const px_query *query);
void px_cut_balanced(px_plan *plan, const px_query *query);

/* Gives the higher parts to the faster ranks instead. Equal ranks keep their order. */
void px_plan_assign_by_pace(px_plan *plan, const px_query *query);

/* The time of one request when each rank computes its part. */
double px_parts_seconds(const px_plan *plan, const px_query *query);

/* Sets the plan's time, and its combining to the quicker of a tree and a chain. */
void px_plan_combine(px_plan *plan, const px_query *query);

/* Lara's optimal counts: sections 3.1 and 4, the latter with its Eq. 17 corrected. */
int px_uniform_optimum(const px_query *query);
int px_balanced_optimum(const px_query *query);

/* The rounds of a binomial tree over this many ranks. */
static inline int px_tree_depth(int ranks) {
    return ranks > 1 ? 32 - __builtin_clz((unsigned)ranks - 1) : 0;
}

#endif
