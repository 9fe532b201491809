/* The steps that schedules are made of. */
#include "base/clock.h"
#include "schedule/schedule.h"

void px_lane_take_scalar(px_lane *lane, size_t index) {
    px_multiplier_take(&lane->multiplier, px_lane_request(lane, index) + lane->flat_limbs,
                       lane->scalar_limbs);
}

void px_lane_begin(px_lane *lane, size_t index) {
    lane->group->ops->load(lane->group, lane->base, px_lane_request(lane, index));
    px_lane_take_scalar(lane, index);
}

void px_lane_multiply(px_lane *lane, mp_limb_t *r, int part) {
    const px_part *own = &lane->plan->parts[part];
    const size_t start = px_part_start(lane->plan, part);
    px_multiply(&lane->multiplier, r, lane->base, start, own->end, start, own->window);
}

void px_lane_add_from(px_lane *lane, mp_limb_t *sum, int from) {
    px_recv(&lane->comm, from, lane->incoming, px_element_bytes(lane));
    lane->group->ops->add(lane->group, sum, sum, lane->incoming);
}

void px_lane_combine(px_lane *lane, mp_limb_t *sum, px_combining combining, int root) {
    const int rank = lane->comm.rank;
    const int size = lane->comm.size;
    int parent = root;
    if (combining == PX_COMBINE_TREE) {
        int step = 1;
        for (; step < size - root && !((rank - root) & step); step *= 2) {
            if (rank + step < size) {
                px_lane_add_from(lane, sum, rank + step);
            }
        }
        parent = rank - step;
    } else if (combining == PX_COMBINE_CHAIN) {
        if (rank + 1 < size) {
            px_lane_add_from(lane, sum, rank + 1);
        }
        parent = rank - 1;
    } else {
        for (int from = size - 1; rank == root && from > root; from--) {
            px_lane_add_from(lane, sum, from);
        }
    }
    if (rank != root) {
        px_send(&lane->comm, parent, sum, px_element_bytes(lane));
    }
}

void px_lane_stamp(px_lane *lane, size_t index) {
    if (lane->finished) {
        lane->finished[index] = px_now();
    }
}

void px_lane_finish(px_lane *lane, size_t index, const mp_limb_t *sum) {
    if (lane->comm.rank == 0) {
        lane->group->ops->store(lane->group, px_lane_result(lane, index), sum);
        px_lane_stamp(lane, index);
    }
}

void px_run_parts(px_lane *lane, size_t count) {
    for (size_t i = 0; i < count; i++) {
        px_broadcast(&lane->comm, px_lane_request(lane, i), px_request_bytes(lane));
        px_lane_begin(lane, i);
        px_lane_multiply(lane, lane->sum, lane->plan->part_count - 1 - lane->comm.rank);
        px_lane_combine(lane, lane->sum, lane->plan->combining, 0);
        px_lane_finish(lane, i, lane->sum);
    }
}
