/* Rank 0 doubles from right to left, and sends 2^i P to a worker wherever digit i is not zero. The
 * workers add these into one bucket per digit value (Robert 2014; with `naf`, Anagreh et al. 2019).
 *
 * Summing the buckets takes two additions each. To keep that from following the last doubling,
 * the plan has two parts: wide digits below, and digits of 1 or -1 on top, during which the
 * workers sum their buckets and catch up. */
#include <math.h>
#include <stdlib.h>

#include "schedule/schedule.h"

/* Travels in the spare limb after each element. */
typedef struct {
    int16_t value; /* 0 if the element is to be ignored */
    bool twisted;
    bool fold; /* no wide digit follows: sum the buckets */
    bool last;
} label;

_Static_assert(sizeof(label) <= sizeof(mp_limb_t), "a label fits the spare limb");

/* Bucket j is the lane's extra element j, for the digit 2j + 1. */
typedef struct {
    px_lane *lane;
    size_t used; /* buckets from here up are empty */
    bool filled[1 << (PX_MAX_WINDOW - 1)];
} buckets;

/* sum += addend, where an unfilled sum stands for the identity. */
static void add_to(px_group *group, mp_limb_t *sum, bool *filled, const mp_limb_t *addend) {
    if (*filled) {
        group->ops->add(group, sum, sum, addend);
    } else {
        px_element_copy(group, sum, addend);
    }
    *filled = true;
}

/* Bucket 0 = the sum of (2j + 1) times bucket j, by running sums from the top. */
static void fold(buckets *b) {
    px_group *group = b->lane->group;
    mp_limb_t *running = b->lane->sum;
    mp_limb_t *weighted = b->lane->multiplier.spare;
    bool has_running = false;
    bool has_weighted = false;
    for (; b->used > 1; b->used--) {
        if (b->filled[b->used - 1]) {
            add_to(group, running, &has_running, px_lane_extra(b->lane, b->used - 1));
        }
        add_to(group, weighted, &has_weighted, running);
    }
    if (has_weighted) {
        group->ops->dbl(group, weighted, weighted, 1);
        group->ops->add(group, weighted, weighted, running);
        add_to(group, b->lane->extra, &b->filled[0], weighted);
    }
}

/* The element times the label's sign and twist, in the multiplier's spare if that changes it. */
static const mp_limb_t *oriented(px_lane *lane, const mp_limb_t *element, label tag) {
    px_group *group = lane->group;
    if (tag.twisted) {
        group->ops->twist(group, lane->multiplier.spare, element);
        element = lane->multiplier.spare;
    }
    if (tag.value < 0) {
        group->ops->neg(group, lane->multiplier.spare, element);
        element = lane->multiplier.spare;
    }
    return element;
}

/* After the last label, bucket 0 holds the worker's whole share. */
static void consume(buckets *b, const mp_limb_t *element, label tag) {
    px_lane *lane = b->lane;
    if (tag.value != 0) {
        const size_t bucket = (size_t)abs(tag.value) / 2;
        for (; b->used <= bucket; b->used++) {
            b->filled[b->used] = false;
        }
        add_to(lane->group, px_lane_extra(lane, bucket), &b->filled[bucket],
               oriented(lane, element, tag));
    }
    if (tag.fold || tag.last) {
        fold(b);
    }
    if (tag.last && b->used == 0) {
        lane->group->ops->identity(lane->group, lane->extra);
    }
}

static void work(buckets *b) {
    px_lane *lane = b->lane;
    label tag;
    do {
        px_recv(&lane->comm, 0, lane->incoming, px_element_bytes(lane) + sizeof tag);
        memcpy(&tag, lane->incoming + lane->group->limbs, sizeof tag);
        consume(b, lane->incoming, tag);
    } while (!tag.last);
    px_lane_combine(lane, lane->extra, PX_COMBINE_TREE, 1);
    if (lane->comm.rank == 1) {
        px_send(&lane->comm, 0, lane->extra, px_element_bytes(lane));
    }
}

/* Hands lane->base to a worker. A rank that is alone is its own worker. */
static void hand_over(buckets *b, size_t worker, label tag) {
    px_lane *lane = b->lane;
    if (lane->comm.size == 1) {
        consume(b, lane->base, tag);
        return;
    }
    memcpy(lane->base + lane->group->limbs, &tag, sizeof tag);
    px_send(&lane->comm, (int)worker + 1, lane->base, px_element_bytes(lane) + sizeof tag);
}

