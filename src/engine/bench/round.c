/* One round: fresh inputs, every contender timed on them, and every result checked. */
#include <math.h>

#include "base/clock.h"
#include "base/rng.h"
#include "bench/contest.h"
#include "record/record.h"

/* A shorter operation is run once on another input just before it is timed, since the contender
 * before it has taken the caches, and its ranks have just woken. */
static const double COLD_SECONDS = 2e-3;
/* A core that has slept takes about this long to reach the speed of rank 0's, which never sleeps.
 */
static const double WAKING_SECONDS = 40e-3;
enum { WARM_REPEAT = 16 };

static size_t chain_length(const px_contender *contender) {
    return contender->job->recipe.query.bits;
}

/* `step` is 0 to take the same request `count` times. */
static void load(px_contender *contender, const px_request *requests, size_t step, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (contender->peer) {
            contender->peer->load(contender->state, i, &requests[i * step]);
        } else {
            px_lane_set(contender->job->lanes, i, &requests[i * step]);
        }
    }
}

/* These run the loaded requests, return the seconds, and add up when each result was there. */

static double time_peer(px_contender *contender, size_t count, size_t repeat, double *waits) {
    const double start = px_now();
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        contender->peer->run(contender->state, i, repeat);
        seconds = px_now() - start;
        *waits += seconds;
    }
    return seconds;
}

static double time_chain(px_contender *contender, size_t count, size_t repeat, double *waits) {
    px_lane *lane = contender->job->lanes;
    px_group *group = lane->group;
    double seconds = 0;
    if (contender->job->team) {
        px_team_wake(contender->job->team);
    }
    for (size_t i = 0; i < count; i++) {
        group->ops->load(group, lane->sum, px_lane_request(lane, i));
        const double start = px_now();
        group->ops->dbl(group, lane->sum, lane->sum, repeat * chain_length(contender));
        seconds += px_now() - start;
        *waits += seconds;
        group->ops->store(group, px_lane_result(lane, i), lane->sum);
    }
    return seconds;
}

static double time_job(px_solver *solver, px_job *job, size_t count, size_t repeat, double *waits) {
    double start = 0;
    const double seconds = px_crew_time(solver, job, count, repeat, &start);
    for (size_t i = 0; i < count; i++) {
        *waits += job->lanes->finished ? job->lanes->finished[i] - start : seconds;
    }
    return seconds;
}

static void warm(px_contest *contest, px_contender *contender, size_t count) {
    const size_t repeat = PX_MIN(contest->repeat, WARM_REPEAT);
    double waits = 0;
    load(contender, &contest->requests[contest->batch], 0, count);
    if (contender->peer) {
        time_peer(contender, count, repeat, &waits);
    } else if (contender->is_chain) {
        time_chain(contender, count, repeat, &waits);
    } else {
        px_crew_run(contest->solver, contender->job, count, repeat);
    }
}

/* How long to keep a contender's other cores busy before it is timed: longer the longer they have
 * slept, and not at all where waking is a small part of the sample. */
static double waking_seconds(const px_contest *contest, const px_contender *contender) {
    const px_label *own = &contender->label;
    const double length = contender->seconds * (double)(contest->batch * contest->repeat);
    if (own->processors == 1 || strcmp(contender->timing, "measured") != 0 ||
        length > 8 * WAKING_SECONDS) {
        return 0;
    }
    double last_use = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const px_contender *other = &contest->contenders[i];
        if (other->label.processors >= own->processors &&
            other->label.method.threads == own->method.threads) {
            last_use = fmax(last_use, other->ended);
        }
    }
    return fmin(WAKING_SECONDS, 2 * (px_now() - last_use));
}

static void warm_before_sample(px_contest *contest, px_contender *contender) {
    const size_t count = PX_MIN(contest->batch, (size_t)contender->label.processors);
    const double waking = waking_seconds(contest, contender);
    const double until = px_now() + waking;
    if (waking > 0 || contender->seconds < COLD_SECONDS) {
        do {
            warm(contest, contender, count);
        } while (waking > 0 && px_now() < until);
    }
}

static void sample(px_contest *contest, px_contender *contender) {
    const size_t batch = contest->batch;
    double waits = 0;
    double seconds = 0;
    load(contender, contest->requests, 1, batch);
    if (contender->peer) {
        seconds = time_peer(contender, batch, contest->repeat, &waits);
    } else if (contender->is_chain) {
        seconds = time_chain(contender, batch, contest->repeat, &waits);
        px_solver_rest(contest->solver);
    } else {
        seconds = time_job(contest->solver, contender->job, batch, contest->repeat, &waits);
    }
    contender->seconds = seconds / (double)(batch * contest->repeat);
    contender->ended = px_now();
    contender->latency = waits / (double)(batch * contest->repeat);
}

