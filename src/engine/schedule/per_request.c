/* Each rank takes a run of whole requests: the plain baseline for a batch. The runs are equal at
 * first. Every rank reports its pace, and later batches are dealt in proportion. */
#include <math.h>

#include "base/clock.h"
#include "schedule/schedule.h"

enum {
    TIMED_EVERY = 4,
    FEWEST_TO_WEIGH = 4 /* requests per rank */,
    PACE_MEMORY = 4 /* timings */
};

typedef struct {
    double seconds, requests;
} timing;

/* Rank 0 keeps one for each rank, in the lane's extra elements. */
typedef struct {
    double pace; /* seconds per request; 0 until known */
    size_t first, count, collected;
} account;

static void compute(px_lane *lane, size_t index, timing *total) {
    const bool timed = lane->clocked && index % TIMED_EVERY == 0;
    const double start = timed ? px_now() : 0;
    px_lane_begin(lane, index);
    px_lane_multiply(lane, lane->sum, 0);
    lane->group->ops->store(lane->group, px_lane_result(lane, index), lane->sum);
    if (timed) {
        *total = (timing){total->seconds + px_now() - start, total->requests + 1};
    }
}

static void learn(account *a, timing total) {
    if (total.seconds > 0) {
        const double memory = a->pace > 0 ? PACE_MEMORY : 0;
        a->pace = (memory * a->pace + total.seconds) / (memory + total.requests);
    }
}

static void divide(account *accounts, size_t size, size_t count) {
    bool weighed = count >= FEWEST_TO_WEIGH * size;
    double speeds = 0;
    for (size_t rank = 0; weighed && rank < size; rank++) {
        weighed = accounts[rank].pace > 0;
        speeds += weighed ? 1 / accounts[rank].pace : 0;
    }
    double below = 0;
    for (size_t rank = 0, first = 0; rank < size; first += accounts[rank++].count) {
        size_t end = px_ceil_div(count * (rank + 1), size);
        if (weighed && rank + 1 < size) {
            below += 1 / accounts[rank].pace;
            end = (size_t)llround((double)count * below / speeds);
        }
        accounts[rank] = (account){accounts[rank].pace, first, end - first, 0};
    }
}

/* Receives a rank's results until `wanted` have come. */
static void collect(px_lane *lane, int rank, account *a, size_t wanted) {
    for (; a->collected < wanted; a->collected++) {
        px_recv(&lane->comm, rank, px_lane_result(lane, a->first + a->collected),
                lane->flat_limbs * sizeof(mp_limb_t));
        px_lane_stamp(lane, a->first + a->collected);
    }
}

static void lead(px_lane *lane, size_t count) {
    const px_comm *comm = &lane->comm;
    account *accounts = (account *)lane->extra;
    timing total = {0};
    divide(accounts, (size_t)comm->size, count);
    for (int rank = 1; rank < comm->size; rank++) {
        const account *a = &accounts[rank];
        px_send(comm, rank, &a->count, sizeof a->count);
        px_send(comm, rank, px_lane_request(lane, a->first), a->count * px_request_bytes(lane));
    }
    /* Results are fetched one request after they are due, so that waiting for them is rare. */
    for (size_t i = 0; i < accounts[0].count; i++) {
        compute(lane, i, &total);
        px_lane_stamp(lane, i);
        for (int rank = 1; rank < comm->size; rank++) {
            collect(lane, rank, &accounts[rank], i * accounts[rank].count / accounts[0].count);
        }
    }
    learn(&accounts[0], total);
    for (int rank = 1; rank < comm->size; rank++) {
        collect(lane, rank, &accounts[rank], accounts[rank].count);
        px_recv(comm, rank, &total, sizeof total);
        learn(&accounts[rank], total);
    }
}

static void follow(px_lane *lane, size_t count) {
    timing total = {0};
    px_recv(&lane->comm, 0, &count, sizeof count);
    px_recv(&lane->comm, 0, lane->requests, count * px_request_bytes(lane));
    for (size_t i = 0; i < count; i++) {
        compute(lane, i, &total);
        px_send(&lane->comm, 0, px_lane_result(lane, i), lane->flat_limbs * sizeof(mp_limb_t));
    }
    px_send(&lane->comm, 0, &total, sizeof total);
}

static void run_per_request(px_lane *lane, size_t count) {
    (lane->comm.rank == 0 ? lead : follow)(lane, count);
}

static size_t room_for_accounts(const px_lane *lane) {
    return px_ceil_div((size_t)lane->plan->ranks * sizeof(account), px_element_bytes(lane));
}

static void plan_per_request(px_plan *plan, const px_query *query) {
    px_plan_whole(plan, query);
    const size_t ranks = PX_MIN((size_t)query->ranks, query->count);
    const size_t own = px_ceil_div(query->count, ranks);
    plan->ranks = (int)ranks;
    plan->seconds *= (double)own / (double)query->count;
    if (ranks > 1) {
        plan->seconds += 3 * query->costs.message +
                         (double)(query->count - own + 3 * (ranks - 1)) * query->costs.send;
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
    .extra_elements = room_for_accounts,
};
