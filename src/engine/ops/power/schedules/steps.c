#include "base/clock.h"
#include "ops/power/schedules/schedule.h"

void px_worker_recv(px_worker *worker, int from, void *data, size_t bytes) {
    const double start = worker->timed ? px_now() : 0;
    px_recv(&worker->comm, from, data, bytes);
    worker->waited += worker->timed ? px_now() - start : 0;
}

typedef struct {
    size_t first, count;
} limb_range;

/* The limbs of a scalar that cover the parts of a rank and of the ranks below it in the tree. */
static limb_range limbs_needed(const px_worker *worker, int rank, bool mirrored) {
    const px_plan *plan = worker->plan;
    if (worker->multiplier.recoding->splits) { /* each rank splits the whole scalar */
        return (limb_range){0, worker->scalar_limbs};
    }
    const int end = PX_MIN(rank + px_subtree_span(rank, plan->ranks), plan->ranks);
    int lowest = plan->part_count;
    int highest = 0;
    for (; rank < end; rank++) {
        const int own = plan->assignments[rank].part;
        const int part = mirrored ? plan->part_count - 1 - own : own;
        lowest = PX_MIN(lowest, part);
        highest = PX_MAX(highest, part);
    }
    const size_t first = px_part_start(plan, lowest) / GMP_NUMB_BITS;
    return (limb_range){first, px_limbs_for(plan->parts[highest].end) - first};
}

/* The base and a short range of limbs share one message. The rest of a long range follows. */
static void pass_request(px_worker *worker, mp_limb_t *request, limb_range range, int other) {
    const size_t base_bytes = worker->flat_limbs * sizeof *request;
    const size_t staged = PX_MIN(range.count, PX_STAGED_LIMBS);
    const size_t staged_bytes = staged * sizeof *request;
    const size_t rest_bytes = (range.count - staged) * sizeof *request;
    mp_limb_t *limbs = request + worker->flat_limbs + range.first;
    if (other > worker->comm.rank) {
        memcpy(worker->staging, request, base_bytes);
        memcpy(worker->staging + worker->flat_limbs, limbs, staged_bytes);
        px_send(&worker->comm, other, worker->staging, base_bytes + staged_bytes);
        if (rest_bytes > 0) {
            px_send(&worker->comm, other, limbs + staged, rest_bytes);
        }
        return;
    }
    px_worker_recv(worker, other, worker->staging, base_bytes + staged_bytes);
    memcpy(request, worker->staging, base_bytes);
    memcpy(limbs, worker->staging + worker->flat_limbs, staged_bytes);
    if (rest_bytes > 0) {
        px_worker_recv(worker, other, limbs + staged, rest_bytes);
    }
}

void px_worker_scatter(px_worker *worker, size_t index, bool mirrored) {
    mp_limb_t *request = px_worker_request(worker, index);
    const int rank = worker->comm.rank;
    const int span = px_subtree_span(rank, worker->comm.size);
    if (rank != 0) {
        pass_request(worker, request, limbs_needed(worker, rank, mirrored), rank - span);
    }
    for (int step = span / 2; step > 0; step /= 2) {
        if (rank + step < worker->comm.size) {
            pass_request(worker, request, limbs_needed(worker, rank + step, mirrored), rank + step);
        }
    }
}

void px_worker_take_scalar(px_worker *worker, size_t index) {
    px_multiplier_take(&worker->multiplier, px_worker_request(worker, index) + worker->flat_limbs,
                       worker->scalar_limbs);
}

void px_worker_begin(px_worker *worker, size_t index) {
    worker->group->ops->load(worker->group, worker->base, px_worker_request(worker, index));
    px_worker_take_scalar(worker, index);
}

void px_worker_multiply(px_worker *worker, mp_limb_t *r, int part) {
    const px_part *own = &worker->plan->parts[part];
    const size_t start = px_part_start(worker->plan, part);
    px_multiply(&worker->multiplier, r, worker->base, start, own->end, start, own->window);
}

void px_worker_add_from(px_worker *worker, mp_limb_t *sum, int from) {
    px_worker_recv(worker, from, worker->incoming, px_element_bytes(worker));
    worker->group->ops->add(worker->group, sum, sum, worker->incoming);
}

void px_worker_combine(px_worker *worker, mp_limb_t *sum, px_combining combining, int root) {
    const int rank = worker->comm.rank;
    const int size = worker->comm.size;
    int parent = root;
    if (combining == PX_COMBINE_TREE) {
        const int span = px_subtree_span(rank - root, size - root);
        for (int step = 1; step < span && rank + step < size; step *= 2) {
            px_worker_add_from(worker, sum, rank + step);
        }
        parent = rank - span;
    } else if (combining == PX_COMBINE_CHAIN) {
        if (rank + 1 < size) {
            px_worker_add_from(worker, sum, rank + 1);
        }
        parent = rank - 1;
    } else {
        for (int from = size - 1; rank == root && from > root; from--) {
            px_worker_add_from(worker, sum, from);
        }
    }
    if (rank != root) {
        px_send(&worker->comm, parent, sum, px_element_bytes(worker));
    }
}

void px_worker_stamp(px_worker *worker, size_t first, size_t count) {
    const double now = worker->finished ? px_now() : 0;
    for (size_t i = 0; worker->finished && i < count; i++) {
        worker->finished[first + i] = now;
    }
}

void px_worker_finish(px_worker *worker, size_t index, const mp_limb_t *sum) {
    if (worker->comm.rank == 0) {
        worker->group->ops->store(worker->group, px_worker_result(worker, index), sum);
        px_worker_stamp(worker, index, 1);
    }
}

void px_run_parts(px_worker *worker, size_t count) {
    for (size_t i = 0; i < count; i++) {
        px_worker_scatter(worker, i, false);
        px_worker_begin(worker, i);
        px_worker_multiply(worker, worker->sum, worker->plan->assignments[worker->comm.rank].part);
        px_worker_combine(worker, worker->sum, worker->plan->combining, 0);
        px_worker_finish(worker, i, worker->sum);
    }
}
