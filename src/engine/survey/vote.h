/* How a core learns the right answers without trusting itself, rank 0 or any one other core. */
#ifndef PX_VOTE_H
#define PX_VOTE_H

#include "ranks/world.h"
#include "survey/core.h"

enum { PX_MAX_WITNESSES = 3 };

typedef struct {
    const mp_limb_t *by[PX_IMPLEMENTATIONS];
} px_ballot; /* one core's answers to one input */

/* The answer with the most weight among `count` >= 1 ballots. A library's answer weighs more than
 * the engine's, and less than two of the engine's. The earliest ballot wins a tie. */
const mp_limb_t *px_vote(const px_ballot *ballots, size_t count, size_t limbs);

/* Collective. Exchanges first answers with up to PX_MAX_WITNESSES ranks spread over the launch (at
 * least two, if there are as many), and fills each trial's `agreed` by their vote. */
bool px_vote_among_ranks(px_core *core, const px_world *world, px_error *error);

/* Fills each trial's `agreed` on all the cores of one process, each by the vote of such witnesses.
 */
void px_vote_among_threads(px_core *cores, int count);

/* A fingerprint of `agreed`, by which cores that were not each other's witnesses compare. */
uint64_t px_trial_digest(const px_trial *trial);

#endif
