/* The integers under addition, as a group in which k times 1 must be k. */
#ifndef TESTS_INTEGERS_H
#define TESTS_INTEGERS_H

#include "ops/power/schedules/schedule.h"

enum { INTEGER_LIMBS = 6, INTEGER_BITS = 300 /* of the longest scalar that fits */ };

/* It keeps no state, so any number of threads may share it. Its twist is a product with 2^150. */
extern px_group integers;

/* Plans `count` requests of this length, with an addition worth `phi` doublings. */
px_recipe integer_recipe(const px_schedule *schedule, const px_recoding *recoding, int window,
                         size_t bits, size_t count, int ranks, double phi);

/* Runs one worker per planned rank, by whatever means, and returns when all are done. */
typedef void worker_runner(const px_schedule *schedule, px_worker *workers, int ranks,
                           size_t count);

/* Checks that the recipe gives k times a small base, for extreme and patterned k. */
void check_recipe(px_recipe recipe, worker_runner *run, uint64_t seed);

#endif
