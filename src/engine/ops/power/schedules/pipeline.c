/* Rank 0 doubles from right to left, and sends 2^i P to a worker wherever digit i is not zero. The
 * workers add these into one bucket per digit value (Robert 2014; with `naf`, Anagreh et al. 2019).
 *
 * Summing the buckets takes two additions each. To keep that from following the last doubling,
 * rank 0 multiplies by the top few bits itself, with digits of 1 or -1, while the workers finish.
 *
 * A message stalls its sender about as long whatever its length. So several elements share one,
 * more of them in the middle of a scalar than at its start or towards its end, where a worker must
 * not fall behind. A long scalar is sent block by block, and the buckets are summed once. */
#include <math.h>
#include <stdlib.h>

#include "arith/recode/buckets.h"
#include "ops/power/schedules/schedule.h"

enum { MOST_PER_MESSAGE = 16, MESSAGE_BYTES = 4096, LABEL_LIMBS = 4 /* keeps vectors aligned */ };

/* Follows each element in a message. */
typedef struct {
    int16_t value; /* 0 if the element is to be ignored */
    bool twisted;
    uint8_t next_count; /* elements in this worker's next message; 0 at the end of a block */
} label;

static size_t most_per_message(size_t element_bytes) {
    return PX_MAX(1, PX_MIN(MOST_PER_MESSAGE, MESSAGE_BYTES / element_bytes));
}

/* The state holds one message, and then the buckets. */
static mp_limb_t *message_slot(const px_worker *worker, size_t index) {
    return worker->state + index * (worker->group->limbs + LABEL_LIMBS);
}

static size_t message_bytes(const px_worker *worker, size_t count) {
    return count * (worker->group->limbs + LABEL_LIMBS) * sizeof(mp_limb_t);
}

size_t px_pipeline_state_bytes(const px_worker *worker) {
    return message_bytes(worker, most_per_message(px_element_bytes(worker))) +
           worker->multiplier.table_entries * px_element_bytes(worker);
}

/* Adds the workers' elements into buckets, and sends their total to rank 0 through rank 1. */
static void consume(px_worker *worker, px_buckets *buckets) {
    for (size_t start = 0; start < worker->plan->parts[0].end; start += PX_BLOCK_BITS) {
        for (label tag = {.next_count = 1}; tag.next_count > 0;) {
            const size_t count = tag.next_count;
            px_worker_recv(worker, 0, worker->state, message_bytes(worker, count));
            for (size_t i = 0; i < count; i++) {
                const mp_limb_t *element = message_slot(worker, i);
                memcpy(&tag, element + worker->group->limbs, sizeof tag);
                px_buckets_add(buckets, element, (px_digit){0, tag.value, tag.twisted});
            }
        }
    }
    mp_limb_t *total = px_buckets_total(buckets, worker->sum);
    px_worker_combine(worker, total, PX_COMBINE_TREE, 1);
    if (worker->comm.rank == 1) {
        px_send(&worker->comm, 0, total, px_element_bytes(worker));
    }
}

/* Rank 0's place among the digits of one block. */
typedef struct {
    const px_digit *digits;
    size_t count, shared; /* all of them, and those that are for the workers */
    size_t next;
    const mp_limb_t *element; /* 2^position times the base */
    size_t position;
} cursor;

/* Recodes the block from bit `start`. The last block takes the top part's digits too. */
static void enter_block(cursor *c, px_worker *worker, size_t start) {
    const px_plan *plan = worker->plan;
    const size_t cut = plan->parts[0].end;
    const bool last = cut - start <= PX_BLOCK_BITS;
    px_digit *digits = worker->multiplier.digits;
    c->digits = digits;
    c->next = 0;
    c->count = c->shared = px_recode(&worker->multiplier, digits, start,
                                     last ? cut : start + PX_BLOCK_BITS, plan->parts[0].window);
    if (last && plan->part_count > 1) {
        c->count += px_recode(&worker->multiplier, digits + c->shared, cut, plan->parts[1].end,
                              plan->parts[1].window);
    }
    /* Keeping the top digit costs nothing, and takes a message off the end of the path. */
    if (last && c->shared == c->count && c->count > 0 && abs(digits[c->count - 1].value) == 1) {
        c->shared--;
    }
}

