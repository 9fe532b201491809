/* The scalable mapping of Al-Somani, Fayoumi and Ibrahim (2014), as a reconstruction. Parts are
 * of equal length, so a higher one costs more doublings. Requests go in pairs, and a rank that has
 * a high part of the first has a low part of the second. */
#include "ops/power/schedules/schedule.h"

static void run_paired(px_worker *worker, size_t count) {
    const int parts[2] = {worker->comm.size - 1 - worker->comm.rank, worker->comm.rank};
    for (size_t first = 0; first < count; first += 2) {
        const size_t pair = PX_MIN(count - first, 2);
        for (size_t i = 0; i < pair; i++) {
            px_worker_scatter(worker, first + i, i == 1);
        }
        for (size_t i = 0; i < pair; i++) {
            px_worker_begin(worker, first + i);
            px_worker_multiply(worker, px_worker_element(worker, i), parts[i]);
        }
        for (size_t i = 0; i < pair; i++) {
            px_worker_combine(worker, px_worker_element(worker, i), PX_COMBINE_TREE, 0);
            px_worker_finish(worker, first + i, px_worker_element(worker, i));
        }
    }
}

static void plan_paired(px_plan *plan, const px_query *query) {
    const px_costs *costs = &query->costs;
    px_cut_uniform(plan, query);
    const double length = (double)query->bits / plan->ranks;
    const double each = px_multiply_seconds(query, length, NULL) + costs->convert +
                        px_tree_depth(plan->ranks) * (px_element_arrival(query) + costs->add);
    const double pairs = (double)px_ceil_div(query->count, 2);
    plan->seconds = (double)query->count * each + pairs * (plan->ranks - 1) * length * costs->dbl;
}

static size_t one_pair(const px_worker *worker) {
    return 2 * px_element_bytes(worker);
}

const px_schedule px_paired = {
    .name = "paired",
    .summary = "many requests: equal parts, mirrored within pairs (Al-Somani et al. 2014)",
    .plan = plan_paired,
    .run = run_paired,
    .state_bytes = one_pair,
};
