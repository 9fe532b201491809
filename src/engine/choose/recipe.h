/* The work that a method is chosen for, and the method once every choice is made. */
#ifndef PX_RECIPE_H
#define PX_RECIPE_H

#include "arith/lanes/lanes.h"
#include "arith/workload/workload.h"
#include "choose/method.h"
#include "schedule/schedule.h"

enum { PX_MAX_KEPT_GROUPS = 8 }; /* moduli that recur are set up only once, if they are so few */

typedef struct {
    const px_workload *workload;
    const px_domain *domain; /* of several moduli, the largest */
    const px_value *sample;  /* a point to time the curve on, if it has no generator */
    size_t bits;             /* of the longest scalar, at least 1 */
    size_t count;            /* tasks in one run */
    size_t moduli;           /* that each run must set up; 0 if all have the domain's modulus */
    bool moduli_recur;       /* every run has the same moduli */
    double density;          /* 0 for the recoding's own */
    double sparsity; /* if not 0, the scalars are short and only this share of their bits is set */
    double phi;      /* 0 to measure it */
    bool virtual_ranks; /* plan for any number of equal ranks, whose messages are free */
    bool shares_queue;  /* with other work, on all the ranks that the method offers */
    bool cancellable;   /* a long run must poll the world's px_cancel */
} px_work;

/* Everything that the ranks must agree on. */
typedef struct {
    const px_workload *workload; /* valid on rank 0 only */
    bool product;
    px_method method; /* with every `auto` resolved, and `none` where an axis does not apply */
    /* The name of its vector lanes, or empty. What they leave out is computed by `method`. */
    char lanes[PX_NAME_SIZE];
    int team;        /* threads that share each product or ladder step */
    bool on_threads; /* the plan's ranks are threads of rank 0 */
    /* If the modulus varies, either each request carries its own, or all ranks change together. */
    bool own_moduli, changes_modulus;
    size_t kept_groups; /* for so many of the latest moduli; 0 for the latest alone */
    bool cancellable;
    size_t bits, count;
    px_plan plan;   /* owned */
    px_query query; /* what the plan was made from; its pointers are valid on rank 0 only */
} px_recipe;

/* False if out of memory; free the copy in any case. */
bool px_recipe_copy(px_recipe *r, const px_recipe *recipe);
void px_recipe_free(px_recipe *recipe);

static inline int px_recipe_mpi_ranks(const px_recipe *recipe) {
    return recipe->on_threads ? 1 : recipe->plan.ranks;
}

static inline int px_recipe_processors(const px_recipe *recipe) {
    return recipe->plan.ranks * recipe->team;
}

/* The method as records and messages name it: vector lanes stand in for its arithmetic. */
px_method px_recipe_label(const px_recipe *recipe);

/* The addition that the recipe's schedule does most, over the doubling. */
double px_recipe_phi(const px_recipe *recipe);

/* The group that a recipe runs in, with `team` NULL or of recipe->team threads. */
px_group_config px_recipe_group(const px_recipe *recipe, px_team *team);

/* NULL if there are no lanes of this name. */
const px_lanes_kernel *px_lanes_find(const char *name);

#endif
