#include "ops/fixed_base/plan.h"

#include <math.h>

#include "arith/lanes/comb.h"

/* What is not measured, in seconds: a bit read for a comb's digit, an entry fetched from beyond the
 * cache, fresh memory, and the rest of making a table on one rank and on several. */
static const double BIT_SECONDS = 1e-9, MISS_SECONDS = 15e-9, FRESH_BYTE_SECONDS = 0.3e-9;
/* A lone product also waits for part of a long entry; a register's entries arrive side by side. */
static const double MISSED_BYTE_SECONDS = 0.35e-9;
static const double CREATE_SECONDS = 20e-6, CREATE_ON_RANKS_SECONDS = 100e-6;
/* A lone product counts on half the cache. The lanes, which fetch ahead, count on all of it. */
static const double CACHE_BYTES = 1 << 20;
/* A table on more ranks must promise to be this much faster. */
static const double CLEAR_GAIN = 1.02;

static px_table_costs single_costs(const px_table_query *q) {
    const px_costs *c = &q->costs;
    return (px_table_costs){.dbl = c->dbl,
                            .add = c->add_prepared,
                            .add_sums = c->add,
                            .entry = (q->on_curve ? 1.7 : 1) * c->add_prepared,
                            .block = q->on_curve ? 2 * c->convert : 0,
                            .finish = (q->on_curve ? 1 : 0.5) * c->convert,
                            .width = 1,
                            .entry_bytes = c->element_bytes,
                            .sum_bytes = c->element_bytes};
}

/* The lanes are timed on windows, in which a bit costs a doubling and a fifth of an addition.
 * The endomorphism saves them 30% of that. */
static px_table_costs lane_costs(const px_table_query *q, unsigned teeth) {
    const double per_bit = q->lanes.per_bit / (q->split_bits ? 0.7 : 1);
    const double add = 1.05 * per_bit;
    const double convert = q->costs.convert;
    return (px_table_costs){.dbl = 0.78 * per_bit,
                            .add = add,
                            .add_sums = q->costs.add,
                            .entry = (q->on_curve ? 0.8 : 1.05) * add / q->lanes.width,
                            .block =
                                q->on_curve ? 2 * teeth * convert : 3.5 * add + teeth * convert / 2,
                            .finish = (q->on_curve ? 1 : 0.3) * add,
                            .invert = q->on_curve ? convert + 0.5 * add : 0,
                            .width = (size_t)q->lanes.width,
                            .entry_bytes = q->lane_entry_bytes,
                            .sum_bytes = q->costs.element_bytes};
}

/* One slice of `count` requests that fit one register, `among` so many in all. */
static double register_seconds(const px_table_plan *plan, size_t count, size_t among) {
    const px_comb *comb = &plan->comb;
    const px_table_costs *c = &plan->costs;
    const double spacing = (double)comb->spacing;
    const double miss =
        MISS_SECONDS + MISSED_BYTE_SECONDS * (double)c->entry_bytes / (double)c->width;
    const double cache = c->width == 1 ? CACHE_BYTES / 2 : CACHE_BYTES;
    const double fetch = miss * fmax(0, 1 - cache / (double)plan->bytes) +
                         BIT_SECONDS * (comb->spacing > 1 ? comb->teeth : 2);
    if (c->width == 1) {
        const double nonzero = 1 - 1.0 / (1U << comb->teeth);
        const double sizes = comb->bgmw ? (double)px_comb_digit_bound(comb) - 2 : 0;
        return spacing * (double)comb->blocks * (nonzero * c->add + fetch) +
               (spacing - 1) * c->dbl + sizes * c->add_sums + c->finish;
    }
    const size_t lanes = px_lanes_per_request(c->width, count, comb->blocks);
    const double steps = spacing * (double)px_ceil_div(comb->blocks, lanes);
    /* Sums across the lanes are not mixed ones. Residues leave Montgomery's form by a product. */
    const double across = __builtin_ctzll(lanes) * (plan->on_curve ? 1.7 : 1.3);
    const double additions = steps - 1 + across + (!plan->on_curve && comb->spacing > 1);
    const double affine = plan->on_curve && comb->spacing == 1 && among >= 3 * c->width ? 0.7 : 1;
    return affine * additions * c->add + steps * (double)c->width * fetch + (spacing - 1) * c->dbl +
           c->finish;
}

