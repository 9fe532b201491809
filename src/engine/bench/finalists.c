#include "bench/finalists.h"

#include <math.h>

#include "base/clock.h"
#include "choose/race.h"
#include "io/record/record.h"

/* A turn on one processor whose mean is further above its quickest run was held up from outside. */
static const double HELD_UP = 1.25;

static void time_turn(px_turns *t, int turn, px_entry *entry, size_t requests, size_t repeat) {
    t->alone = entry->label.processors == 1;
    const double seconds = px_turn_seconds(t->alone || entry->solver->world->simulated);
    const double start = px_now();
    double now = start;
    double runs = 0;
    double least = INFINITY;
    do {
        const double before = now;
        px_entry_warm(entry, requests, repeat);
        px_job_replan(entry->job);
        now = px_now();
        least = fmin(least, now - before);
        runs++;
    } while (now - start < seconds && !px_stop_requested());
    t->least[turn] = least;
    t->means[turn] = fmin((now - start) / runs, t->alone ? HELD_UP * least : INFINITY);
    px_pool_rest(entry->job->runner->pool);
}

bool px_race_finalists(int *winner, px_contest *contest, const px_finalists *finalists,
                       px_error *error) {
    const int count = finalists->count;
    *winner = 0;
    const size_t requests = px_race_requests(finalists, contest->batch);
    if (requests == 0) {
        return true;
    }
    px_entry entries[PX_MAX_FINALISTS];
    px_turns timings[PX_MAX_FINALISTS];
    bool ok = true;
    int started = 0;
    for (; ok && started < count; started++) {
        entries[started] =
            (px_entry){.label = px_label_of(contest->of, &finalists->recipes[started])};
        ok = px_entry_start(&entries[started], contest->solver, contest->of,
                            &finalists->recipes[started], error);
    }
    for (int turn = 0; ok && turn < PX_TURNS; turn++) {
        for (int i = 0; i < count; i++) {
            px_entry_load(&entries[i], contest->requests, 1, requests);
            time_turn(&timings[i], turn, &entries[i], requests, contest->repeat);
        }
    }
    *winner = ok ? px_race_winner(timings, count) : 0;
    while (started-- > 0) {
        px_entry_close(&entries[started]);
    }
    return ok;
}
