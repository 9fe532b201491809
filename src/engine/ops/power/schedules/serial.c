/* Everything on rank 0: the papers' baseline. */
#include "ops/power/schedules/schedule.h"

static void run_serial(px_worker *worker, size_t count) {
    px_worker_compute(worker, 0, count);
}

const px_schedule px_serial = {
    .name = "serial",
    .summary = "one processor does all",
    .automatic = true,
    .whole_requests = true,
    .plan = px_plan_whole,
    .run = run_serial,
};
