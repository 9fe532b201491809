/* Parts of equal cost (Lara et al. 2012, section 4). With `binary` on a curve this is
 * postcomputation (Al-Somani and Ibrahim 2009); with `wnaf` on two ranks, the split of Negre and
 * Robert (2015). */
#include "schedule/schedule.h"

static void plan_balanced(px_plan *plan, const px_query *query) {
    px_points_balanced(plan, query);
    px_plan_round(plan, query);
    plan->combining = PX_COMBINE_TREE;
    plan->seconds = (double)query->count * px_parts_seconds(plan, query);
}

const px_schedule px_balanced = {
    .name = "balanced",
    .summary = "parts of equal cost (Lara 2012, section 4)",
    .automatic = true,
    .plan = plan_balanced,
    .run = px_run_parts,
    .points = px_points_balanced,
    .paper_ranks = px_balanced_optimum,
};
