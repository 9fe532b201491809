#include "plan/plan.h"

#include <math.h>

/* Wider tables leave the cache, and the model does not see that. */
enum { WIDEST_CHOSEN = 8 };

int px_narrowest_window(const px_query *query) {
    return query->window ? query->window : query->recoding->min_window;
}

int px_widest_window(const px_query *query) {
    return query->window || !query->recoding->min_window ? query->window : WIDEST_CHOSEN;
}

double px_density(const px_query *query, int window) {
    const px_recoding *recoding = query->recoding;
    if (query->density > 0) {
        return query->density;
    }
    const double density = recoding->min_window ? 1.0 / (window + 1) : recoding->density;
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
    plan->seconds = (double)query->count *
                    (px_multiply_seconds(query, part->point, &part->window) + query->costs.convert);
}

void px_points_uniform(px_plan *plan, const px_query *query) {
    plan->part_count = query->ranks;
    for (int i = 0; i < query->ranks; i++) {
        plan->parts[i].point = (double)query->bits * (i + 1) / query->ranks;
    }
}

/* Gives each part in turn all the bits that it can finish in time. True if that covers them. */
static bool fill_parts(px_plan *plan, const px_query *query, double seconds) {
    double point = 0;
    for (int i = 0; i < query->ranks; i++) {
        point += bits_within(query, seconds - point * query->costs.dbl);
        point = fmin(point, (double)query->bits);
        plan->parts[i].point = point;
    }
    return point == (double)query->bits;
}

void px_points_balanced(px_plan *plan, const px_query *query) {
    double late = px_multiply_seconds(query, (double)query->bits, NULL);
    double early = 0;
    for (int step = 0; query->ranks > 1 && step < 48; step++) {
        const double middle = (early + late) / 2;
        *(fill_parts(plan, query, middle) ? &late : &early) = middle;
    }
    fill_parts(plan, query, late);
    plan->part_count = query->ranks;
    plan->parts[query->ranks - 1].point = (double)query->bits;
}

void px_plan_round(px_plan *plan, const px_query *query) {
    int kept = 0;
    for (int i = 0; i < plan->part_count; i++) {
        px_part part = {.point = plan->parts[i].point};
        const size_t start = px_part_start(plan, kept);
        part.end = (size_t)llround(part.point);
        if (part.end > start) {
            px_multiply_seconds(query, (double)(part.end - start), &part.window);
            plan->parts[kept++] = part;
        }
    }
    plan->ranks = plan->part_count = kept;
}

/* When a rank has its own part, counting the inputs' way down the broadcast tree. */
static double own_part_done(const px_plan *plan, const px_query *query, int rank) {
    const int part = plan->part_count - 1 - rank;
    const double start = (double)px_part_start(plan, part);
    return __builtin_popcount((unsigned)rank) * query->costs.message +
           px_multiply_seconds(query, (double)plan->parts[part].end - start, NULL) +
           start * query->costs.dbl;
}

static double after_adding(const px_costs *costs, double own, double other) {
    return fmax(own, other + costs->message) + costs->add;
}

/* When a rank holds the sum of the `span` ranks from it up. */
static double subtree_done(const px_plan *plan, const px_query *query, int rank, int span) {
    double done = own_part_done(plan, query, rank);
    for (int step = 1; step < span && rank + step < plan->ranks; step *= 2) {
        done = after_adding(&query->costs, done, subtree_done(plan, query, rank + step, step));
    }
    return done;
}

double px_parts_seconds(const px_plan *plan, const px_query *query) {
    const px_costs *costs = &query->costs;
    const int last = plan->ranks - 1;
    double done = 0;
    if (plan->combining == PX_COMBINE_TREE) {
        done = subtree_done(plan, query, 0, plan->ranks);
    } else if (plan->combining == PX_COMBINE_CHAIN) {
        done = own_part_done(plan, query, last);
        for (int rank = last - 1; rank >= 0; rank--) {
            done = after_adding(costs, own_part_done(plan, query, rank), done);
        }
    } else {
        done = own_part_done(plan, query, 0);
        for (int rank = last; rank > 0; rank--) {
            done = after_adding(costs, done, own_part_done(plan, query, rank));
        }
    }
    return done + px_tree_depth(plan->ranks) * costs->send + costs->convert;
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

int px_tree_depth(int ranks) {
    int depth = 0;
    while (1 << depth < ranks) {
        depth++;
    }
    return depth;
}
