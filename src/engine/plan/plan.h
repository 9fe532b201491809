/* The cost model: from measured costs to windows, cuts and a predicted time. It is pure: no MPI,
 * no clock and no I/O. */
#ifndef PX_PLAN_H
#define PX_PLAN_H

#include "recode/recode.h"

/* In seconds. */
typedef struct {
    double dbl, add, add_prepared;
    double table_fixed, table_entry; /* n > 1 odd multiples cost table_fixed + n * table_entry */
    double ladder_step;
    double split;      /* of a scalar into two halves */
    double product;    /* of a dependent chain of modular products */
    double convert;    /* one load and one store */
    double message;    /* from the start of a send until the element has arrived */
    double send;       /* what one of a stream of sends costs the sender */
    double contention; /* the share by which a busy neighbour slows a processor */
    size_t element_bytes;
} px_costs;

typedef struct {
    px_costs costs;
    const px_recoding *recoding;
    int window;     /* 0 to choose it */
    double density; /* 0 for the recoding's own */
    size_t bits;    /* digit positions, at least 1 */
    size_t count;   /* requests */
    int ranks;      /* at most this many */
} px_query;

/* A part holds the bits from the end of the part before it. */
typedef struct {
    double point; /* its end in the real-valued model */
    size_t end;
    int window;
} px_part;

/* How partial results reach rank 0. */
typedef enum {
    PX_COMBINE_TREE,  /* in pairs: the shortest tail when all end together */
    PX_COMBINE_CHAIN, /* from the last rank to the first: one addition when they end in turn */
    PX_COMBINE_GATHER /* rank 0 adds them one by one */
} px_combining;

typedef struct {
    int ranks; /* really used */
    int part_count;
    px_part *parts; /* from the low bits up; the caller gives room for query->ranks + 1 */
    px_combining combining;
    double seconds; /* predicted, for all the requests */
    double slack;   /* how much of that the other ranks spend idle; 0 if unknown */
} px_plan;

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

/* One part on one rank. */
void px_plan_whole(px_plan *plan, const px_query *query);

/* These set the real-valued points of query->ranks parts: equal lengths, or equal times when each
 * part is multiplied and then doubled into place (Lara et al. 2012, for any recoding). */
void px_points_uniform(px_plan *plan, const px_query *query);
void px_points_balanced(px_plan *plan, const px_query *query);

/* Rounds the points to cuts, drops empty parts, picks each part's width, and takes one rank per
 * part. */
void px_plan_round(px_plan *plan, const px_query *query);

/* The time of one request when rank r computes the r-th part from the top. */
double px_parts_seconds(const px_plan *plan, const px_query *query);

/* Lara's optimal counts: sections 3.1 and 4, the latter with its Eq. 17 corrected. */
int px_uniform_optimum(const px_query *query);
int px_balanced_optimum(const px_query *query);

/* The rounds of a binomial tree over this many ranks. */
int px_tree_depth(int ranks);

#endif