/* Doubles up to the next digit, into r, and returns that digit. */
static px_digit advance(cursor *c, px_group *group, mp_limb_t *r) {
    const px_digit digit = c->digits[c->next++];
    if (digit.position > c->position) {
        group->ops->dbl(group, r, c->element, digit.position - c->position);
    } else if (r != c->element) {
        px_element_copy(group, r, c->element);
    }
    c->element = r;
    c->position = digit.position;
    return digit;
}

/* Each worker gets a first message of one element, even if there is no digit for it. */
static void send_block(px_worker *worker, cursor *c) {
    const size_t total = c->shared;
    const size_t workers = (size_t)PX_MAX(worker->comm.size - 1, 1);
    const size_t most = most_per_message(px_element_bytes(worker));
    size_t count = 1;
    do {
        const size_t sent = PX_MIN(total, c->next + workers * count);
        const size_t wanted = PX_MIN(sent, (total - sent) / 3) / workers;
        const size_t next_count = PX_MAX(1, PX_MIN(wanted, most));
        const size_t served = c->next == 0 ? workers : (sent - c->next) / count;
        for (size_t to = 0; to < served; to++) {
            for (size_t i = 0; i < count; i++) {
                mp_limb_t *element = message_slot(worker, i);
                const px_digit digit =
                    c->next < total ? advance(c, worker->group, element) : (px_digit){0};
                const label tag = {digit.value, digit.twisted,
                                   (uint8_t)(to < total - sent ? next_count : 0)};
                memcpy(element + worker->group->limbs, &tag, sizeof tag);
            }
            px_send(&worker->comm, (int)to + 1, worker->state, message_bytes(worker, count));
        }
        count = next_count;
    } while (c->next < total);
}

/* worker->sum = the digits that rank 0 kept, from left to right. */
static void multiply_top(px_worker *worker, cursor *c) {
    px_group *group = worker->group;
    const px_digit *digits = c->digits;
    bool filled = false;
    advance(c, group, worker->base);
    for (size_t i = c->count; i-- > c->shared;) {
        px_double_in_place(group, worker->sum,
                           filled ? digits[i + 1].position - digits[i].position : 0);
        px_add_to(group, worker->sum, &filled,
                  px_orient(&worker->multiplier, worker->base, digits[i]));
    }
}

/* Rank 0's side. If it is alone, it fills the buckets itself. */
static void produce(px_worker *worker, px_buckets *buckets, size_t index) {
    const bool alone = worker->comm.size == 1;
    cursor c = {.element = worker->base};
    px_worker_begin(worker, index);
    for (size_t start = 0; start < worker->plan->parts[0].end; start += PX_BLOCK_BITS) {
        enter_block(&c, worker, start);
        if (!alone) {
            send_block(worker, &c);
        }
        while (alone && c.next < c.count) {
            px_buckets_add(buckets, worker->base, advance(&c, worker->group, worker->base));
        }
    }
    if (alone) {
        px_worker_finish(worker, index, px_buckets_total(buckets, worker->sum));
        return;
    }
    if (c.shared < c.count) {
        multiply_top(worker, &c);
        px_worker_add_from(worker, worker->sum, 1);
    } else {
        px_worker_recv(worker, 1, worker->sum, px_element_bytes(worker));
    }
    px_worker_finish(worker, index, worker->sum);
}

void px_pipeline_run_one(px_worker *worker, size_t index) {
    px_buckets buckets;
    px_buckets_start(&buckets, &worker->multiplier,
                     message_slot(worker, most_per_message(px_element_bytes(worker))));
    if (worker->comm.rank > 0) {
        consume(worker, &buckets);
    } else {
        produce(worker, &buckets, index);
    }
}

static void run_pipeline(px_worker *worker, size_t count) {
    for (size_t i = 0; i < count; i++) {
        px_pipeline_run_one(worker, i);
    }
}

typedef struct {
    size_t top; /* bits that rank 0 keeps */
    double seconds, slack;
    double producer_seconds, worker_seconds; /* of computing */
} prediction;

