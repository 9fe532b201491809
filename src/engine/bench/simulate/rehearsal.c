/* Before `bench` samples a contest, its operations need costs. Those that no earlier launch has
 * saved are timed in a rehearsal, where all entries take turns on the host. The contest is then
 * planned again by those costs, just as every later launch will plan it. */
#include "base/clock.h"
#include "bench/contest.h"
#include "bench/simulate/cost_file.h"
#include "bench/simulate/wrap.h"
#include "io/record/record.h"

/* New costs can lead to another plan, with other operations. */
enum { MOST_REHEARSALS = 4 };
/* Of the host: the least that a rehearsal and each of its passes take. */
static const double REHEARSAL_SECONDS = 0.3, PASS_SECONDS = 5e-3;
static const double COLD_SECONDS = 2e-3; /* as in bench/round.c */
/* Vector units run slowly at first, after a library that does not use them. */
static const double WAKING_SECONDS = 3e-4;

PX_WRAP(px_world *, px_world_open)(int communicator, px_error *error) {
    px_world *world = PX_REAL(px_world_open)(communicator, error);
    if (world) {
        px_costs_share(world);
    }
    return world;
}

static bool has_costs_for_rounds(px_contest *contest) {
    px_pass_begin();
    px_contest_warm_up(contest);
    return px_pass_end(PX_TRIAL_PASS);
}

/* Runs an entry on a spare input, as rounds do before a short sample. The host does the work of all
 * its ranks. */
static void warm(px_contest *contest, px_entry *entry) {
    if (entry->seconds * entry->label.processors < COLD_SECONDS) {
        const double end = px_thread_seconds() + WAKING_SECONDS;
        do {
            px_contest_warm(contest, entry);
        } while (px_thread_seconds() < end);
    }
}

static void rehearse_round(px_contest *contest, uint64_t round) {
    px_contest_draw(contest, round);
    for (size_t i = 0; i < contest->count && !px_stop_requested(); i++) {
        px_entry *entry = &contest->entries[i];
        px_pass_hold(true);
        warm(contest, entry);
        px_pass_hold(false);
        px_entry_time(entry, contest->requests);
    }
}

static void rehearse(px_contest *contest) {
    px_pass_begin(); /* warming may have operations of its own */
    for (size_t i = 0; i < contest->count && !px_stop_requested(); i++) {
        warm(contest, &contest->entries[i]);
    }
    px_pass_end(PX_PLANNING_PASS);
    const double end = px_thread_seconds() + REHEARSAL_SECONDS;
    for (uint64_t round = UINT64_MAX; px_thread_seconds() < end && !px_stop_requested();) {
        const double pass_end = px_thread_seconds() + PASS_SECONDS;
        px_pass_begin();
        do {
            rehearse_round(contest, --round);
        } while (px_thread_seconds() < pass_end);
        px_pass_end(PX_ROUND_PASS);
    }
    px_costs_adopt();
}

PX_WRAP(bool, px_contest_open)
(px_contest *contest, px_solver *solver, const px_case *c, size_t batch, px_error *error) {
    *contest = (px_contest){0};
    px_cost_files files;
    bool ok = px_cost_files_open(&files, solver->world, c, batch, error);
    for (int rehearsals = 0; ok; rehearsals++) {
        px_meter_clear(&solver->meter); /* what it has measured, it measured by other costs */
        px_pass_begin();
        ok = PX_REAL(px_contest_open)(contest, solver, c, batch, error);
        const bool planned = px_pass_end(PX_PLANNING_PASS);
        if (!ok || contest->count == 0 || (has_costs_for_rounds(contest) && planned) ||
            rehearsals == MOST_REHEARSALS || px_stop_requested()) {
            break;
        }
        rehearse(contest);
        px_contest_close(contest);
        ok = (!px_stop_requested() || px_fail(error, PX_STOPPED, "stopped by a signal")) &&
             px_cost_files_save(&files, error);
    }
    px_cost_files_close(&files);
    return ok;
}
