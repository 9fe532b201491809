/* A schedule in which each part takes half of the bits that are left. See docs/developing.md. */
#include "ops/power/schedules/schedule.h"

static void plan_halving(px_plan *plan, const px_query *query) {
    double left = (double)query->bits;
    plan->part_count = query->ranks;
    for (int i = 0; i < query->ranks; i++) {
        left = i + 1 < query->ranks ? left / 2 : 0;
        plan->parts[i].point = (double)query->bits - left;
    }
    px_plan_round(plan, query);
    px_plan_combine(plan, query);
}

const px_schedule px_halving = {
    .name = "halving",
    .summary = "each part takes half of the bits that are left",
    .plan = plan_halving,
    .run = px_run_parts,
};
