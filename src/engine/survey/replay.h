/* The shell commands that compute a saved input again on a chosen core. */
#ifndef PX_REPLAY_H
#define PX_REPLAY_H

#include "survey/trial.h"

/* Fills `command` for the replay's host and CPU. Inside a Slurm job it
 * goes through srun; otherwise it is to be run on that host. False if out of memory. */
bool px_replay_command(px_replay *replay, px_workload workload, const px_method *method,
                       const char *file);
void px_replay_free(px_replay *replay);

#endif
