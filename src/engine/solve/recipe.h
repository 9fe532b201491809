/* From the method that was asked for to the one that runs. */
#ifndef PX_RECIPE_H
#define PX_RECIPE_H

#include "schedule/schedule.h"
#include "solve/solver.h"

/* The work that a method is chosen for. */
typedef struct {
    px_workload workload;
    const px_domain *domain;
    const px_value *sample; /* a point to time the curve on, if it has no generator */
    size_t bits;            /* of the longest scalar, at least 1 */
    size_t count;           /* requests in one run */
    double density;         /* 0 for the recoding's own */
    double phi;             /* 0 to measure it */
    bool pretend;           /* plan for any number of ranks, whose messages are free */
} px_work;

/* Everything that the ranks must agree on. */
typedef struct {
    px_workload workload;
    px_method method; /* with every `auto` resolved, and `none` where an axis does not apply */
    int team;         /* threads that share each product or ladder step */
    bool on_threads;  /* the plan's ranks are threads of rank 0 */
    size_t bits, count;
    px_plan plan;   /* owns its parts */
    px_query query; /* what the plan was made from; on rank 0 */
} px_recipe;

/* On the leading rank, while the others serve. A method that cannot exist is bad input. Free the
 * recipe in any case. */
bool px_recipe_choose(px_recipe *recipe, px_solver *solver, const px_method *method,
                      const px_work *work, px_error *error);
void px_recipe_free(px_recipe *recipe);

/* Refuses what no kernel or plan could mend. */
bool px_method_check(const px_method *method, const px_world *world, const px_work *work,
                     px_error *error);

/* The most of the first `ranks` ranks that have a core for each of their threads; at least 1. */
int px_ranks_with_cores(const px_world *world, int ranks, int threads);

static inline int px_recipe_mpi_ranks(const px_recipe *recipe) {
    return recipe->on_threads ? 1 : recipe->plan.ranks;
}

static inline int px_recipe_processors(const px_recipe *recipe) {
    return recipe->plan.ranks * recipe->team;
}

/* The addition that the recipe's schedule does most, over the doubling. */
double px_recipe_phi(const px_recipe *recipe);

/* The group that a recipe runs in, with `team` NULL or of recipe->team threads. */
px_group_config px_recipe_group(const px_recipe *recipe, px_team *team);

/* The rank count, up to PX_MAX_RANKS, with the least predicted time. */
int px_best_ranks(const px_schedule *schedule, const px_query *query);

#endif
