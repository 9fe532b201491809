/* Parts of equal cost (Lara et al. 2012, section 4). With `binary` on a curve this is
 * postcomputation (Al-Somani and Ibrahim 2009); with `wnaf` on two ranks, the split of Negre and
 * Robert (2015). */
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
