#include "ops/msm/plan.h"

#include <math.h>

/* What a rank may hold of terms and tables in one round, and of buckets. */
static const double ROUND_BYTES = 96 << 20, BUCKET_BYTES = 32 << 20;
/* Buckets beyond a core's own cache slow their additions by this factor for each doubling. */
static const double CACHE_BYTES = 1 << 20, CACHE_PENALTY = 0.04;
/* Bookkeeping, which depends little on the processor or the field. */
static const double PACK_SECONDS_PER_BYTE = 2e-10, DIGIT_SECONDS = 1e-8, SCAN_SECONDS = 1.5e-9;
static const double WAKE_SECONDS = 1e-5;
/* More processors are taken only for a gain of this share. */
static const double MARGIN = 0.02;

/* One processor's time is fixed + (length of its range) * per_bit + its doublings. */
typedef struct {
    double fixed, per_bit;
    double bytes_per_term;
} tile_cost;

static double filled_share(const px_msm_query *q) {
    return q->mean_bits / (double)PX_MAX(q->bits, 1);
}

static tile_cost straus_cost(const px_msm_query *q, const px_msm_method *m, double n) {
    const px_costs *c = &q->group;
    const double entries = ceil((double)px_largest_digit(m->window, q->on_curve) / 2);
    const double entry = q->on_curve ? (m->split ? 1.55 : 1.45) * c->add : c->add;
    const double load = q->on_curve ? 3 * c->add : c->convert / 2; /* with a point's check */
    const double digits = n * filled_share(q);
    const double addition = c->add_prepared + q->on_curve * 2 * DIGIT_SECONDS; /* with its sign */
    return (tile_cost){n * (load + (entries > 1) * entries * entry + m->split * c->split),
                       digits * (addition / (m->window + 1) + SCAN_SECONDS),
                       entries * (1 + m->split) * (double)c->element_bytes};
}

static double batched(const px_adder_costs *a, double additions, double short_batches) {
    return additions * a->add + (additions / (double)a->batch + short_batches) * a->batch_fixed;
}

static tile_cost adder_cost(const px_msm_query *q, const px_adder_costs *a, const px_msm_method *m,
                            double n, double length) {
    const double windows = ceil(length / m->window);
    const double bits = length / windows;
    const double largest = q->on_curve ? exp2(bits - 1) : exp2(bits) - 1;
    const double digits = n * filled_share(q) * (1 - exp2(-bits));
    const double leave = a->unload + q->group.add_prepared;
    const double entry_bytes = (double)a->row_bytes * (1 + q->on_curve);
    if (m->algorithm == PX_BATCHED_STRAUS) {
        const double entries = (double)px_largest_digit((int)ceil(bits), q->on_curve);
        const double table = batched(a, (1 + 0.4 * q->on_curve) * n * (entries - 1), bits);
        const double sums = batched(a, windows * fmax(digits - 1, 0), log2(n + 1));
        return (tile_cost){n * a->load + table,
                           (sums + windows * (3 * n * DIGIT_SECONDS + leave)) / length,
                           entries * (entry_bytes + sizeof(void *))};
    }
    const double bytes =
        (double)((px_largest_digit((int)ceil(bits), q->on_curve) + 1) * a->row_bytes);
    if (bytes > BUCKET_BYTES && !q->window && m->window > 1) {
        return (tile_cost){INFINITY, 0, 0};
    }
    const double passes = ceil(windows / (double)px_windows_per_pass((size_t)bytes));
    /* Spreading costs an addition a bucket if all are filled. If few are, it costs half of one for
     * each filled bucket and bit. */
    const double spread = digits / 2 * log2(1 + log(4) * largest / fmax(digits, 1));
    const double additions = windows * fmax(digits + spread - bits, 0);
    const double sums = batched(a, additions, passes * (bits + 6 + log2(1 + n / largest)));
    const double slowing = 1 + CACHE_PENALTY * fmax(log2(bytes / CACHE_BYTES), 0);
    const double loops = windows * ((n + 2 * spread) * DIGIT_SECONDS + largest * SCAN_SECONDS);
    return (tile_cost){n * a->load, (sums * slowing + loops) / length + leave, entry_bytes};
}

/* A doubling in a batch, and an image under the endomorphism, in additions. */
static const double DOUBLING_COST = 1.1, IMAGE_COST = 0.5;

/* Terms are as many more as they have copies, with scalars as much shorter. */
static tile_cost copies_cost(px_msm_plan *p, const px_msm_query *q, double n) {
    const px_msm_method *m = &p->method;
    const px_adder_costs *a = &q->adders[p->lanes];
    const double copies = (double)px_copies_of(m), shifted = copies / (1 + m->split);
    const tile_cost tile = adder_cost(q, a, m, n * copies, (double)m->span);
    const double making = n * (a->load + (copies - shifted) * IMAGE_COST * a->add) +
                          (shifted - 1) * (double)m->span * batched(a, DOUBLING_COST * n, 1);
    const double fixed = n * m->split * q->group.split + (m->copies ? 0 : making);
    p->build_seconds = m->copies ? making : 0;
    return (tile_cost){isinf(tile.fixed) ? INFINITY : fixed, tile.per_bit,
                       tile.bytes_per_term * copies};
}

