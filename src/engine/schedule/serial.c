/* Everything on rank 0: the papers' baseline. */
#include "schedule/schedule.h"

const px_schedule px_serial = {
    .name = "serial",
    .summary = "one processor does all",
    .automatic = true,
    .plan = px_plan_whole,
    .run = px_run_parts,
};
