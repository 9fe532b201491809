/* One round: fresh inputs, every entry timed on them, and every result checked. */
#include <math.h>

#include "base/clock.h"
#include "base/rng.h"
#include "bench/contest.h"
#include "io/record/record.h"

/* A shorter operation is run once on another input just before it is timed, since the entry
 * before it has taken the caches, and its ranks have just woken. */
static const double COLD_SECONDS = 2e-3;
/* A core that has slept takes about this long to reach the speed of rank 0's, which never sleeps.
 */
static const double WAKING_SECONDS = 40e-3;
/* A call is made for so long before it is timed, and for longer while its rivals have their trials.
 */
static const double SETTLING_SECONDS = 25e-3, LONGEST_SETTLING_SECONDS = 0.3;

/* The first term of a request. */
static px_request *request_at(const px_contest *contest, size_t index) {
    return &contest->requests[index * contest->of->sample.terms];
}

static bool is_parexp(const px_entry *entry) {
    return !entry->library_job || px_library_job_of(entry->library_job)->build;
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
 * method by the batch that it is given, so it gets a whole one. */
static size_t warming_count(const px_contest *contest, const px_entry *entry) {
    if (!entry->job && is_parexp(entry)) {
        return contest->batch;
    }
    const size_t step = entry->job ? entry->job->recipe->plan.step
                                   : px_library_job_routine(entry->library_job)->step;
    return PX_MIN(contest->batch, PX_MAX(step, 1) * (size_t)entry->label.processors);
}

void px_contest_warm(px_contest *contest, px_entry *entry) {
    px_error ignored; /* the sample will fail too */
    px_entry_load(entry, request_at(contest, contest->batch), warming_count(contest, entry));
    px_entry_warm(entry, &ignored);
}

static void warm_before_sample(px_contest *contest, px_entry *entry) {
    const double waking = waking_seconds(contest, entry);
    const double until = px_now() + waking;
    if (waking > 0 || entry->seconds < COLD_SECONDS) {
        do {
            px_contest_warm(contest, entry);
        } while (waking > 0 && px_now() < until);
    }
}

static void sample(px_contest *contest, px_entry *entry) {
    const size_t batch = contest->batch;
    double waits = 0;
    px_entry_load(entry, contest->requests, batch);
    const double seconds = px_entry_time(entry, &waits);
    entry->seconds = seconds / (double)(batch * contest->repeat);
    entry->ended = px_now();
    entry->latency = waits / (double)(batch * contest->repeat);
}

/* The bases of many terms are costly to draw, so they stay from round to round. */
static px_rng stream_of_bases(const px_contest *contest, size_t index) {
    return px_case_stream(contest->of, UINT64_MAX - 1, index);
}

static void draw_terms(px_contest *contest, uint64_t round, size_t index) {
    const px_case *c = contest->of;
    px_request *terms = request_at(contest, index);
    if (!terms->domain) {
        c->variant.operation->draw_bases(&c->sample, terms, stream_of_bases(contest, index));
    }
    px_rng rng = px_case_stream(c, round, index);
    for (size_t i = 0; i < c->sample.terms; i++) {
        terms[i].domain = &c->sample.domain;
        px_case_draw_scalar(terms[i].k, c, &rng);
    }
}

static void draw_batch(px_contest *contest, uint64_t round, size_t first) {
    const px_case *c = contest->of;
    for (size_t i = first; i < first + contest->batch; i++) {
        if (c->variant.operation->draw_bases) {
            draw_terms(contest, round, i);
        } else if (c->variant.distinct_moduli) {
            px_case_draw_distinct(&contest->requests[i], &contest->moduli[i], c, round, i);
        } else {
            px_case_draw(&contest->requests[i], c, round, i);
        }
        if (c->variant.shared_base) {
            px_value_set(&contest->requests[i].base, &contest->requests[first].base);
        }
    }
}

/* The spare batch is drawn again only where the solver would notice a modulus or base that recurs.
 */
static void draw_spare(px_contest *contest, uint64_t round) {
    const px_case *c = contest->of;
    if (!request_at(contest, contest->batch)->domain || c->variant.distinct_moduli ||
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
        px_entry_load(entry, request_at(contest, contest->batch), contest->batch);
        const double before = px_now();
        ok = px_entry_warm(entry, error) && (call->leader.count > 0 || px_no_memory(error));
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
        sample(contest, &contest->entries[i]);
        if (contest->entries[i].call) {
            contest->entries[i].call->strayed_samples = 0;
        }
    }
}

/* What a bare chain computes from a request's base: the power or multiple by 2^length. */
static void chain_request(px_request *power, const px_contest *contest, size_t index,
                          size_t length) {
    px_value_set(&power->base, &contest->requests[index].base);
    mpz_set_ui(power->k, 0);
    mpz_setbit(power->k, length);
    contest->of->grid->workload->reduce(power, power);
}

static bool fail_on(const px_contest *contest, const px_entry *entry, size_t round,
                    px_error *error) {
    const px_method *m = &entry->label.method;
    const bool users =
        entry->library_job && px_library_job_of(entry->library_job)->origin == PX_CONTENDER;
    char method[3 * PX_NAME_SIZE + 8] = "";
    if (!entry->library_job) {
        snprintf(method, sizeof method, "%s, %s, %s, ", m->schedule, m->recoding, m->kernel);
    }
    return px_fail(error, PX_WRONG,
                   "wrong result: %s (%s%d ranks x %d threads) disagrees with the independent "
                   "answer on %s. Replay it with --seed %llu --first-round %zu --rounds 1%s",
                   entry->label.implementation, method, m->ranks, m->threads, contest->of->name,
                   (unsigned long long)contest->of->grid->seed, round,
                   users ? "" : "; if it does not recur, test the cores with `parexp-mpi nodes`");
}

static bool check(px_contest *contest, px_entry *entry, size_t round,
                  const px_bench_observer *observer, px_error *error) {
    const size_t batch = contest->batch;
    const size_t length = px_entry_chain_length(entry);
    px_value *expected = contest->values + (length ? batch : 0);
    px_value *found = contest->values + 2 * batch;
    const size_t failed = px_entry_fetch(entry, found);
    const bool x_only = entry->library_job && px_library_job_routine(entry->library_job)->x_only &&
                        contest->of->grid->workload->on_curves;
    px_request power;
    px_request_init(&power, &contest->of->sample.domain);
    bool right = true;
    for (size_t i = 0; right && i < batch; i++) {
        if (length) {
            chain_request(&power, contest, i, length);
        }
        if (length && length != contest->chain_length) {
            px_oracle_answer(&contest->oracle, &expected[i], &power);
        }
        right = i != failed && px_result_agrees(&found[i], &expected[i], x_only);
        if (!right && observer->wrong) {
            const px_wrong_result wrong = {contest->of->grid->workload,
                                           length ? &power : request_at(contest, i),
                                           contest->repeat,
                                           &expected[i],
                                           i == failed ? NULL : &found[i],
                                           contest->of->sample.terms};
            observer->wrong(observer->context, &wrong);
        }
    }
    px_request_clear(&power);
    contest->chain_length = length ? length : contest->chain_length;
    return right || fail_on(contest, entry, round, error);
}

static void shuffle(px_contest *contest, size_t round) {
    px_rng rng = px_rng_make(~contest->of->grid->seed, round);
    for (size_t i = 0; i < contest->count; i++) {
        const size_t j = px_rng_next(&rng) % (i + 1);
        contest->order[i] = contest->order[j];
        contest->order[j] = i;
    }
}

static bool make_room(px_contest *contest) {
    if (contest->rounds < contest->room) {
        return true;
    }
    const size_t room = 2 * contest->room + 256;
    double *samples = px_alloc(room * contest->count, sizeof *samples);
    double *scratch = px_alloc(room, sizeof *scratch);
    if (!samples || !scratch) {
        px_free(samples);
        px_free(scratch);
        return false;
    }
    if (contest->samples) {
        memcpy(samples, contest->samples, contest->rounds * contest->count * sizeof *samples);
    }
    px_free(contest->samples);
    px_free(contest->scratch);
    contest->samples = samples;
    contest->scratch = scratch;
    contest->room = room;
    return true;
}

bool px_contest_round(px_contest *contest, size_t round, const px_bench_observer *observer,
                      px_error *error) {
    if (!make_room(contest)) {
        return px_no_memory(error);
    }
    px_contest_draw(contest, round);
    shuffle(contest, round);
    for (size_t i = 0; i < contest->count; i++) {
        px_entry *entry = &contest->entries[contest->order[i]];
        if (px_stop_requested()) {
            return px_fail(error, PX_STOPPED, "stopped by a signal; the finished rounds are kept");
        }
        warm_before_sample(contest, entry);
        sample(contest, entry);
        contest->samples[contest->rounds * contest->count + contest->order[i]] = entry->seconds;
    }

    const px_operation *operation = contest->of->variant.operation;
    for (size_t i = 0; i < contest->batch; i++) {
        if (operation->sample_answer) {
            operation->sample_answer(&contest->of->sample, &contest->values[i],
                                     request_at(contest, i), stream_of_bases(contest, i));
        } else {
            px_oracle_answer(&contest->oracle, &contest->values[i], &contest->requests[i]);
        }
    }
    contest->chain_length = 0;
    for (size_t i = 0; i < contest->count; i++) {
        if (!check(contest, &contest->entries[i], round, observer, error)) {
            return false;
        }
    }
    contest->rounds++;
    return true;
}
