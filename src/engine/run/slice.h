/* One processor's part of a fixed base's table: the comb for one run of the scalar's bits. */
#ifndef PX_SLICE_H
#define PX_SLICE_H

#include "arith/lanes/comb.h"
#include "plan/table.h"
#include "ranks/comm.h"

/* Everything that the ranks must agree on. Pointer-free. */
typedef struct {
    px_table_plan plan;
    char kernel[PX_NAME_SIZE], coords[PX_NAME_SIZE]; /* of the group; coords may be empty */
    char lanes[PX_NAME_SIZE];                        /* empty without lanes */
    bool on_threads;                                 /* the plan's ranks are threads of rank 0 */
} px_table_recipe;

typedef struct {
    const px_table_plan *plan;
    const px_domain *domain;
    px_comm comm;
    px_poller poller;
    px_group *group;
    px_comb_table *table; /* NULL while the lanes serve */
    px_lane_comb *lanes;
    mp_limb_t *base; /* the table's base times 2 to the slice's lowest bit, prepared */
    mp_limb_t *spare, *flat;

    /* Room for one round of requests. */
    size_t capacity;
    mp_limb_t *scalars, *sums, *received;
    px_value values[PX_LANES_MAX_REQUESTS];
} px_slice;

/* Builds the part of the processor comm.rank. The slice, the recipe and the domain must stay in
 * place. Clear the slice in any case. */
bool px_slice_build(px_slice *slice, const px_table_recipe *recipe, const px_domain *domain,
                    const px_value *base, px_comm comm, px_cancel *cancel, px_error *error);
void px_slice_clear(px_slice *slice);

/* The requests of one call: results[order[i]] = tasks[order[i]].k * base, for 0 <= k < 2^bits. */
typedef struct {
    const px_request *tasks;
    px_value *results;
    const size_t *order;
    size_t count;
} px_table_call;

/* How many processors take part in a call of `count` >= 1 requests. */
static inline int px_table_callees(const px_table_plan *plan, size_t count) {
    return plan->slices * (int)px_table_copies(plan, count);
}

/* Each of those processors calls this. All but the first need only the call's count. If the
 * computation is cancelled, every message is still sent, and the results are arbitrary. */
void px_slice_run(px_slice *slice, const px_table_call *call);

#endif
