/* Rank 0 doubles from right to left, and sends 2^i P to a worker wherever digit i is not zero. The
 * workers add these into one bucket per digit value (Robert 2014; with `naf`, Anagreh et al. 2019).
 *
 * Summing the buckets takes two additions each. To keep that from following the last doubling,
 * rank 0 multiplies by the top few bits itself, with digits of 1 or -1, while the workers finish.
 *
 * A message stalls its sender about as long whatever its length. So elements travel in parcels,
 * which grow at the start and shrink towards the end, where a worker must not fall behind. */
#include <math.h>
#include <stdlib.h>

#include "schedule/schedule.h"

enum { LARGEST_PARCEL = 16, PARCEL_BYTES = 4096, LABEL_LIMBS = 4 /* keeps vectors aligned */ };

/* Follows each element in a parcel. */
typedef struct {
    int16_t value; /* 0 if the element is to be ignored */
    bool twisted;
    uint8_t next_count; /* elements in this worker's next parcel; 0 if there is none */
} label;

/* Bucket j is the lane's extra element j, for the digit 2j + 1. The parcel follows the last. */
typedef struct {
    px_lane *lane;
    mp_limb_t *parcel;
    size_t stride; /* limbs per element and label */
    size_t used;   /* buckets from here up are empty */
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
    if (b->used == 0) {
        group->ops->identity(group, b->lane->extra);
    }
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
}

static size_t parcel_bytes(const buckets *b, size_t count) {
    return count * b->stride * sizeof(mp_limb_t);
}

static void work(buckets *b) {
    px_lane *lane = b->lane;
    label tag = {.next_count = 1};
    while (tag.next_count > 0) {
        const size_t count = tag.next_count;
        px_recv(&lane->comm, 0, b->parcel, parcel_bytes(b, count));
        for (size_t i = 0; i < count; i++) {
            const mp_limb_t *element = b->parcel + i * b->stride;
            memcpy(&tag, element + lane->group->limbs, sizeof tag);
            consume(b, element, tag);
        }
    }
    fold(b);
    px_lane_combine(lane, lane->extra, PX_COMBINE_TREE, 1);
    if (lane->comm.rank == 1) {
        px_send(&lane->comm, 0, lane->extra, px_element_bytes(lane));
    }
}

/* Rank 0's way up the digits. */
typedef struct {
    const px_digit *digits;
    size_t count, shared; /* all of them, and those that are for the workers */
    size_t next;
    const mp_limb_t *element; /* 2^position times the base */
    size_t position;
} climb;

static climb start_climb(px_lane *lane, size_t index) {
    const px_plan *plan = lane->plan;
    px_digit *digits = lane->multiplier.digits;
    climb c = {.digits = digits, .element = lane->base};
    px_lane_begin(lane, index);
    c.count = c.shared =
        px_recode(&lane->multiplier, digits, 0, plan->parts[0].end, plan->parts[0].window);
    if (plan->part_count > 1) {
        c.count += px_recode(&lane->multiplier, digits + c.shared, plan->parts[0].end,
                             plan->parts[1].end, plan->parts[1].window);
    }
    /* Keeping the top digit costs nothing, and takes a message off the end of the path. */
    if (c.shared == c.count && c.count > 0 && abs(digits[c.count - 1].value) == 1) {
        c.shared--;
    }
    return c;
}

static label label_of(px_digit digit) {
    return (label){.value = digit.value, .twisted = digit.twisted};
}

/* Doubles up to the next digit, into r. */
static label step(climb *c, px_group *group, mp_limb_t *r) {
    const px_digit digit = c->digits[c->next++];
    if (digit.position > c->position) {
        group->ops->dbl(group, r, c->element, digit.position - c->position);
    } else if (r != c->element) {
        px_element_copy(group, r, c->element);
    }
    c->element = r;
    c->position = digit.position;
    return label_of(digit);
}

static size_t largest_parcel(size_t element_bytes) {
    return PX_MAX(1, PX_MIN(LARGEST_PARCEL, PARCEL_BYTES / element_bytes));
}

/* The length of every parcel in the next turn of the workers. */
static size_t parcel_count(size_t largest, size_t sent, size_t left, size_t workers) {
    const size_t wanted = PX_MIN(sent, left / 3) / workers;
    return PX_MAX(1, PX_MIN(wanted, largest));
}

/* Each worker gets a first parcel of one element, even if there is no digit for it. */
static void send_parcels(buckets *b, climb *c) {
    px_lane *lane = b->lane;
    const size_t total = c->shared;
    const size_t workers = (size_t)PX_MAX(lane->comm.size - 1, 1);
    const size_t largest = largest_parcel(px_element_bytes(lane));
    size_t count = 1;
    do {
        const size_t sent = PX_MIN(total, c->next + workers * count);
        const size_t next_count = parcel_count(largest, sent, total - sent, workers);
        const size_t served = c->next == 0 ? workers : (sent - c->next) / count;
        for (size_t worker = 0; worker < served; worker++) {
            for (size_t i = 0; i < count; i++) {
                mp_limb_t *element = b->parcel + i * b->stride;
                label tag = c->next < total ? step(c, lane->group, element) : (label){0};
                tag.next_count = (uint8_t)(worker < total - sent ? next_count : 0);
                memcpy(element + lane->group->limbs, &tag, sizeof tag);
            }
            px_send(&lane->comm, (int)worker + 1, b->parcel, parcel_bytes(b, count));
        }
        count = next_count;
    } while (c->next < total);
}

