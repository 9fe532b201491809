/* The rounds of a race: which peers take part, the samples, and the check of the answers. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "bench/libraries/oracle.h"
#include "race.h"

enum { TRIAL_BATCH = 8 };
static const double SAMPLE_SECONDS = 4e-3;  /* of timed calls, after as many that warm up */
static const double WAKING_SECONDS = 15e-3; /* of warming up, for an entry on two cores */
static const double COLD_SECONDS = 50e-3;   /* a longer call needs no warming up */
static const double FAR_BEHIND = 1.6;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Tries each peer on a few requests, and closes those that are far behind. It goes by processor
 * time, so that another program's turn on the core cannot put the fastest one out. */
static void drop_slow_peers(race *r) {
    const size_t count = PX_MIN(r->work.batch, TRIAL_BATCH);
    double least[MOST_ENTRIES];
    double best = INFINITY;
    for (size_t i = 0; i < MOST_ENTRIES; i++) {
        least[i] = INFINITY;
    }
    const double start = px_now();
    for (int trial = 0; trial < 20 && (trial < 2 || px_now() - start < 0.05); trial++) {
        const px_request *requests = draw_call(r, 0);
        for (size_t i = 0; i < r->entry_count; i++) {
            const entry *e = &r->entries[i];
            if (e->instance.state) {
                least[i] = fmin(least[i], time_peer(e, requests, e->results, count, cpu_seconds));
                best = fmin(best, least[i]);
            }
        }
    }
    for (size_t i = 0; i < r->entry_count; i++) {
        if (least[i] > FAR_BEHIND * best) {
            px_instance_close(&r->entries[i].instance);
        }
    }
}

/* Lets each build calibrate and plan, and sets the number of timed calls in a sample. */
static void prepare(race *r) {
    double slowest = 0;
    for (entry *e = r->entries; e < r->entries + r->entry_count; e++) {
        const double long_call = e->context ? 4 * COLD_SECONDS : COLD_SECONDS;
        for (int i = 0; is_open(e) && (i == 0 || (i < 4 && e->seconds < long_call)); i++) {
            draw_call(r, 0);
            summon(r, e, 1);
            time_call(r, e, 0);
        }
        slowest = is_open(e) ? fmax(slowest, e->seconds) : slowest;
    }
    const double most = (double)PX_MAX(MOST_CALLS / r->work.batch, 1);
    r->calls = (size_t)fmin(most, ceil(SAMPLE_SECONDS / slowest));
}

/* Returns the seconds per request. */
static double sample(race *r, entry *e) {
    const bool two_cores = e->method.ranks > 1 || e->method.threads > 1;
    const double warming = two_cores ? WAKING_SECONDS : SAMPLE_SECONDS;
    const size_t warm_calls = e->seconds < COLD_SECONDS ? (size_t)ceil(warming / e->seconds) : 0;
    summon(r, e, warm_calls + r->calls);
    for (size_t i = 0; i < warm_calls; i++) {
        draw_call(r, r->calls);
        time_call(r, e, r->calls);
    }
    double seconds = 0;
    for (size_t call = 0; call < r->calls; call++) {
        seconds += time_call(r, e, call);
    }
    e->seconds = seconds / (double)r->calls;
    return e->seconds / (double)r->work.batch;
}

/* The first entry is a build. All others must agree with it, and it with the oracle on one request.
 */
static void compare_answers(const race *r, const px_oracle *oracle) {
    const size_t count = r->calls * r->work.batch;
    const px_value *ours = r->entries[0].results;
    for (const entry *e = r->entries + 1; e < r->entries + r->entry_count; e++) {
        for (size_t i = 0; is_open(e) && i < count; i++) {
            if (!px_result_agrees(&e->results[i], &ours[i], e->instance.routine.x_only)) {
                fail(PX_WRONG, e->label, "its answer differs from the first entry's");
            }
        }
    }
    if (oracle) {
        px_value expected;
        px_value_init(&expected);
        px_oracle_answer(oracle, &expected, &r->requests[count - 1]);
        if (!px_value_equal(&expected, &ours[count - 1])) {
            fail(PX_WRONG, r->entries[0].label, "its answer is wrong");
        }
        px_value_clear(&expected);
    }
}

void lead(race *r, double seconds, size_t fewest_rounds) {
    drop_slow_peers(r);
    prepare(r);
    size_t order[MOST_ENTRIES] = {0};
    bool has_peer = false;
    for (size_t i = 0; i < r->entry_count; i++) {
        has_peer |= r->entries[i].instance.state != NULL;
    }
    px_oracle oracle;
    px_oracle_open(&oracle, r->work.workload, &r->domain, 1);
    const double start = px_now();
    for (size_t round = 0; round < fewest_rounds || px_now() - start < seconds; round++) {
        for (size_t call = 0; call < r->calls; call++) {
            draw_call(r, call);
        }
        for (size_t i = 0; i < r->entry_count; i++) {
            const size_t j = px_rng_next(&r->rng) % (i + 1);
            order[i] = order[j];
            order[j] = i;
        }
        for (size_t i = 0; i < r->entry_count; i++) {
            entry *e = &r->entries[order[i]];
            if (is_open(e)) {
                printf("%s,%s,%s,%zu,%.6e\n", e->label, e->context ? "" : e->instance.peer->version,
                       e->context ? "" : e->instance.routine.name, round, sample(r, e));
            }
        }
        compare_answers(r, has_peer ? NULL : &oracle);
    }
    px_oracle_close(&oracle);
}