/* The share of the first `parts` of `all`, where each is `ratio` times the one before. */
static double share_before(double ratio, int parts, int all) {
    return ratio > 1 - 1e-9 ? (double)parts / all : (1 - pow(ratio, parts)) / (1 - pow(ratio, all));
}

/* Completes a plan whose grid, method and rounds are set. Returns a tile's bytes for each term. */
static double predict(px_msm_plan *p, const px_msm_query *q) {
    const int ranks = px_msm_ranks(p);
    const double terms = (double)q->count / (double)p->rounds;
    const double n = fmax(ceil(terms / p->columns / p->threads), 1);
    const double positions = (double)p->positions;
    const double length = p->method.span ? (double)p->method.span : ceil(positions / p->bit_parts);
    const tile_cost tile = p->method.span ? copies_cost(p, q, n)
                           : p->method.algorithm == PX_STRAUS
                               ? straus_cost(q, &p->method, n)
                               : adder_cost(q, &q->adders[p->lanes], &p->method, n, length);

    /* A higher range needs more doublings, so it is shorter, as in Lara's partition. Buckets gain
     * more from ranges that are whole windows. */
    const double dbl = q->group.dbl;
    double chain = dbl * (p->method.span    ? length
                          : p->method.split ? (double)q->split_bits
                                            : positions);
    double work = tile.fixed + tile.per_bit * length;
    p->bit_ratio = 1;
    if (p->bit_parts > 1 && p->method.algorithm != PX_PIPPENGER) {
        p->bit_ratio = fmax(tile.per_bit / (tile.per_bit + dbl), 1e-3);
        const double lowest = positions * share_before(p->bit_ratio, 1, p->bit_parts);
        chain = dbl * lowest;
        work = tile.fixed + tile.per_bit * lowest;
    }

    /* Rank 0 packs and sends one column after another. A column that starts later gets fewer terms,
     * so that all end together. */
    const px_link *link = px_link_among(&q->processors, ranks);
    const double per_byte = px_stream_seconds(link);
    const double bytes = (double)(p->method.copies ? px_limbs_for(q->bits + 1) * sizeof(mp_limb_t)
                                                   : q->record_bytes);
    const double wire = (p->columns > 1 && !q->local) * per_byte;
    const double serve = bytes * hypot(PACK_SECONDS_PER_BYTE, wire); /* they partly overlap */
    const double compute = work / (n * p->threads) + bytes * per_byte * ceil(log2(p->bit_parts));
    p->term_ratio = q->local ? 1 : compute / (serve + compute);
    const double first = fmax(terms * share_before(p->term_ratio, 1, p->columns), 1);
    const double messages = link->latency * !q->local * (ranks - 1 + 3 * (p->columns - 1)) +
                            ceil(log2(ranks)) * (4 * link->latency + q->group.add);
    p->seconds = (double)p->rounds * (first * (serve + compute) + chain + messages +
                                      (ranks * p->threads > 1) * WAKE_SECONDS + q->group.convert);
    return isfinite(work) ? tile.bytes_per_term + bytes : 0;
}

/* What a plan is judged by: a call, and its share of the preparation. */
static double cost_of(const px_msm_plan *p, const px_msm_query *q) {
    return p->seconds + p->build_seconds / fmax(q->requests, 1);
}

/* 1, 2, 3, 4, 6, 8, 12 and so on, then `most`, and then a count beyond it. */
static size_t next_count(size_t count, size_t most) {
    const size_t next = count & (count - 1) ? count / 3 * 4 : count + (count + 1) / 2;
    return count < most ? PX_MIN(next, most) : most + 1;
}

/* Each copy serves one window, or else several, which take a pass each. */
static void try_copies(px_msm_plan *best, px_msm_plan p, const px_msm_query *q) {
    const size_t positions = p.method.split ? q->split_bits + 1 : p.positions;
    const size_t windows = px_ceil_div(positions, (size_t)p.method.window);
    p.rounds = 1;
    for (size_t passes = 1; passes <= windows; passes = next_count(passes, windows)) {
        p.method.span = px_ceil_div(positions, px_ceil_div(windows, passes));
        p.method.copies = px_ceil_div(positions, p.method.span) << p.method.split;
        const double bytes_per_term = predict(&p, q);
        p.bytes =
            bytes_per_term * ceil((double)q->count * share_before(p.term_ratio, 1, p.columns));
        if ((p.bytes <= q->memory || p.method.copies == 1) && cost_of(&p, q) < cost_of(best, q)) {
            *best = p;
        }
    }
}

