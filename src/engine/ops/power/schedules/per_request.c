/* A work queue of whole requests: the plain way to share out a batch. Rank 0 holds the queue. It
 * computes one step at a time, and in between it collects results and sends more requests.
 *
 * A rank holds up to two chunks of requests, so that it has work while its results wait for rank 0.
 * Chunks shrink as the queue empties. Near the end, a rank gets the chunk that lets all ranks
 * finish soonest, which may be a few single requests in place of full vector lanes, or nothing. */
#include <math.h>

#include "base/clock.h"
#include "ops/power/schedules/schedule.h"

enum { MOST_HELD = 2, CHUNK_BYTES = PX_POST_BYTES / MOST_HELD - 4 * PX_CACHE_LINE };

/* The header of a chunk's requests, and again of its results. */
typedef struct {
    size_t batch, first, count; /* a count of 0 ends the run */
    double seconds;             /* that the rank took to compute it */
    bool failed;
} chunk;

/* What rank 0 knows of one rank. Work is measured in the seconds that the plan gives it. */
typedef struct {
    chunk sent[MOST_HELD]; /* a posted header must stay in place */
    size_t sent_count, received_count;
    double held_work;
    double started; /* when it began the oldest chunk that it holds, as far as rank 0 can tell */
    bool released;
    double seconds, work; /* of its recent chunks, in this run and earlier ones */
} rank_state;

typedef struct {
    px_worker *const *workers;
    const size_t *counts;
    size_t batches;
    const px_comm *comm;
    rank_state *ranks;
    size_t batch, next;  /* the first request that no rank has yet */
    double waiting_work; /* from there on */
    double held_work;    /* at the other ranks */
    double speed;        /* of all ranks together, in work per second */
    double own_work;     /* that rank 0 is about to compute */
    double now, before;  /* when rank 0 last looked for results, and the time before that */
    int active;          /* other ranks that still hold a chunk or await one */
} queue;

static size_t request_bytes(const px_worker *worker, size_t count) {
    return count * px_request_limbs(worker) * sizeof(mp_limb_t);
}

static size_t result_bytes(const px_worker *worker, size_t count) {
    return count * worker->flat_limbs * sizeof(mp_limb_t);
}

static void compute(px_worker *worker, chunk *c) {
    const double start = px_now();
    px_worker_compute(worker, c->first, c->count);
    c->seconds = px_now() - start;
    c->failed = worker->failed;
}

static void post(const px_comm *comm, int to, const void *data, size_t bytes) {
    (comm->post ? comm->post : comm->send)(comm, to, data, bytes);
}

/* A rank other than 0 computes the chunks that it is sent, and returns each one's results. */
static void serve_queue(px_worker *const *workers) {
    const px_comm *comm = &workers[0]->comm;
    chunk *headers = ((rank_state *)workers[0]->state)->sent;
    for (size_t turn = 0;; turn++) {
        chunk received;
        px_recv(comm, 0, &received, sizeof received);
        if (received.count == 0) {
            return;
        }
        chunk *c = &headers[turn % MOST_HELD];
        *c = received;
        px_worker *worker = workers[c->batch];
        px_recv(comm, 0, px_worker_request(worker, c->first), request_bytes(worker, c->count));
        compute(worker, c);
        post(comm, 0, c, sizeof *c);
        post(comm, 0, px_worker_result(worker, c->first), result_bytes(worker, c->count));
    }
}

static double work_of(const queue *q, const chunk *c) {
    return px_whole_seconds(q->workers[c->batch]->plan, c->count);
}

/* Seconds per unit of work. A rank that has not been timed yet is taken to be like rank 0. */
static double pace(const queue *q, int rank) {
    const rank_state *state = q->ranks[rank].seconds > 0 ? &q->ranks[rank] : &q->ranks[0];
    return state->seconds > 0 ? state->seconds / state->work : 1;
}

static void learn_pace(queue *q, int rank, const chunk *c) {
    const double kept = 0.75;
    rank_state *state = &q->ranks[rank];
    const double former = pace(q, rank);
    const bool first = state->seconds == 0;
    state->seconds = kept * state->seconds + c->seconds;
    state->work = kept * state->work + work_of(q, c);
    q->speed += 1 / pace(q, rank) - 1 / former;
    if (first && rank == 0) { /* the ranks that are not timed yet follow rank 0 */
        q->speed = q->comm->size / pace(q, 0);
    }
}

static bool is_empty(const queue *q) {
    return q->batch == q->batches || px_is_cancelled(q->workers[0]->cancel);
}

/* The next requests of a queue that is not empty: whole steps, but at most `count`. */
static chunk front(const queue *q, size_t count) {
    return (chunk){q->batch, q->next, .count = PX_MIN(count, q->counts[q->batch] - q->next)};
}