static void produce(buckets *b, size_t index) {
    px_lane *lane = b->lane;
    const px_plan *plan = lane->plan;
    const size_t workers = (size_t)PX_MAX(lane->comm.size - 1, 1);
    px_digit *digits = lane->multiplier.digits;
    px_lane_begin(lane, index);
    size_t count = 0;
    size_t wide = 0;
    for (int part = 0; part < plan->part_count; part++) {
        wide = count;
        count += px_recode(&lane->multiplier, digits + count, px_part_start(plan, part),
                           plan->parts[part].end, plan->parts[part].window);
    }
    /* A top digit of 1 or -1 stays here, which takes a message off the end of the path. */
    const bool keeps_top = lane->comm.size > 1 && count > 0 && abs(digits[count - 1].value) == 1;
    const size_t sent = count - keeps_top;
    for (size_t idle = sent; idle < workers; idle++) {
        hand_over(b, idle, (label){.last = true});
    }
    label tag = {0};
    for (size_t i = 0, position = 0, worker = 0; i < count; i++) {
        px_double_in_place(lane->group, lane->base, digits[i].position - position);
        position = digits[i].position;
        tag = (label){digits[i].value, digits[i].twisted, i + workers >= wide && i < wide,
                      i + workers >= sent};
        if (i < sent) {
            hand_over(b, worker, tag);
            worker = worker + 1 < workers ? worker + 1 : 0;
        }
    }
    if (lane->comm.size > 1) {
        px_recv(&lane->comm, 1, lane->extra, px_element_bytes(lane));
    }
    if (keeps_top) {
        lane->group->ops->add(lane->group, lane->extra, lane->extra,
                              oriented(lane, lane->base, tag));
    }
    px_lane_finish(lane, index, lane->extra);
}

static void run_pipeline(px_lane *lane, size_t count) {
    buckets b;
    b.lane = lane;
    for (size_t i = 0; i < count; i++) {
        b.used = 0;
        if (lane->comm.rank == 0) {
            produce(&b, i);
        } else {
            work(&b);
        }
    }
}

/* The time of one request with digits of this width below `top` narrow ones, which it chooses. */
static double predict(const px_query *query, int ranks, int window, size_t *top) {
    const px_costs *costs = &query->costs;
    const double bits = (double)query->bits;
    const double wide = px_density(query, window);
    const double narrow = px_density(query, query->recoding->min_window);
    const double entries = (double)px_table_entries(query->recoding, window);
    const double folding = entries > 1 ? (2 * entries - 2) * costs->add + costs->dbl : 0;
    *top = 0;
    if (ranks == 1) {
        return bits * costs->dbl + fmax(0, bits * wide - entries) * costs->add + folding;
    }
    const double workers = ranks - 1;
    const double item = costs->add + costs->send; /* a receive costs about what a send does */
    const double slack = costs->dbl + narrow * (costs->send - item / workers);
    /* Half as much again, since the digits come at random. */
    const double needed = 1.5 * folding / slack;
    if (slack > 0 && needed < bits / 2) {
        *top = (size_t)ceil(needed);
    }
    const double digits = (bits - (double)*top) * wide + (double)*top * narrow;
    const double producer = bits * costs->dbl + digits * costs->send;
    const double worker = costs->message + digits / workers * item - entries * costs->add + folding;
    const double last_digit = producer + (*top > 0 ? 0 : folding);
    return fmax(last_digit, worker) +
           (2 + px_tree_depth(ranks - 1)) * (costs->message + costs->add) - costs->dbl / narrow;
}

static void plan_pipeline(px_plan *plan, const px_query *query) {
    plan->ranks = (int)PX_MIN((size_t)query->ranks, query->bits + 1);
    plan->seconds = INFINITY;
    for (int window = px_narrowest_window(query); window <= px_widest_window(query); window++) {
        size_t top = 0;
        const double seconds = (double)query->count *
                               (predict(query, plan->ranks, window, &top) + query->costs.convert);
        if (seconds < plan->seconds) {
            const size_t cut = query->bits - top;
            plan->seconds = seconds;
            plan->part_count = top > 0 ? 2 : 1;
            plan->parts[0] = (px_part){(double)cut, cut, window};
            plan->parts[1] =
                (px_part){(double)query->bits, query->bits, query->recoding->min_window};
        }
    }
}

/* The producer, and enough workers to keep up with it. */
static int enough_workers(const px_query *query) {
    const double load =
        px_density(query, px_narrowest_window(query)) * query->costs.add / query->costs.dbl;
    return 1 + (int)fmin(ceil(load), PX_MAX_RANKS - 1);
}

static size_t bucket_count(const px_plan *plan, const px_recoding *recoding) {
    return px_table_entries(recoding, plan->parts[0].window);
}

const px_schedule px_pipeline = {
    .name = "pipeline",
    .summary = "one processor doubles, the others add into buckets (Anagreh 2019)",
    .needs_digits = true,
    .automatic = true,
    .plan = plan_pipeline,
    .run = run_pipeline,
    .paper_ranks = enough_workers,
    .extra_elements = bucket_count,
};
