/* Parts of equal cost (Lara et al. 2012, section 4). With `binary` on a curve this is
 * postcomputation (Al-Somani and Ibrahim 2009); with `wnaf` on two ranks, the split of Negre and
 * Robert (2015). */
#include <math.h>

#include "ops/power/schedules/schedule.h"

/* The paper's plan for equal ranks says how many can be used. Unequal ones then share the scalar
 * anew, and one that is too slow to reach its part in time gets an empty one. */
static void plan_balanced(px_plan *plan, const px_query *query) {
    px_query own = *query;
    own.paces = NULL;
    px_cut_balanced(plan, &own);
    own.paces = query->paces;
    own.ranks = plan->ranks;
    bool unequal = false;
    for (int rank = 1; rank < own.ranks; rank++) {
        unequal |= px_pace_of(query, rank) != 1;
    }
    if (unequal) {
        own.keep_empty_parts = true;
        px_cut_balanced(plan, &own);
        px_plan_assign_by_pace(plan, &own);
    }
    const px_costs *costs = &query->costs;
    plan->combining = PX_COMBINE_TREE;
    plan->seconds = (double)query->count * px_parts_seconds(plan, query);
    plan->assignments[0].seconds +=
        costs->convert + px_tree_depth(plan->ranks) * (px_element_send(query) + costs->add);
}

const px_schedule px_balanced = {
    .name = "balanced",
    .summary = "parts of equal cost (Lara 2012, section 4)",
    .automatic = true,
    .follows_paces = true,
    .plan = plan_balanced,
    .run = px_run_parts,
    .paper_ranks = px_balanced_optimum,
};

/* Past its best rank count the paper keeps the points that round to the same bit. */
static void plan_gather(px_plan *plan, const px_query *query) {
    px_query own = *query;
    own.paces = NULL;
    own.keep_empty_parts = true;
    px_cut_balanced(plan, &own);
    for (px_assignment *a = plan->assignments; a < plan->assignments + plan->ranks; a++) {
        a->seconds = fmax(a->seconds, (double)px_part_start(plan, a->part) * query->costs.dbl);
    }
    plan->combining = PX_COMBINE_GATHER;
    plan->seconds = (double)query->count * px_parts_seconds(plan, query);
}

/* Algorithm 2 doubles up to a part before it looks at the bits, so no rank is ever idle. */
static void run_gather(px_worker *worker, size_t count) {
    px_group *group = worker->group;
    const int own = worker->plan->assignments[worker->comm.rank].part;
    const px_part *part = &worker->plan->parts[own];
    const size_t start = px_part_start(worker->plan, own);
    for (size_t i = 0; i < count; i++) {
        px_worker_scatter(worker, i, false);
        px_worker_begin(worker, i);
        px_double_in_place(group, worker->base, start);
        if (start > 0 && group->ops->prepare) {
            group->ops->prepare(group, worker->base, 1);
        }
        px_multiply(&worker->multiplier, worker->sum, worker->base, start, part->end, 0,
                    part->window);
        px_worker_combine(worker, worker->sum, PX_COMBINE_GATHER, 0);
        px_worker_finish(worker, i, worker->sum);
    }
}

const px_schedule px_balanced_gather = {
    .name = "balanced-gather",
    .summary = "balanced parts, even empty ones, all combined at the end (Lara 2012, Figure 3)",
    .special = true,
    .plan = plan_gather,
    .run = run_gather,
    .paper_ranks = px_balanced_optimum,
};