/* One request, with digits of this width for the workers, who take `pace` times rank 0's time. */
static prediction predict(const px_query *query, int ranks, int window, double pace) {
    const px_costs *costs = &query->costs;
    const double bits = (double)query->bits;
    const double density = px_density(query, window);
    const double entries = (double)px_table_entries(query->recoding, window);
    const double add = pace * costs->add; /* on a worker */
    const double summing = entries > 1 ? (2 * entries - 2) * add + pace * costs->dbl : 0;
    if (ranks == 1) {
        return (prediction){.seconds = bits * costs->dbl + fmax(0, bits * density - entries) * add +
                                       summing};
    }
    const double workers = ranks - 1;
    const double most = (double)most_per_message(PX_MAX(costs->element_bytes, 1));
    const double messages = fmin(bits * density, bits * density / most + 3 * workers * log2(most));
    const double chain = bits * costs->dbl + messages * px_element_send(query);
    /* When the workers' sum is back if rank 0 keeps no bits: after they have taken every digit,
     * and after the last digit has gone out. */
    const double back =
        summing + (2 + px_tree_depth(ranks - 1)) * (px_element_arrival(query) + add) - add;
    const double by_load =
        (bits * density * add + messages * px_element_send(query)) / workers - entries * add + back;
    const double by_last = chain - costs->dbl / density + back;

    /* Each kept bit delays rank 0, and brings both of those forward. */
    const double own = px_density(query, query->recoding->min_window) * costs->add;
    const double relief = density * add / workers;
    const double even =
        fmax((by_load - chain) / (own + relief), (by_last - chain) / (own + costs->dbl));
    const double most_kept = query->recoding->min_window ? fmin(bits - 1, PX_BLOCK_BITS) : 0;
    const double top = fmax(0, fmin(ceil(even), most_kept));
    const double loaded = by_load - top * relief;
    const double last = fmax(chain + top * own, fmax(loaded, by_last - top * costs->dbl));
    const double computing = fmax(0, (bits - top) * relief - entries * add) + summing;
    return (prediction){(size_t)top, last + costs->add, last - loaded,
                        chain + top * own + costs->add, computing / pace};
}

static void plan_pipeline(px_plan *plan, const px_query *query) {
    plan->ranks = (int)PX_MIN((size_t)query->ranks, query->bits + 1);
    const double ends = px_split_seconds(query) + query->costs.convert; /* on rank 0 alone */
    double pace = plan->ranks > 1 ? 0 : 1; /* the workers take turns, so the slowest sets it */
    for (int rank = 1; rank < plan->ranks; rank++) {
        pace = fmax(pace, px_pace_of(query, rank));
    }
    prediction best = {.seconds = INFINITY};
    int best_window = 0;
    for (int window = px_narrowest_window(query); window <= px_widest_window(query); window++) {
        const prediction one = predict(query, plan->ranks, window, pace);
        /* Between widths that are nearly as fast, prefer the one that loads the workers least. */
        if (one.seconds - one.slack / 8 < best.seconds - best.slack / 8) {
            best = one;
            best_window = window;
        }
    }
    const size_t cut = query->bits - best.top;
    plan->seconds = (double)query->count * (best.seconds + ends);
    plan->slack = (double)query->count * (best.slack + ends);
    plan->part_count = best.top > 0 ? 2 : 1;
    plan->parts[0] = (px_part){(double)cut, cut, .window = best_window};
    plan->parts[1] =
        (px_part){(double)query->bits, query->bits, .window = query->recoding->min_window};
    for (int rank = 0; rank < plan->ranks; rank++) {
        plan->assignments[rank].seconds =
            rank == 0 ? best.producer_seconds + ends : best.worker_seconds;
    }
}

/* The producer, and enough workers to keep up with it. */
static int enough_workers(const px_query *query) {
    const double load =
        px_density(query, px_narrowest_window(query)) * query->costs.add / query->costs.dbl;
    return 1 + (int)fmin(ceil(load), PX_MAX_RANKS - 1);
}

const px_schedule px_pipeline = {
    .name = "pipeline",
    .summary = "one processor doubles, the others add into buckets (Anagreh 2019)",
    .needs_digits = true,
    .automatic = true,
    .follows_paces = true,
    .plan = plan_pipeline,
    .run = run_pipeline,
    .paper_ranks = enough_workers,
    .state_bytes = px_pipeline_state_bytes,
};