static void try_method(px_msm_plan *best, px_msm_plan p, const px_msm_query *q) {
    p.method.span = p.method.split && p.method.algorithm == PX_PIPPENGER ? q->split_bits + 1 : 0;
    p.rounds = 1;
    const double bytes =
        predict(&p, q) * (double)q->count * share_before(p.term_ratio, 1, p.columns);
    if (bytes > ROUND_BYTES) {
        p.rounds = (size_t)fmin(ceil(bytes / ROUND_BYTES), ceil((double)q->count / p.columns / 2));
        predict(&p, q);
    }
    if (p.seconds < best->seconds) {
        *best = p;
    }
}

static px_msm_plan plan_grid(const px_msm_query *q, int columns, int bit_parts, int threads) {
    px_msm_plan best = {.seconds = INFINITY};
    px_msm_plan p = {.columns = columns,
                     .bit_parts = bit_parts,
                     .threads = threads,
                     .count = q->count,
                     .positions = PX_MAX(q->bits, 1) + q->on_curve};
    for (int algorithm = PX_STRAUS; algorithm <= PX_PIPPENGER; algorithm++) {
        const int widest = algorithm == PX_PIPPENGER ? PX_MAX_MSM_WINDOW : PX_WIDEST_CHOSEN;
        for (int variant = 0; variant < 4 && q->algorithms >> algorithm & 1; variant++) {
            p.lanes = variant & 1;
            p.method = (px_msm_method){(px_msm_algorithm)algorithm, PX_MAX(q->window, 1),
                                       .split = variant >> 1};
            const bool may_split =
                q->split_bits && bit_parts == 1 &&
                (algorithm == PX_STRAUS || (algorithm == PX_PIPPENGER && p.lanes));
            const bool offered =
                (!p.method.split || may_split) &&
                (algorithm == PX_STRAUS ? !p.lanes : q->adders[p.lanes].row_bytes > 0);
            for (; offered && p.method.window <= (q->window ? q->window : widest);
                 p.method.window++) {
                (q->requests > 0 ? try_copies : try_method)(&best, p, q);
            }
        }
    }
    return best;
}

static px_msm_plan plan_ranks(const px_msm_query *q, int ranks, int threads) {
    px_msm_plan best = {.seconds = INFINITY};
    const bool held = q->local || q->requests > 0; /* such terms are split by the terms alone */
    for (int bit_parts = 1; bit_parts <= (held ? 1 : ranks); bit_parts++) {
        const bool tiled = bit_parts > 1 && bit_parts < ranks;
        const bool wanted = q->split == PX_SPLIT_TERMS     ? bit_parts == 1
                            : q->split == PX_SPLIT_WINDOWS ? bit_parts == ranks
                            : q->split == PX_SPLIT_TILES
                                ? tiled || (bit_parts == ranks && isinf(best.seconds))
                                : (size_t)bit_parts <= PX_MAX(q->bits, 1);
        if (wanted && ranks % bit_parts == 0) {
            const px_msm_plan p = plan_grid(q, ranks / bit_parts, bit_parts, threads);
            best = p.seconds < best.seconds ? p : best;
        }
    }
    return best;
}

px_msm_plan px_plan_msm(const px_msm_query *q) {
    if (q->split != PX_SPLIT_AUTO) {
        return plan_ranks(q, q->ranks, q->threads);
    }
    px_msm_plan best = {.seconds = INFINITY};
    const size_t most_ranks = (size_t)q->ranks, most_threads = (size_t)q->threads;
    for (size_t ranks = 1; ranks <= most_ranks; ranks = next_count(ranks, most_ranks)) {
        for (size_t threads = 1; threads <= most_threads;
             threads = next_count(threads, most_threads)) {
            const px_msm_plan p = plan_ranks(q, (int)ranks, (int)threads);
            best = cost_of(&p, q) < (1 - MARGIN) * cost_of(&best, q) ? p : best;
        }
        if ((int)ranks > 4 * px_msm_ranks(&best)) {
            break;
        }
    }
    return best;
}

static double weight_of(const px_msm_plan *plan, int column, const px_pace *paces) {
    return pow(plan->term_ratio, plan->columns - 1 - column) /
           px_group_pace(paces, column, plan->bit_parts);
}

void px_msm_deal(size_t *counts, const px_msm_plan *plan, size_t count, const px_pace *paces) {
    double all = 0;
    for (int column = 0; plan->columns > 1 && column < plan->columns; column++) {
        all += weight_of(plan, column, paces);
    }
    double weight = 0;
    size_t dealt = 0;
    for (int column = plan->columns - 1; column > 0; column--) {
        weight += weight_of(plan, column, paces);
        counts[column] = PX_MIN(count, (size_t)llround((double)count * weight / all)) - dealt;
        dealt += counts[column];
    }
    counts[0] = count - dealt;
}

size_t px_msm_cut(const px_msm_plan *plan, int part) {
    return (size_t)llround((double)plan->positions *
                           share_before(plan->bit_ratio, part, plan->bit_parts));
}
