#include "bench/finalists.h"

#include <math.h>

#include "base/clock.h"
#include "record/record.h"

/* The finalists take turns of this length. A turn is long enough to feel another program on a
 * rank's core. Work that takes longer than the second figure is left to the model. */
static const double TURN_SECONDS = 3e-3;
static const double LONGEST_SECONDS = 0.1;
/* More processors must gain this much. */
static const double GAIN = 1.03;
enum { TURNS = 6 };

static double time_turn(px_entry *entry, size_t repeat) {
    const double start = px_now();
    double runs = 0;
    do {
        px_entry_warm(entry, entry->label.batch, repeat);
        px_job_replan(entry->job);
        runs++;
    } while (px_now() - start < TURN_SECONDS);
    const double seconds = (px_now() - start) / runs;
    px_pool_rest(entry->job->runner->pool);
    return seconds;
}

bool px_race_finalists(int *winner, px_contest *contest, const px_finalists *finalists,
                       px_error *error) {
    const int count = finalists->count;
    *winner = 0;
    if (count == 1 || finalists->seconds[0] > LONGEST_SECONDS) {
        return true;
    }
    px_entry entries[PX_MAX_FINALISTS];
    double seconds[PX_MAX_FINALISTS][TURNS];
    bool ok = true;
    int started = 0;
    for (; ok && started < count; started++) {
        entries[started] =
            (px_entry){.label = px_label_of(contest->of, &finalists->recipes[started])};
        ok = px_entry_start(&entries[started], contest->solver, contest->of,
                            &finalists->recipes[started], error);
    }
    for (int turn = 0; ok && turn < TURNS; turn++) {
        for (int i = 0; i < count; i++) {
            px_entry_load(&entries[i], contest->requests, 1, contest->batch);
            seconds[i][turn] = px_stop_requested() ? 1 : time_turn(&entries[i], contest->repeat);
        }
    }
    /* Each turn is taken as a share of the first finalist's in the same round, so that a drift of
     * the machine cancels. The median share decides. */
    double least = INFINITY;
    for (int i = 0; ok && i < count; i++) {
        double shares[TURNS];
        for (int turn = 0; turn < TURNS; turn++) {
            shares[turn] = seconds[i][turn] / seconds[0][turn];
        }
        const double share =
            px_median(shares, TURNS).median * (entries[i].label.processors > 1 ? GAIN : 1);
        *winner = share < least ? i : *winner;
        least = fmin(least, share);
    }
    while (started-- > 0) {
        px_entry_close(&entries[started]);
    }
    return ok;
}
