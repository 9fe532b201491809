/* One round: fresh inputs, and every entry timed on them. */
#include <math.h>

#include "base/clock.h"
#include "bench/contest.h"
#include "io/record/record.h"
#include "io/text.h"

/* A shorter operation is run once on another input just before it is timed, since the entry
 * before it has taken the caches, and its ranks have just woken. */
static const double COLD_SECONDS = 2e-3;
/* A core that has slept takes about this long to reach the speed of rank 0's, which never sleeps.
 */
static const double WAKING_SECONDS = 40e-3;
/* A call is made for so long before it is timed, and for longer while its rivals have their trials.
 */
static const double SETTLING_SECONDS = 25e-3, LONGEST_SETTLING_SECONDS = 0.3;

static bool is_parexp(const px_entry *entry) {
    return !entry->library || entry->library->build;
}

/* How long to keep an entry's other cores busy before it is timed: longer the longer they have
 * slept, and not at all where waking is a small part of the sample. */
static double waking_seconds(const px_contest *contest, const px_entry *entry) {
    const px_label *own = &entry->label;
    const double length = entry->seconds * (double)(contest->batch * contest->repeat);
    if (own->processors == 1 || strcmp(entry->timing, "measured") != 0 ||
        length > 8 * WAKING_SECONDS) {
        return 0;
    }
    double last_use = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const px_entry *other = &contest->entries[i];
        if (other->label.processors >= own->processors &&
            other->label.method.threads == own->method.threads &&
            (own->method.threads == 1 || other == entry ||
             (is_parexp(other) && is_parexp(entry)))) {
            last_use = fmax(last_use, other->ended);
        }
    }
    return fmin(WAKING_SECONDS, 2 * (px_now() - last_use));
}

/* Enough requests to give each of the entry's processors one step of work. A call chooses its
 * method by the batch that it is given, and a split has steps for a batch, so those get all. */
static size_t warming_count(const px_contest *contest, const px_entry *entry) {
    if (entry->label.method.split || (!entry->job && is_parexp(entry))) {
        return contest->batch;
    }
    const size_t step = entry->job ? entry->job->recipe->plan.step : entry->routine.step;
    return PX_MIN(contest->batch, PX_MAX(step, 1) * (size_t)entry->label.processors);
}

void px_contest_warm(px_contest *contest, px_entry *entry) {
    px_error ignored; /* the sample will fail too */
    px_entry_warm(entry, px_contest_request(contest, contest->batch), warming_count(contest, entry),
                  &ignored);
}

static void warm_before_sample(px_contest *contest, px_entry *entry) {
    const double waking = waking_seconds(contest, entry);
    const double until = px_now() + waking;
    /* A simulated job has no caches, and its many ranks take the host long. */
    const bool can_be_cold = !entry->job || !contest->solver->world->simulated;
    if (waking > 0 || (can_be_cold && entry->seconds < COLD_SECONDS)) {
        do {
            px_contest_warm(contest, entry);
        } while (waking > 0 && px_now() < until);
    }
}

static void draw_batch(px_contest *contest, uint64_t round, size_t first) {
    const px_case *c = contest->of;
    for (size_t i = 0; first > 0 && c->sample.terms > 1 && i < first * c->sample.terms; i++) {
        px_request *spare = px_contest_request(contest, first) + i; /* bases are costly to draw */
        spare->domain = contest->requests[i].domain;
        px_value_set(&spare->base, &contest->requests[i].base);
    }
    for (size_t i = first; i < first + contest->batch; i++) {
        px_case_draw(px_contest_request(contest, i), &contest->moduli[i], c, round, i);
        if (c->variant.shared_base) {
            px_value_set(&contest->requests[i].base, &contest->requests[first].base);
        }
    }
}

/* The spare batch is drawn again only where the solver would notice a modulus or base that recurs.
 */
static void draw_spare(px_contest *contest, uint64_t round) {
    const px_case *c = contest->of;
    if (!px_contest_request(contest, contest->batch)->domain || c->variant.distinct_moduli ||
        c->variant.shared_base) {
        draw_batch(contest, round, contest->batch);
    }
}

void px_contest_draw(px_contest *contest, uint64_t round) {
    draw_batch(contest, round, 0);
    draw_spare(contest, round);
}

/* The first call measures and plans, so the clock starts after it. */
bool px_contest_settle(px_contest *contest, px_entry *entry, px_error *error) {
    const double least = contest->solver->world->simulated ? COLD_SECONDS : SETTLING_SECONDS;
    px_call *call = entry->call;
    call->settling = true;
    bool ok = true;
    double start = INFINITY;
    for (uint64_t turn = UINT64_MAX / 2; ok && call->settling; turn++) {
        draw_spare(contest, turn);
        const double before = px_now();
        ok = px_entry_warm(entry, px_contest_request(contest, contest->batch), contest->batch,
                           error) &&
             (call->leader.count > 0 || px_no_memory(error));
        const double now = px_now();
        call->settling = !px_stop_requested() && (now - start < least || !call->settled) &&
                         now - start < LONGEST_SETTLING_SECONDS &&
                         now - before < LONGEST_SETTLING_SECONDS;
        start = fmin(start, now);
    }
    px_orders_rest(contest->solver->world, ok ? entry->problem.method.ranks : 1);
    px_pool_rest(&contest->solver->pool);
    return ok;
}

void px_contest_warm_up(px_contest *contest) {
    px_contest_draw(contest, UINT64_MAX);
    for (size_t i = 0; i < contest->count && !px_stop_requested(); i++) {
        px_entry_time(&contest->entries[i], contest->requests);
    }
}

static void shuffle(px_contest *contest, size_t round) {
    px_rng rng = px_rng_make(~contest->of->grid->seed, round);
    for (size_t i = 0; i < contest->count; i++) {
        const size_t j = px_rng_next(&rng) % (i + 1);
        contest->order[i] = contest->order[j];
        contest->order[j] = i;
    }
}

bool px_contest_round(px_contest *contest, size_t round, px_error *error) {
    if (!px_make_room(&contest->samples, &contest->room, contest->rounds + 1,
                      (contest->count + 1) * sizeof *contest->samples, error)) {
        return false;
    }
    px_contest_draw(contest, round);
    for (size_t i = 0; i < contest->count; i++) {
        if (!px_entry_record(&contest->entries[i], contest->requests, error)) {
            return false;
        }
    }
    shuffle(contest, round);
    for (size_t i = 0; i < contest->count; i++) {
        px_entry *entry = &contest->entries[contest->order[i]];
        if (px_stop_requested()) {
            return px_fail(error, PX_STOPPED, "stopped by a signal; the finished rounds are kept");
        }
        warm_before_sample(contest, entry);
        px_entry_time(entry, contest->requests);
        entry->strayed_samples += entry->call && entry->call->strayed;
        contest->samples[contest->rounds * contest->count + contest->order[i]] = entry->seconds;
    }
    const bool right = px_contest_check(contest, round, error);
    contest->rounds += right;
    return right;
}
