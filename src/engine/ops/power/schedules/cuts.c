/* The user's own partition. */
#include "ops/power/schedules/schedule.h"

static void plan_cuts(px_plan *plan, const px_query *query) {
    plan->part_count = query->ranks;
    for (int i = 0; i < query->ranks; i++) {
        plan->parts[i].point = (double)(i + 1 < query->ranks ? query->cuts[i] : query->bits);
    }
    px_plan_round(plan, query);
    px_plan_combine(plan, query);
}

const px_schedule px_given_cuts = {
    .name = "cuts",
    .summary = "the parts that --cuts gives",
    .special = true,
    .plan = plan_cuts,
    .run = px_run_parts,
};