/* The work that would still wait if so many requests left the front. */
static double work_behind(const queue *q, size_t count) {
    const px_plan *plan = q->workers[q->batch]->plan;
    const size_t waiting = q->counts[q->batch] - q->next;
    return q->waiting_work - px_whole_seconds(plan, waiting) +
           px_whole_seconds(plan, waiting - count);
}

static void remove_front(queue *q, const chunk *c) {
    q->waiting_work = work_behind(q, c->count);
    q->next += c->count;
    if (q->next == q->counts[q->batch]) {
        q->batch++;
        q->next = 0;
    }
}

static void send_chunk(queue *q, int rank, chunk c) {
    rank_state *state = &q->ranks[rank];
    const px_worker *worker = q->workers[c.batch];
    state->started = state->sent_count == state->received_count ? q->now : state->started;
    chunk *header = &state->sent[state->sent_count++ % MOST_HELD];
    *header = c;
    remove_front(q, &c);
    state->held_work += work_of(q, &c);
    q->held_work += work_of(q, &c);
    post(q->comm, rank, header, sizeof c);
    post(q->comm, rank, px_worker_request(worker, c.first), request_bytes(worker, c.count));
}

static void release(queue *q, int rank) {
    static const chunk end = {0};
    q->ranks[rank].released = true;
    post(q->comm, rank, &end, sizeof end);
}

/* A quarter of the rank's share of what waits, and enough to outlast one step of rank 0. */
static size_t largest_chunk(const queue *q, int rank) {
    const px_worker *worker = q->workers[q->batch];
    const size_t step = worker->plan->step;
    const double share = q->waiting_work / (q->speed * pace(q, rank));
    const double wanted = fmax(share / (4 * (double)step * worker->plan->request_seconds),
                               round(pace(q, 0) / pace(q, rank)));
    const size_t fitting = CHUNK_BYTES / request_bytes(worker, step);
    return front(q, step * (size_t)fmax(1, fmin(wanted, (double)fitting))).count;
}

/* The seconds until the rank has finished, if it takes so many more requests. */
static double seconds_for_rank(const queue *q, int rank, size_t count) {
    const rank_state *state = &q->ranks[rank];
    const double busy = fmax(0, state->started + state->held_work * pace(q, rank) - q->now);
    return (state->sent_count > state->received_count ? busy : 0) +
           px_whole_seconds(q->workers[q->batch]->plan, count) * pace(q, rank);
}

/* The same for the other ranks. They share the rest evenly, but its next step is not divided. */
static double seconds_for_others(const queue *q, int rank, size_t count) {
    const px_plan *plan = q->workers[q->batch]->plan;
    const double rest = work_behind(q, count);
    const double held = q->own_work + q->held_work - q->ranks[rank].held_work;
    const double speed = fmax(q->speed - 1 / pace(q, rank), 1 / pace(q, 0));
    const double step = fmin(rest, px_whole_seconds(plan, plan->step));
    return fmax((held + rest) / speed, (q->own_work + step) * pace(q, 0));
}

/* Tries ever smaller chunks: whole steps, and then single requests. A rank's first chunk is never
 * empty, so that its pace gets known. */
static size_t best_chunk(const queue *q, int rank) {
    const px_plan *plan = q->workers[q->batch]->plan;
    const size_t least = q->ranks[rank].sent_count == 0;
    size_t best = 0;
    double soonest = INFINITY;
    for (size_t count = largest_chunk(q, rank);;) {
        const double own = seconds_for_rank(q, rank, count);
        const double others = seconds_for_others(q, rank, count);
        if (fmax(own, others) < soonest) {
            soonest = fmax(own, others);
            best = count;
        }
        if (own <= others || count <= least) {
            return best;
        }
        count = count > plan->step ? (count - 1) / plan->step * plan->step : count - 1;
    }
}

static bool fits_buffer(const queue *q, const chunk *c) {
    return request_bytes(q->workers[c->batch], c->count) <= CHUNK_BYTES;
}

/* Sends a rank one more chunk if it should have one, or releases it if it will get no more. */
static void offer(queue *q, int rank) {
    rank_state *state = &q->ranks[rank];
    const size_t held = state->sent_count - state->received_count;
    if (state->released || held == MOST_HELD) {
        return;
    }
    const chunk c = is_empty(q) ? (chunk){0} : front(q, best_chunk(q, rank));
    const chunk *former = &state->sent[state->received_count % MOST_HELD];
    if (c.count > 0 && (held == 0 || (fits_buffer(q, &c) && fits_buffer(q, former)))) {
        send_chunk(q, rank, c);
    } else if (held == 0) {
        release(q, rank);
        q->active--;
    }
}

/* Receives the results that follow this header. */
static void collect(queue *q, int rank, const chunk *c) {
    px_worker *worker = q->workers[c->batch];
    px_recv(q->comm, rank, px_worker_result(worker, c->first), result_bytes(worker, c->count));
    px_worker_stamp(worker, c->first, c->count);
    worker->failed |= c->failed;
    rank_state *state = &q->ranks[rank];
    state->received_count++;
    state->held_work -= work_of(q, c);
    state->started = fmin(fmax(state->started + c->seconds, q->before), q->now);
    q->held_work -= work_of(q, c);
}

