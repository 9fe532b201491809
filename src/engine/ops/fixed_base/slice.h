/* One processor's part of a fixed base's table: the comb for one run of the scalar's bits. */
#ifndef PX_SLICE_H
#define PX_SLICE_H

#include "arith/lanes/comb.h"
#include "ops/fixed_base/plan.h"
#include "ops/tasks.h"

/* Everything that the ranks must agree on. The ends of the copies' shares follow it. */
typedef struct {
    px_table_plan plan;
    px_table_query query;
    px_method arithmetic;     /* the group's kernel and coordinates */
    char lanes[PX_NAME_SIZE]; /* empty without lanes */
    bool on_threads;          /* the plan's ranks are threads of rank 0 */
} px_table_recipe;

/* A copy's share of a call is in proportion to its end less that of the copy before it. */
static inline uint32_t *px_share_ends(px_table_recipe *recipe) {
    return (uint32_t *)(recipe + 1);
}

typedef struct {
    px_executor *executor;
    int member;
    const px_table_plan *plan;
    const uint32_t *ends;
    const px_domain *domain;
    px_comm comm;
    px_poller poller;
    px_group *group;      /* it owns the limbs and values below */
    px_comb_table *table; /* NULL while the lanes serve */
    px_lane_comb *lanes;
    px_error error;  /* of building it */
    mp_limb_t *base; /* the table's base times 2 to the slice's lowest bit, prepared */
    mp_limb_t *spare, *flat;

    /* Room for one round of requests. */
    size_t capacity;
    mp_limb_t *scalars, *sums, *received;
    px_value *values; /* PX_LANES_MAX_REQUESTS */
} px_slice;

/* Builds this rank's part, or one thread's, or else sets its error. Clear the slice in any case. */
void px_slice_build(px_slice *slice, px_executor *executor, int member, const px_value *base);
void px_slice_clear(px_slice *slice);

/* How many processors take part in a call of `count` >= 1 requests. */
static inline int px_table_callees(const px_table_plan *plan, size_t count) {
    return plan->slices * (int)px_table_copies(plan, count);
}

/* Each of those processors calls this, for scalars 0 <= k < 2^bits. All but the first need only the
 * call's count. If the computation is cancelled, every message is still sent, and the results are
 * arbitrary. */
void px_slice_run(px_slice *slice, const px_batch *call);

#endif