double px_table_share_seconds(const px_table_plan *plan, size_t count) {
    const size_t full = count / plan->costs.width;
    const size_t rest = count % plan->costs.width;
    return (full ? (double)full * register_seconds(plan, plan->costs.width, count) : 0) +
           (rest ? register_seconds(plan, rest, count) : 0) + plan->costs.invert;
}

double px_table_call_seconds(const px_table_plan *plan, size_t count) {
    const px_link *link = &plan->link;
    const size_t copies = px_table_copies(plan, count);
    const size_t share = px_ceil_div(count, copies);
    const double others = (double)copies * plan->slices - 1;
    const double seconds = px_table_share_seconds(plan, share);
    if (others == 0) {
        return seconds;
    }
    const double sums = (double)(share * plan->costs.sum_bytes) * link->latency_per_byte;
    const double scalars = (double)(share * plan->comb.bits) / 8 * link->latency_per_byte;
    const double levels = ceil(log2(plan->slices));
    /* The lanes' partial results are converted before they are added, and the sum after it. */
    const double converting = px_table_in_lanes(plan) && plan->slices > 1
                                  ? plan->costs.add_sums * (plan->on_curve ? 5 : 2)
                                  : 0;
    return others * (2 * link->send + scalars) + link->latency + seconds +
           levels * (link->latency + sums + (double)share * plan->costs.add_sums) +
           (double)share * converting + (copies > 1 ? link->latency : 0) +
           (double)(copies - 1) * (link->send + sums);
}

double px_seconds_without_table(const px_table_query *query, size_t count) {
    const px_costs *c = &query->costs;
    const double bits = (double)query->bits;
    const double chain = query->split_bits ? fmin(bits, (double)query->split_bits) : bits;
    const double single =
        chain * c->dbl + bits * c->add_prepared / fmax(2, log2(bits) - 2) + c->convert;
    const size_t share = px_ceil_div(count, (size_t)query->untabled_processors);
    double seconds = (double)share * single;
    if (query->lanes.width > 0) {
        seconds = fmin(seconds, (double)px_ceil_div(share, (size_t)query->lanes.width) *
                                    (query->lanes.fixed + bits * query->lanes.per_bit));
    }
    return seconds / (double)count;
}

typedef struct {
    const px_table_query *query;
    px_table_plan trial, best;
} search;

/* Tries one shape on the trial's ranks. */
static void try_comb(search *s, px_comb comb) {
    const px_table_query *q = s->query;
    px_table_plan *plan = &s->trial;
    const px_table_costs *c = &plan->costs;
    const double entries = (double)px_comb_entries(&comb);
    const double links = comb.bgmw ? 4 * (entries + (double)px_comb_digit_bound(&comb)) : 0;
    const double bytes = entries * (double)c->entry_bytes + links;
    /* A point of small order moves the table from the lanes into the group. */
    const double in_group = q->on_curve ? entries * (double)q->costs.element_bytes : 0;
    if (fmax(bytes, in_group) > (double)q->memory) {
        return;
    }
    const int ranks = px_table_ranks(plan);
    plan->comb = comb;
    plan->bytes = (size_t)bytes;
    /* The last slice's rank doubles its way through all the others' bits. */
    const size_t chain =
        (size_t)(plan->slices - 1) * comb.bits + (comb.blocks * comb.teeth - 1) * comb.spacing;
    plan->build_seconds = (ranks > 1 ? CREATE_ON_RANKS_SECONDS : CREATE_SECONDS) + q->costs.set_up +
                          (double)chain * q->costs.dbl + bytes * FRESH_BYTE_SECONDS +
                          entries * (c->entry - (comb.bgmw ? c->add : 0)) +
                          (comb.bgmw ? 0 : (double)comb.blocks * c->block);
    const double calls = fmax(1, (double)q->requests / (double)q->batch);
    plan->total_seconds = plan->build_seconds + calls * px_table_call_seconds(plan, q->batch);
    const double gain = ranks > px_table_ranks(&s->best) ? CLEAR_GAIN : 1;
    if (plan->total_seconds * gain < s->best.total_seconds) {
        s->best = *plan;
    }
}

