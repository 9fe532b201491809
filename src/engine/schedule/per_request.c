/* Whole requests, dealt to the ranks in turn: the plain baseline for a batch. */
#include "schedule/schedule.h"

static void compute(px_lane *lane, size_t index) {
    px_lane_begin(lane, index);
    px_lane_multiply(lane, lane->sum, 0);
    lane->group->ops->store(lane->group, px_lane_result(lane, index), lane->sum);
}

static void lead(px_lane *lane, size_t count) {
    const size_t size = (size_t)lane->comm.size;
    for (size_t i = 0; i < count; i++) {
        if (i % size != 0) {
            px_send(&lane->comm, (int)(i % size), px_lane_request(lane, i), px_request_bytes(lane));
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (i % size == 0) {
            compute(lane, i);
        } else {
            px_recv(&lane->comm, (int)(i % size), px_lane_result(lane, i),
                    lane->flat_limbs * sizeof(mp_limb_t));
        }
        px_lane_stamp(lane, i);
    }
}

static void follow(px_lane *lane, size_t count) {
    const size_t size = (size_t)lane->comm.size;
    for (size_t i = (size_t)lane->comm.rank; i < count; i += size) {
        px_recv(&lane->comm, 0, px_lane_request(lane, i), px_request_bytes(lane));
    }
    for (size_t i = (size_t)lane->comm.rank; i < count; i += size) {
        compute(lane, i);
        px_send(&lane->comm, 0, px_lane_result(lane, i), lane->flat_limbs * sizeof(mp_limb_t));
    }
}

static void run_per_request(px_lane *lane, size_t count) {
    (lane->comm.rank == 0 ? lead : follow)(lane, count);
}

static void plan_per_request(px_plan *plan, const px_query *query) {
    px_plan_whole(plan, query);
    const size_t ranks = PX_MIN((size_t)query->ranks, query->count);
    const size_t own = px_ceil_div(query->count, ranks);
    plan->ranks = (int)ranks;
    plan->seconds *= (double)own / (double)query->count;
    if (ranks > 1) {
        plan->seconds +=
            2 * (query->costs.message + (double)(query->count - own) * query->costs.send);
    }
}

static int one_each(const px_query *query) {
    return (int)PX_MIN(query->count, PX_MAX_RANKS);
}

const px_schedule px_per_request = {
    .name = "per-request",
    .summary = "many requests: each processor takes whole ones",
    .automatic = true,
    .plan = plan_per_request,
    .run = run_per_request,
    .paper_ranks = one_each,
};