static chunk take_own_step(queue *q) {
    q->before = q->now;
    q->now = px_now();
    q->own_work = 0;
    if (is_empty(q)) {
        return (chunk){0};
    }
    const chunk own = front(q, q->workers[q->batch]->plan->step);
    remove_front(q, &own);
    q->own_work = work_of(q, &own);
    return own;
}

static void lead_queue(queue *q) {
    chunk own = take_own_step(q);
    for (int turn = 0; turn < MOST_HELD; turn++) {
        for (int rank = 1; rank < q->comm->size; rank++) {
            offer(q, rank);
        }
    }
    while (own.count > 0 || q->active > 0) {
        if (own.count > 0) {
            compute(q->workers[own.batch], &own);
            learn_pace(q, 0, &own);
            own = take_own_step(q);
        }
        chunk c;
        int rank = 0;
        while (q->active > 0 &&
               (rank = q->comm->recv_any(q->comm, &c, sizeof c, own.count == 0)) >= 0) {
            collect(q, rank, &c);
            learn_pace(q, rank, &c);
            offer(q, rank);
            offer(q, rank);
        }
    }
}

/* Without a way to poll, as on virtual ranks, each rank gets an equal run of the one batch. */
static void lead_equal_runs(queue *q) {
    const size_t count = q->counts[0];
    const size_t size = (size_t)q->comm->size;
    chunk own = front(q, px_ceil_div(count, size));
    remove_front(q, &own);
    for (size_t rank = 1; rank < size && !is_empty(q); rank++) {
        const size_t end = PX_MAX(px_ceil_div(count * (rank + 1), size), q->next + 1);
        send_chunk(q, (int)rank, front(q, end - q->next));
    }
    compute(q->workers[0], &own);
    for (int rank = 1; rank < q->comm->size; rank++) {
        if (q->ranks[rank].sent_count > 0) {
            px_recv(q->comm, rank, &own, sizeof own);
            collect(q, rank, &own);
        }
        release(q, rank);
    }
}

void px_run_queue(px_worker *const *workers, const size_t *counts, size_t batches) {
    const px_comm *comm = &workers[0]->comm;
    if (comm->rank != 0) {
        serve_queue(workers);
        return;
    }
    queue q = {
        workers, counts, batches, comm, (rank_state *)workers[0]->state, .active = comm->size - 1};
    for (size_t i = 0; i < batches; i++) {
        q.waiting_work += px_whole_seconds(workers[i]->plan, counts[i]);
    }
    for (int rank = 0; rank < comm->size; rank++) {
        q.ranks[rank] = (rank_state){.seconds = q.ranks[rank].seconds, .work = q.ranks[rank].work};
        q.speed += 1 / pace(&q, rank);
    }
    if (comm->recv_any) {
        lead_queue(&q);
    } else {
        lead_equal_runs(&q);
    }
}

static void run_per_request(px_worker *worker, size_t count) {
    px_run_queue(&worker, &count, 1);
}

static size_t state_per_rank(const px_worker *worker) {
    return (size_t)worker->plan->ranks * sizeof(rank_state);
}

static void plan_per_request(px_plan *plan, const px_query *query) {
    px_plan_whole(plan, query);
    const size_t steps = px_ceil_div(query->count, plan->step);
    plan->ranks = (int)PX_MIN((size_t)query->ranks, steps);
    if (plan->ranks == 1) {
        return;
    }
    double speed = 0;
    double slowest = 0;
    for (int rank = 0; rank < plan->ranks; rank++) {
        speed += 1 / px_pace_of(query, rank);
        slowest = fmax(slowest, px_pace_of(query, rank));
    }
    /* Every rank computes at least one step, and rank 0 sends and receives some chunks for each. */
    const double step_seconds = plan->step < plan->lane_width ? px_whole_seconds(plan, plan->step)
                                                              : plan->seconds / (double)steps;
    const double chunks =
        fmin((double)steps * (plan->ranks - 1) / plan->ranks, 8.0 * (plan->ranks - 1));
    plan->seconds = fmax(ceil((double)steps / speed - 1e-9), slowest) * step_seconds +
                    3 * px_element_arrival(query) + 4 * chunks * px_element_send(query);
    plan->slack = plan->seconds; /* a slow rank simply gets less */
}

static int one_each(const px_query *query) {
    return (int)PX_MIN(query->count, PX_MAX_RANKS);
}

const px_schedule px_per_request = {
    .name = "per-request",
    .summary = "many requests: each processor takes whole ones",
    .automatic = true,
    .whole_requests = true,
    .plan = plan_per_request,
    .run = run_per_request,
    .paper_ranks = one_each,
    .state_bytes = state_per_rank,
};