void px_contest_warm_up(px_contest *contest) {
    for (size_t i = 0; i <= contest->batch; i++) {
        px_case_draw(&contest->requests[i], contest->of, UINT64_MAX, i);
    }
    for (size_t i = 0; i < contest->count && !px_stop_requested(); i++) {
        sample(contest, &contest->contenders[i]);
    }
}

/* The plain affine code is slow, so on a curve a peer answers where there is one. */
static void answer(px_contest *contest, px_value *result, const px_request *request) {
    const px_workload workload = contest->of->grid->workload;
    const px_contender *last = &contest->contenders[contest->count - 1];
    if (workload == PX_KP && last->peer) {
        last->peer->load(last->state, 0, request);
        last->peer->run(last->state, 0, contest->repeat);
        if (last->peer->fetch(last->state, 0, result)) {
            return;
        }
    }
    px_reference(result, workload, request, contest->repeat);
}

static const px_value *answers_for(px_contest *contest, const px_contender *contender) {
    if (!contender->is_chain) {
        return contest->expected;
    }
    px_value *answers = contest->expected + contest->batch;
    if (contest->chain_length != chain_length(contender)) {
        contest->chain_length = chain_length(contender);
        px_request power;
        px_request_init(&power, &contest->of->domain);
        for (size_t i = 0; i < contest->batch; i++) {
            px_value_set(&power.base, &contest->requests[i].base);
            mpz_set_ui(power.k, 0);
            mpz_setbit(power.k, contest->chain_length);
            px_request_reduce(&power, contest->of->grid->workload, &power);
            answer(contest, &answers[i], &power);
        }
        px_request_clear(&power);
    }
    return answers;
}

static bool check(px_contest *contest, const px_contender *contender, size_t round,
                  px_error *error) {
    const px_value *answers = answers_for(contest, contender);
    px_value result;
    px_value_init(&result);
    bool right = true;
    for (size_t i = 0; right && i < contest->batch; i++) {
        if (contender->peer) {
            right = contender->peer->fetch(contender->state, i, &result);
        } else {
            px_unflatten(&result, &contest->of->domain, px_lane_result(contender->job->lanes, i));
        }
        right = right && px_value_equal(&result, &answers[i]);
    }
    px_value_clear(&result);
    const px_method *m = &contender->label.method;
    return right ||
           px_fail(error, PX_WRONG,
                   "wrong result: %s (%s, %s, %s, %d ranks x %d threads) disagrees with the "
                   "independent answer on %s. Replay it with --seed %llu --first-round %zu "
                   "--rounds 1; if it does not recur, test the cores with `parexp-mpi nodes`",
                   contender->label.implementation, m->schedule, m->recoding, m->kernel, m->ranks,
                   m->threads, contest->of->name, (unsigned long long)contest->of->grid->seed,
                   round);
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

bool px_contest_round(px_contest *contest, size_t round, px_error *error) {
    if (!make_room(contest)) {
        return px_no_memory(error);
    }
    px_case_draw(&contest->requests[contest->batch], contest->of, round, contest->batch);
    for (size_t i = 0; i < contest->batch; i++) {
        px_case_draw(&contest->requests[i], contest->of, round, i);
    }
    shuffle(contest, round);
    for (size_t i = 0; i < contest->count; i++) {
        px_contender *contender = &contest->contenders[contest->order[i]];
        if (px_stop_requested()) {
            return px_fail(error, PX_STOPPED, "stopped by a signal; the finished rounds are kept");
        }
        warm_before_sample(contest, contender);
        sample(contest, contender);
        contest->samples[contest->rounds * contest->count + contest->order[i]] = contender->seconds;
    }

    /* The peers' results are read first, since one of them may then be asked for answers. */
    const px_workload workload = contest->of->grid->workload;
    const px_contender *last = &contest->contenders[contest->count - 1];
    for (size_t i = 0; i < contest->batch; i++) {
        if (workload != PX_KP || !last->peer ||
            !last->peer->fetch(last->state, i, &contest->expected[i])) {
            px_reference(&contest->expected[i], workload, &contest->requests[i], contest->repeat);
        }
    }
    contest->chain_length = 0;
    for (size_t i = contest->count; i-- > 0;) {
        if (!check(contest, &contest->contenders[i], round, error)) {
            return false;
        }
    }
    contest->rounds++;
    return true;
}
