/* The table of schedules. The command line, `auto`, sweeps and the tests all read it. */
#include <math.h>

#include "ops/power/schedules/split.h"

/* One row each: the name of the px_schedule that its file defines. */
#define SCHEDULES(ROW)                                                                             \
    ROW(px_serial)                                                                                 \
    ROW(px_uniform)                                                                                \
    ROW(px_uniform_gather)                                                                         \
    ROW(px_balanced)                                                                               \
    ROW(px_balanced_gather)                                                                        \
    ROW(px_pipeline)                                                                               \
    ROW(px_concurrent)                                                                             \
    ROW(px_paired)                                                                                 \
    ROW(px_per_request)                                                                            \
    ROW(px_given_cuts)                                                                             \
    ROW(px_grouped)

#define DECLARE(schedule) extern const px_schedule schedule;
#define LIST(schedule) &(schedule),

SCHEDULES(DECLARE)

const px_schedule *const px_schedules[] = {SCHEDULES(LIST) NULL};

const px_schedule *px_schedule_find(const char *name) {
    const px_schedule *const *schedule = px_schedules;
    while (*schedule && strcmp((*schedule)->name, name) != 0) {
        schedule++;
    }
    /* A user's split is entered by its file, so no list shows this one. */
    return !*schedule && strcmp(name, px_split.name) == 0 ? &px_split : *schedule;
}

int px_best_ranks(const px_schedule *schedule, const px_query *query) {
    if (schedule == &px_given_cuts) {
        return query->ranks;
    }
    px_plan plan;
    const bool ok = px_plan_init(&plan, PX_MAX_RANKS);
    px_query trial = *query;
    trial.paces = NULL;
    double least = INFINITY;
    int best = 1;
    /* Past twice the best count so far, more ranks only add messages. */
    for (trial.ranks = 1; ok && trial.ranks <= PX_MIN(2 * best + 8, PX_MAX_RANKS);
         trial.ranks += 1 + trial.ranks / 64) {
        schedule->plan(&plan, &trial);
        /* A plan that leaves a rank idle can win only by how its cuts happen to round. */
        if (plan.ranks == trial.ranks && plan.seconds < least * (1 - 1e-9)) {
            least = plan.seconds;
            best = trial.ranks;
        }
    }
    px_free(plan.parts);
    return best;
}
