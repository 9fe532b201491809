/* How a core learns the right answers without trusting itself, rank 0 or any one other core. */
#ifndef PX_VOTE_H
#define PX_VOTE_H

#include "survey/core/trial.h"

enum { PX_MAX_WITNESSES = 3 };

/* The answer with the most weight among `count` >= 1 ballots. A library's answer weighs more than
 * the engine's, and less than two of the engine's. The earliest ballot wins a tie. */
const px_trial_value *px_vote(const px_ballot *const *ballots, int count);

/* Lists the partners of `index` among `count`, evenly spread, and returns their number: `most` or
 * one fewer, or all the others if there are no more. The relation is mutual, and everyone meets
 * them in rounds of one partner each, so blocking exchanges in this order cannot deadlock. */
int px_partners(int *partners, int most, int index, int count);

#endif
