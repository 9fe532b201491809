#include "ops/power/plan.h"

#include <math.h>
#include <stdlib.h>

/* A rank that has work for less time than this spends too much of it on messages. */
static const double SHORTEST_STEP_SECONDS = 1e-5;

bool px_plan_init(px_plan *plan, int ranks) {
    *plan = (px_plan){.parts = px_alloc((size_t)ranks + 1, sizeof(px_part))};
    plan->assignments = px_own(plan->parts, px_alloc((size_t)ranks, sizeof(px_assignment)));
    return plan->assignments != NULL;
}

int px_narrowest_window(const px_query *query) {
    return query->window ? query->window : query->recoding->min_window;
}

int px_widest_window(const px_query *query) {
    return query->window || !query->recoding->min_window ? query->window : PX_WIDEST_CHOSEN;
}

double px_density(const px_query *query, int window) {
    const px_recoding *recoding = query->recoding;
    if (query->density > 0) {
        return query->density;
    }
    const double density = recoding->min_window ? 1.0 / (window + 1) : recoding->density;
    if (query->sparsity > 0) {
        return fmin(density, query->sparsity);
    }
    return recoding->splits ? 2 * density : density;
}

static double seconds_per_bit(const px_query *query, int window) {
    const px_recoding *recoding = query->recoding;
    if (recoding->ladder) {
        return query->costs.ladder_step;
    }
    return (recoding->doublings > 0 ? recoding->doublings : 1) * query->costs.dbl +
           px_density(query, window) * query->costs.add_prepared;
}

/* What does not grow with the part's length. */
static double fixed_seconds(const px_query *query, int window) {
    const double entries = (double)px_table_entries(query->recoding, window);
    return px_split_seconds(query) +
           (entries > 1 ? query->costs.table_fixed + entries * query->costs.table_entry : 0);
}

double px_multiply_seconds(const px_query *query, double bits, int *window) {
    double best = INFINITY;
    for (int width = px_narrowest_window(query); width <= px_widest_window(query); width++) {
        const double seconds = fixed_seconds(query, width) + bits * seconds_per_bit(query, width);
        if (seconds < best && window) {
            *window = width;
        }
        best = fmin(best, seconds);
    }
    return best;
}

/* The inverse of px_multiply_seconds. */
static double bits_within(const px_query *query, double seconds) {
    double most = 0;
    for (int width = px_narrowest_window(query); width <= px_widest_window(query); width++) {
        most = fmax(most, (seconds - fixed_seconds(query, width)) / seconds_per_bit(query, width));
    }
    return most;
}

void px_plan_whole(px_plan *plan, const px_query *query) {
    px_part *part = plan->parts;
    *part = (px_part){.point = (double)query->bits, .end = query->bits};
    plan->ranks = plan->part_count = 1;
    plan->assignments[0] = (px_assignment){0};
    const double single =
        px_multiply_seconds(query, part->point, &part->window) + query->costs.convert;
    const size_t width = (size_t)PX_MAX(query->lanes.width, 1);
    const double together =
        query->lanes.width ? px_lanes_seconds(&query->lanes, width, part->point) : single;
    for (size_t tail = 1; tail < width; tail++) {
        plan->tails[tail].together = 0;
        plan->tails[tail].seconds =
            query->only_lanes ? INFINITY : single + plan->tails[tail - 1].seconds;
        for (size_t first = tail; first > 0; first--) {
            const double seconds = px_lanes_seconds(&query->lanes, first, part->point) +
                                   plan->tails[tail - first].seconds;
            if (seconds < plan->tails[tail].seconds) {
                plan->tails[tail].together = first;
                plan->tails[tail].seconds = seconds;
            }
        }
    }
    const size_t full = query->count / width;
    plan->seconds = (double)full * together + plan->tails[query->count % width].seconds;
    plan->request_seconds = plan->seconds / (double)query->count;
    plan->lane_width = width;
    const double steps = ceil(SHORTEST_STEP_SECONDS / together);
    const size_t each = px_ceil_div(query->count, (size_t)query->ranks);
    plan->step = PX_MIN(width, each) * (size_t)fmax(1, fmin(steps, (double)full / query->ranks));
}

double px_whole_seconds(const px_plan *plan, size_t count) {
    const size_t tail = count % plan->lane_width;
    return (double)(count - tail) * plan->request_seconds + plan->tails[tail].seconds;
}

void px_cut_uniform(px_plan *plan, const px_query *query) {
    plan->part_count = query->ranks;
    for (int i = 0; i < query->ranks; i++) {
        plan->parts[i].point = (double)query->bits * (i + 1) / query->ranks;
    }
    px_plan_round(plan, query);
}

static int compare_by_pace(const void *left, const void *right, void *query) {
    const int a = ((const px_assignment *)left)->part;
    const int b = ((const px_assignment *)right)->part;
    const double slower = px_pace_of(query, a) - px_pace_of(query, b);
    return slower != 0 ? (slower < 0) - (slower > 0) : b - a;
}

