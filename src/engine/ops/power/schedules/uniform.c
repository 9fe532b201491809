/* Parts of equal length (Lara et al. 2012, section 3). */
#include "ops/power/schedules/schedule.h"

static void plan_uniform(px_plan *plan, const px_query *query) {
    px_cut_uniform(plan, query);
    px_plan_combine(plan, query);
}

static void plan_gather(px_plan *plan, const px_query *query) {
    plan_uniform(plan, query);
    plan->combining = PX_COMBINE_GATHER;
    plan->seconds = (double)query->count * px_parts_seconds(plan, query);
}

const px_schedule px_uniform = {
    .name = "uniform",
    .summary = "parts of equal length, combined while the top part still doubles",
    .plan = plan_uniform,
    .run = px_run_parts,
    .paper_ranks = px_uniform_optimum,
};

const px_schedule px_uniform_gather = {
    .name = "uniform-gather",
    .summary = "parts of equal length, all combined at the end (Lara 2012, Algorithm 2)",
    .plan = plan_gather,
    .run = px_run_parts,
    .paper_ranks = px_uniform_optimum,
};
