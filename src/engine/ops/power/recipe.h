/* The method for a batch of powers, once every choice is made. */
#ifndef PX_RECIPE_H
#define PX_RECIPE_H

#include "ops/power/plan.h"
#include "tune/executor.h"

enum { PX_MAX_KEPT_GROUPS = 8 }; /* moduli that recur are set up only once, if they are so few */

#define PX_LONG_RUN_SECONDS 0.05

/* Everything that the ranks must agree on. The plan's arrays follow it. */
typedef struct {
    const px_workload *workload; /* valid on rank 0 only */
    px_method method; /* with every `auto` resolved, and `none` where an axis does not apply */
    /* The name of its vector lanes, or empty. What they leave out is computed by `method`. */
    char lanes[PX_NAME_SIZE];
    /* If the modulus varies, either each request carries its own, or all ranks change together. */
    bool own_moduli, changes_modulus;
    size_t kept_groups; /* for so many of the latest moduli; 0 for the latest alone */
    bool cancellable;
    size_t bits, count;
    px_plan plan;
    px_query query; /* what the plan was made from; its pointers are valid on rank 0 only */
} px_recipe;

static inline size_t px_recipe_bytes(int ranks) {
    return sizeof(px_recipe) + (size_t)ranks * sizeof(px_assignment) +
           ((size_t)ranks + 1) * sizeof(px_part);
}

/* Whether a run takes so long that it must be able to stop halfway. */
static inline bool px_recipe_runs_long(const px_recipe *recipe) {
    return recipe->cancellable && recipe->plan.seconds > PX_LONG_RUN_SECONDS;
}

/* Points the plan at the arrays that follow the recipe. */
static inline void px_recipe_relocate(void *recipe) {
    px_plan *plan = &((px_recipe *)recipe)->plan;
    plan->assignments = (px_assignment *)((px_recipe *)recipe + 1);
    plan->parts = (px_part *)(plan->assignments + plan->ranks);
}

#endif
