/* Concurrent precomputation (Al-Somani 2015). In each wave of up to one request per rank, rank i
 * doubles request i's base to the start of every part. Then, request by request, rank j multiplies
 * part j by its point, and rank 0 adds the results. */
#include "ops/power/schedules/schedule.h"

/* The state's element j is this rank's own base at part j; element size + i is its point of request
 * i. */
static void precompute(px_worker *worker, size_t index) {
    px_group *group = worker->group;
    const px_plan *plan = worker->plan;
    group->ops->load(group, worker->state, px_worker_request(worker, index));
    for (int j = 1; j < plan->part_count; j++) {
        group->ops->dbl(group, px_worker_element(worker, (size_t)j),
                        px_worker_element(worker, (size_t)j - 1),
                        px_part_start(plan, j) - px_part_start(plan, j - 1));
    }
    if (group->ops->prepare && plan->part_count > 1) {
        group->ops->prepare(group, px_worker_element(worker, 1), (size_t)plan->part_count - 1);
    }
}

static mp_limb_t *point_of(const px_worker *worker, int owner) {
    return px_worker_element(worker, (size_t)worker->comm.size + (size_t)owner);
}

static void share_points(px_worker *worker, int owner) {
    const px_comm *comm = &worker->comm;
    if (comm->rank != owner) {
        px_recv(comm, owner, point_of(worker, owner), px_element_bytes(worker));
        return;
    }
    for (int j = 0; j < comm->size; j++) {
        if (j == owner) {
            px_element_copy(worker->group, point_of(worker, owner),
                            px_worker_element(worker, (size_t)j));
        } else {
            px_send(comm, j, px_worker_element(worker, (size_t)j), px_element_bytes(worker));
        }
    }
}

static void run_concurrent(px_worker *worker, size_t count) {
    const int rank = worker->comm.rank;
    const px_part *part = &worker->plan->parts[rank];
    for (size_t first = 0; first < count; first += (size_t)worker->comm.size) {
        const int wave = (int)PX_MIN(count - first, (size_t)worker->comm.size);
        for (int owner = 0; owner < wave; owner++) {
            px_worker_scatter(worker, first + (size_t)owner, true);
        }
        if (rank < wave) {
            precompute(worker, first + (size_t)rank);
        }
        for (int owner = 0; owner < wave; owner++) {
            share_points(worker, owner);
        }
        for (int owner = 0; owner < wave; owner++) {
            px_worker_take_scalar(worker, first + (size_t)owner);
            px_multiply(&worker->multiplier, worker->sum, point_of(worker, owner),
                        px_part_start(worker->plan, rank), part->end, 0, part->window);
            px_worker_combine(worker, worker->sum, PX_COMBINE_GATHER, 0);
            px_worker_finish(worker, first + (size_t)owner, worker->sum);
        }
    }
}

/* Al-Somani's Eq. 7, with a whole precomputation charged to a wave that is not full. */
static void plan_concurrent(px_plan *plan, const px_query *query) {
    const px_costs *costs = &query->costs;
    px_cut_uniform(plan, query);
    const double others = plan->ranks - 1;
    const double length = (double)query->bits / plan->ranks;
    const double waves = (double)px_ceil_div(query->count, (size_t)plan->ranks);
    const double per_wave = others * length * costs->dbl +
                            (px_tree_depth(plan->ranks) + others) * px_element_arrival(query);
    const double per_request =
        px_multiply_seconds(query, length, NULL) + others * costs->add + costs->convert;
    plan->seconds = waves * per_wave + (double)query->count * per_request;
}

static size_t two_per_rank(const px_worker *worker) {
    return 2 * (size_t)worker->plan->ranks * px_element_bytes(worker);
}

const px_schedule px_concurrent = {
    .name = "concurrent",
    .summary = "many requests: precompute side by side, then share each (Al-Somani 2015)",
    .plan = plan_concurrent,
    .run = run_concurrent,
    .state_bytes = two_per_rank,
};