/* lane->sum = the digits that rank 0 kept, from left to right. */
static void multiply_top(px_lane *lane, climb *c) {
    px_group *group = lane->group;
    const px_digit *digits = c->digits;
    bool filled = false;
    step(c, group, lane->base);
    for (size_t i = c->count; i-- > c->shared;) {
        px_double_in_place(group, lane->sum,
                           filled ? digits[i + 1].position - digits[i].position : 0);
        add_to(group, lane->sum, &filled, oriented(lane, lane->base, label_of(digits[i])));
    }
}

static void produce(buckets *b, size_t index) {
    px_lane *lane = b->lane;
    climb c = start_climb(lane, index);
    send_parcels(b, &c);
    if (c.shared < c.count) {
        multiply_top(lane, &c);
    }
    px_recv(&lane->comm, 1, lane->extra, px_element_bytes(lane));
    if (c.shared < c.count) {
        lane->group->ops->add(lane->group, lane->extra, lane->extra, lane->sum);
    }
}

static void produce_and_consume(buckets *b, size_t index) {
    for (climb c = start_climb(b->lane, index); c.next < c.count;) {
        consume(b, b->lane->base, step(&c, b->lane->group, b->lane->base));
    }
    fold(b);
}

static size_t bucket_count(const px_plan *plan, const px_recoding *recoding) {
    return px_table_entries(recoding, plan->parts[0].window);
}

static void run_pipeline(px_lane *lane, size_t count) {
    buckets b;
    b.lane = lane;
    b.parcel = px_lane_extra(lane, bucket_count(lane->plan, lane->multiplier.recoding));
    b.stride = lane->group->limbs + LABEL_LIMBS;
    for (size_t i = 0; i < count; i++) {
        b.used = 0;
        if (lane->comm.rank > 0) {
            work(&b);
        } else {
            (lane->comm.size > 1 ? produce : produce_and_consume)(&b, i);
        }
        px_lane_finish(lane, i, lane->extra);
    }
}

static size_t buckets_and_parcel(const px_lane *lane) {
    const size_t limbs = lane->group->limbs;
    const size_t parcel = largest_parcel(px_element_bytes(lane)) * (limbs + LABEL_LIMBS);
    return bucket_count(lane->plan, lane->multiplier.recoding) + px_ceil_div(parcel, limbs);
}

typedef struct {
    size_t top; /* bits that rank 0 keeps */
    double seconds, slack;
} outlook;

/* One request, with digits of this width for the workers. */
static outlook predict(const px_query *query, int ranks, int window) {
    const px_costs *costs = &query->costs;
    const double bits = (double)query->bits;
    const double density = px_density(query, window);
    const double entries = (double)px_table_entries(query->recoding, window);
    const double folding = entries > 1 ? (2 * entries - 2) * costs->add + costs->dbl : 0;
    if (ranks == 1) {
        return (outlook){.seconds = bits * costs->dbl +
                                    fmax(0, bits * density - entries) * costs->add + folding};
    }
    const double workers = ranks - 1;
    const double largest = (double)largest_parcel(PX_MAX(costs->element_bytes, 1));
    const double parcels =
        fmin(bits * density, bits * density / largest + 3 * workers * log2(largest));
    const double chain = bits * costs->dbl + parcels * costs->send;
    /* When the workers' sum is back if rank 0 keeps no bits: after they have taken every digit,
     * and after the last digit has gone out. */
    const double back =
        folding + (2 + px_tree_depth(ranks - 1)) * (costs->message + costs->add) - costs->add;
    const double by_load =
        ((bits * density * costs->add + parcels * costs->send) / workers - entries * costs->add) +
        back;
    const double by_last = chain - costs->dbl / density + back;

    /* Each kept bit delays rank 0, and brings both of those forward. */
    const double own = px_density(query, query->recoding->min_window) * costs->add;
    const double relief = density * costs->add / workers;
    const double even =
        fmax((by_load - chain) / (own + relief), (by_last - chain) / (own + costs->dbl));
    const double top = query->recoding->min_window ? fmax(0, fmin(ceil(even), bits - 1)) : 0;
    const double loaded = by_load - top * relief;
    const double last = fmax(chain + top * own, fmax(loaded, by_last - top * costs->dbl));
    return (outlook){(size_t)top, last + costs->add, last - loaded};
}

static void plan_pipeline(px_plan *plan, const px_query *query) {
    plan->ranks = (int)PX_MIN((size_t)query->ranks, query->bits + 1);
    const double ends = px_split_seconds(query) + query->costs.convert; /* on rank 0 alone */
    double best = INFINITY;
    for (int window = px_narrowest_window(query); window <= px_widest_window(query); window++) {
        const outlook one = predict(query, plan->ranks, window);
        /* Between widths that are nearly as fast, prefer the one that loads the workers least. */
        const double score = one.seconds - one.slack / 8;
        if (score < best) {
            const size_t cut = query->bits - one.top;
            best = score;
            plan->seconds = (double)query->count * (one.seconds + ends);
            plan->slack = (double)query->count * (one.slack + ends);
            plan->part_count = one.top > 0 ? 2 : 1;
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

const px_schedule px_pipeline = {
    .name = "pipeline",
    .summary = "one processor doubles, the others add into buckets (Anagreh 2019)",
    .needs_digits = true,
    .automatic = true,
    .plan = plan_pipeline,
    .run = run_pipeline,
    .paper_ranks = enough_workers,
    .extra_elements = buckets_and_parcel,
};
