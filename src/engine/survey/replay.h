/* The shell commands that compute a saved input again on a chosen core. */
#ifndef PX_REPLAY_H
#define PX_REPLAY_H

#include "survey/core.h"
#include "survey/survey.h"

/* Fills `command` for the replay's node and CPU. Inside a Slurm job the command goes through srun;
 * otherwise it is to be run on that node. False if out of memory. */
bool px_replay_command(px_replay *replay, const px_trial_spec *spec, const px_trial_report *report,
                       const char *file);
void px_replay_free(px_replay *replay);

#endif