void px_plan_assign_by_pace(px_plan *plan, const px_query *query) {
    px_assignment *slowest_first = plan->assignments; /* holds ranks, until the last loop */
    const int count = plan->part_count;
    for (int i = 0; i < count; i++) {
        slowest_first[i].part = count - 1 - i;
    }
    if (query->paces) {
        qsort_r(slowest_first, (size_t)count, sizeof *slowest_first, compare_by_pace,
                (void *)query);
    }
    for (int i = 0; i < count; i++) {
        plan->parts[i].rank = slowest_first[i].part;
    }
    for (int i = 0; i < count; i++) {
        const double start = (double)px_part_start(plan, i);
        const double length = (double)plan->parts[i].end - start;
        const double seconds = px_multiply_seconds(query, length, NULL) + start * query->costs.dbl;
        plan->assignments[plan->parts[i].rank] = (px_assignment){i, length > 0 ? seconds : 0};
    }
}

/* Gives each part in turn all the bits that it can finish in time. True if that covers them. */
static bool fill_parts(px_plan *plan, const px_query *query, double seconds) {
    double point = 0;
    for (int i = 0; i < query->ranks; i++) {
        const double own_seconds = seconds / px_pace_of(query, plan->parts[i].rank);
        point += bits_within(query, own_seconds - point * query->costs.dbl);
        point = fmin(point, (double)query->bits);
        plan->parts[i].point = point;
    }
    return point == (double)query->bits;
}

void px_cut_balanced(px_plan *plan, const px_query *query) {
    plan->part_count = query->ranks;
    px_plan_assign_by_pace(plan, query);
    double enough = px_multiply_seconds(query, (double)query->bits, NULL) *
                    px_pace_of(query, plan->parts[0].rank);
    double too_little = 0;
    for (int step = 0; query->ranks > 1 && step < 48; step++) {
        const double middle = (too_little + enough) / 2;
        if (fill_parts(plan, query, middle)) {
            enough = middle;
        } else {
            too_little = middle;
        }
    }
    fill_parts(plan, query, enough);
    plan->parts[query->ranks - 1].point = (double)query->bits;
    px_plan_round(plan, query);
}

void px_plan_round(px_plan *plan, const px_query *query) {
    int kept = 0;
    for (int i = 0; i < plan->part_count; i++) {
        px_part part = {.point = plan->parts[i].point};
        const size_t start = px_part_start(plan, kept);
        part.end = (size_t)llround(part.point);
        if (part.end > start || query->keep_empty_parts) {
            px_multiply_seconds(query, (double)(part.end - start), &part.window);
            plan->parts[kept++] = part;
        }
    }
    plan->ranks = plan->part_count = kept;
    px_query equal_ranks = *query;
    equal_ranks.paces = NULL;
    px_plan_assign_by_pace(plan, &equal_ranks);
}

/* When a rank has its own part, counting the inputs' way down the binomial tree. */
static double own_part_done(const px_plan *plan, const px_query *query, int rank) {
    return __builtin_popcount((unsigned)rank) * px_element_arrival(query) +
           px_pace_of(query, rank) * plan->assignments[rank].seconds;
}

static double after_adding(const px_query *query, double own, double other) {
    return fmax(own, other + px_element_arrival(query)) + query->costs.add;
}

/* When a rank holds the sum of the `span` ranks from it up. */
static double subtree_done(const px_plan *plan, const px_query *query, int rank, int span) {
    double done = own_part_done(plan, query, rank);
    for (int step = 1; step < span && rank + step < plan->ranks; step *= 2) {
        done = after_adding(query, done, subtree_done(plan, query, rank + step, step));
    }
    return done;
}

double px_parts_seconds(const px_plan *plan, const px_query *query) {
    const int last = plan->ranks - 1;
    double done = 0;
    if (plan->combining == PX_COMBINE_TREE) {
        done = subtree_done(plan, query, 0, plan->ranks);
    } else if (plan->combining == PX_COMBINE_CHAIN) {
        done = own_part_done(plan, query, last);
        for (int rank = last - 1; rank >= 0; rank--) {
            done = after_adding(query, own_part_done(plan, query, rank), done);
        }
    } else {
        done = own_part_done(plan, query, 0);
        for (int rank = last; rank > 0; rank--) {
            done = after_adding(query, done, own_part_done(plan, query, rank));
        }
    }
    return done + px_tree_depth(plan->ranks) * px_element_send(query) + query->costs.convert;
}

/* The lower parts end earlier, so a chain hides their additions unless the parts are very short. */
void px_plan_combine(px_plan *plan, const px_query *query) {
    plan->combining = PX_COMBINE_TREE;
    const double by_tree = px_parts_seconds(plan, query);
    plan->combining = PX_COMBINE_CHAIN;
    const double by_chain = px_parts_seconds(plan, query);
    plan->combining = by_tree < by_chain ? PX_COMBINE_TREE : PX_COMBINE_CHAIN;
    plan->seconds = (double)query->count * fmin(by_tree, by_chain);
}

static int whole_scalar_window(const px_query *query) {
    int window = 0;
    px_multiply_seconds(query, (double)query->bits, &window);
    return window;
}

static int rank_count(double count) {
    return (int)fmax(1, fmin(count, PX_MAX_RANKS));
}

int px_uniform_optimum(const px_query *query) {
    const double additions = (double)query->bits * px_density(query, whole_scalar_window(query));
    return rank_count(round(sqrt(additions)));
}

int px_balanced_optimum(const px_query *query) {
    const double lambda = 1 - query->costs.dbl / seconds_per_bit(query, whole_scalar_window(query));
    if (lambda <= 0 || lambda >= 1) {
        return lambda <= 0 ? 1 : rank_count((double)query->bits);
    }
    return rank_count(ceil(-log(lambda + 2 * (double)query->bits * (1 - lambda)) / log(lambda)));
}
