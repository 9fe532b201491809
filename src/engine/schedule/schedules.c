/* The table of schedules. The command line, `auto`, sweeps and the tests all read it. */
#include "schedule/schedule.h"

/* One row each: the name of the px_schedule that its file defines. */
#define SCHEDULES(ROW)                                                                             \
    ROW(px_serial)                                                                                 \
    ROW(px_uniform)                                                                                \
    ROW(px_uniform_gather)                                                                         \
    ROW(px_balanced)                                                                               \
    ROW(px_pipeline)                                                                               \
    ROW(px_concurrent)                                                                             \
    ROW(px_paired)                                                                                 \
    ROW(px_per_request)

#define DECLARE(schedule) extern const px_schedule schedule;
#define LIST(schedule) &(schedule),

SCHEDULES(DECLARE)

const px_schedule *const px_schedules[] = {SCHEDULES(LIST) NULL};

const px_schedule *px_schedule_find(const char *name) {
    const px_schedule *const *schedule = px_schedules;
    while (*schedule && strcmp((*schedule)->name, name) != 0) {
        schedule++;
    }
    return *schedule;
}
