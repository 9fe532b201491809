/* Carrying out the plan of a sum on the ranks. Rank 0 calls these, while the others serve its
 * orders. */
#ifndef PX_RUN_SUMS_H
#define PX_RUN_SUMS_H

#include "base/threads/pool.h"
#include "plan/sums.h"
#include "ranks/world.h"

/* The arithmetic that all ranks use. Pointer-free. */
typedef struct {
    char kernel[PX_NAME_SIZE];
    char coords[PX_NAME_SIZE]; /* empty for residues */
    char lanes[PX_NAME_SIZE];  /* that a plan may use; empty if there are none */
    bool generic;
} px_sum_arithmetic;

/* Keeps one rank's groups, adders and memory between sums. */
typedef struct px_sum_runner px_sum_runner;

/* On every rank. NULL if memory is short. */
px_sum_runner *px_sum_runner_create(px_world *world, px_team_pool *pool);
void px_sum_runner_destroy(px_sum_runner *runner); /* takes NULL too */

/* Rank 0's adder, in lanes or not. It lasts until the runner is given another domain. */
px_adder *px_sum_runner_adder(px_sum_runner *runner, const px_domain *domain,
                              const px_sum_arithmetic *arithmetic, bool lanes, px_error *error);

/* One round of a plan. */
typedef struct {
    const px_domain *domain;
    const px_sum_arithmetic *arithmetic;
    const px_sum_plan *plan;
    size_t count, scalar_limbs;
    /* Writes the next `count` terms as the records of px_terms. */
    void (*pack)(void *context, mp_limb_t *records, size_t count);
    void *context;
} px_sum_round;

/* A point off the curve is bad input, with a message that does not say which. If the world's
 * px_cancel is cancelled, the result is arbitrary. */
bool px_sum_run(px_sum_runner *runner, px_value *result, const px_sum_round *round,
                px_error *error);

#endif