static void try_teeth(search *s, size_t bits, unsigned teeth) {
    const px_table_query *q = s->query;
    const px_table_choices *choices = &q->choices;
    const size_t widest = px_ceil_div(bits, teeth);
    for (int lanes = choices->in_lanes; lanes <= (q->lanes.width > 0); lanes++) {
        s->trial.costs = lanes ? lane_costs(q, teeth) : single_costs(q);
        if (!lanes && choices->kind != PX_TABLE_COMB && choices->spacing <= 1) {
            try_comb(s, px_comb_make(bits, teeth, 1, true, q->on_curve));
        }
        for (size_t spacing = PX_MAX(choices->spacing, 1); choices->kind != PX_TABLE_BGMW;
             spacing += 1 + spacing / 3) {
            try_comb(s, px_comb_make(bits, teeth, PX_MIN(spacing, widest), false, q->on_curve));
            if (spacing >= widest || choices->spacing) {
                break;
            }
        }
    }
}

static void try_ranks(search *s, size_t slices, size_t copies) {
    const px_table_query *q = s->query;
    const size_t bits = px_ceil_div(q->bits, slices);
    s->trial.slices = (int)px_ceil_div(q->bits, bits);
    s->trial.copies = (int)copies;
    s->trial.link = *px_link_among(&q->processors, px_table_ranks(&s->trial));
    const unsigned named = q->choices.teeth;
    /* No block has more entries than the requests could read. */
    const double reads = 4 * (double)q->requests * (double)bits;
    for (unsigned teeth = named ? named : 1;
         teeth == named ||
         (!named && teeth <= PX_MIN(bits + 1, PX_MAX_TEETH) && (1U << teeth) <= reads);
         teeth++) {
        try_teeth(s, bits, teeth);
    }
}

/* The next count to try, on the way up to `most`. */
static size_t next_count(size_t count, size_t most) {
    return count == most ? most + 1 : PX_MIN(most, count + (count + 1) / 2);
}

bool px_plan_table(px_table_plan *plan, const px_table_query *query) {
    search s = {query,
                {.bits = query->bits, .least_share = 1, .on_curve = query->on_curve},
                {.total_seconds = INFINITY}};
    const size_t ranks = (size_t)query->ranks;
    const px_table_split split = query->choices.split;
    const size_t most_slices = PX_MIN(ranks, query->bits);
    if (split != PX_SPLIT_ANY) {
        const size_t asked = split == PX_SPLIT_BITS   ? ranks
                             : split == PX_SPLIT_BOTH ? (size_t)sqrt((double)ranks)
                                                      : 1;
        const size_t slices = PX_MIN(asked, most_slices);
        try_ranks(&s, slices, split == PX_SPLIT_BITS ? 1 : ranks / slices);
    }
    for (size_t slices = 1; split == PX_SPLIT_ANY && slices <= most_slices;
         slices = next_count(slices, most_slices)) {
        const size_t most = PX_MIN(ranks / slices, query->batch);
        for (size_t copies = PX_MAX(1, most / 8); copies <= most;
             copies = next_count(copies, most)) {
            try_ranks(&s, slices, copies);
        }
        if (most / 8 > 1) {
            try_ranks(&s, slices, 1);
        }
    }
    *plan = s.best;
    if (isinf(plan->total_seconds)) {
        return false;
    }
    if (split == PX_SPLIT_ANY) { /* a smaller call than the planned one goes to fewer copies */
        const double messages = 2 * plan->link.latency + 3 * plan->link.send * px_table_ranks(plan);
        const double registers = ceil(messages / px_table_share_seconds(plan, plan->costs.width));
        const size_t planned = query->batch / (size_t)plan->copies;
        plan->least_share =
            (size_t)fmin((double)planned, fmax(1, registers) * (double)plan->costs.width);
    }
    return true;
}
