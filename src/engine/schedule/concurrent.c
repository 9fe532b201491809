/* Concurrent precomputation (Al-Somani 2015). In each wave of up to one request per rank, rank i
 * doubles request i's base to the start of every part. Then, request by request, rank j multiplies
 * part j by its point, and rank 0 adds the results. */
#include "schedule/schedule.h"

/* Extra element j is this rank's own base at part j; element size + i is its point of request i. */
static void precompute(px_lane *lane, size_t index) {
    px_group *group = lane->group;
    const px_plan *plan = lane->plan;
    group->ops->load(group, lane->extra, px_lane_request(lane, index));
    for (int j = 1; j < plan->part_count; j++) {
        group->ops->dbl(group, px_lane_extra(lane, (size_t)j), px_lane_extra(lane, (size_t)j - 1),
                        px_part_start(plan, j) - px_part_start(plan, j - 1));
    }
    if (group->ops->prepare && plan->part_count > 1) {
        group->ops->prepare(group, px_lane_extra(lane, 1), (size_t)plan->part_count - 1);
    }
}

static mp_limb_t *point_of(const px_lane *lane, int owner) {
    return px_lane_extra(lane, (size_t)lane->comm.size + (size_t)owner);
}

static void share_points(px_lane *lane, int owner) {
    const px_comm *comm = &lane->comm;
    if (comm->rank != owner) {
        px_recv(comm, owner, point_of(lane, owner), px_element_bytes(lane));
        return;
    }
    for (int j = 0; j < comm->size; j++) {
        if (j == owner) {
            px_element_copy(lane->group, point_of(lane, owner), px_lane_extra(lane, (size_t)j));
        } else {
            px_send(comm, j, px_lane_extra(lane, (size_t)j), px_element_bytes(lane));
        }
    }
}

static void run_concurrent(px_lane *lane, size_t count) {
    const int rank = lane->comm.rank;
    const px_part *part = &lane->plan->parts[rank];
    for (size_t first = 0; first < count; first += (size_t)lane->comm.size) {
        const int wave = (int)PX_MIN(count - first, (size_t)lane->comm.size);
        px_broadcast(&lane->comm, px_lane_request(lane, first),
                     (size_t)wave * px_request_bytes(lane));
        if (rank < wave) {
            precompute(lane, first + (size_t)rank);
        }
        for (int owner = 0; owner < wave; owner++) {
            share_points(lane, owner);
        }
        for (int owner = 0; owner < wave; owner++) {
            px_lane_take_scalar(lane, first + (size_t)owner);
            px_multiply(&lane->multiplier, lane->sum, point_of(lane, owner),
                        px_part_start(lane->plan, rank), part->end, 0, part->window);
            px_lane_combine(lane, lane->sum, PX_COMBINE_GATHER, 0);
            px_lane_finish(lane, first + (size_t)owner, lane->sum);
        }
    }
}

/* Al-Somani's Eq. 7, with a whole precomputation charged to a wave that is not full. */
static void plan_concurrent(px_plan *plan, const px_query *query) {
    const px_costs *costs = &query->costs;
    px_points_uniform(plan, query);
    px_plan_round(plan, query);
    const double others = plan->ranks - 1;
    const double length = (double)query->bits / plan->ranks;
    const double waves = (double)px_ceil_div(query->count, (size_t)plan->ranks);
    const double per_wave =
        others * length * costs->dbl + (px_tree_depth(plan->ranks) + others) * costs->message;
    const double per_request =
        px_multiply_seconds(query, length, NULL) + others * costs->add + costs->convert;
    plan->seconds = waves * per_wave + (double)query->count * per_request;
}

static size_t two_per_rank(const px_lane *lane) {
    return 2 * (size_t)lane->plan->ranks;
}

const px_schedule px_concurrent = {
    .name = "concurrent",
    .summary = "many requests: precompute side by side, then share each (Al-Somani 2015)",
    .plan = plan_concurrent,
    .run = run_concurrent,
    .points = px_points_uniform,
    .extra_elements = two_per_rank,
};
