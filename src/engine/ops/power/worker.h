/* One processor's share of a batch of powers: its buffers, and the group and lanes it computes in.
 */
#ifndef PX_WORKER_H
#define PX_WORKER_H

#include "arith/group/observed.h"
#include "arith/recode/multiplier.h"
#include "ops/power/plan.h"
#include "tune/executor.h"

enum { PX_MAX_KEPT_GROUPS = 8 }; /* moduli that recur are set up only once, if they are so few */

#define PX_LONG_RUN_SECONDS 0.05

/* The method once every choice is made, which the ranks must agree on. The plan's arrays follow it.
 */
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

enum { PX_STAGED_LIMBS = 512 };

/* A request is a flat base, then its scalar, and then its modulus if it has one of its own. When a
 * run starts only rank 0 holds the requests; when it ends, rank 0 holds the flat results. */
typedef struct {
    px_comm comm; /* of the plan's ranks */
    px_group *group;
    const px_plan *plan;
    px_multiplier multiplier;
    size_t flat_limbs, scalar_limbs, modulus_limbs;
    mp_limb_t *requests, *results;    /* the first owns the second, and `staging` */
    mp_limb_t *base, *sum, *incoming; /* one element each; the first owns the others */
    mp_limb_t *staging;               /* a flat base and up to PX_STAGED_LIMBS of its scalar */
    mp_limb_t *state;                 /* the schedule's own; zero at first, and kept between runs */
    bool failed;                      /* it has run out of memory in this run */
    px_cancel *cancel;                /* may be NULL */
    bool timed;                       /* whether to add the time spent receiving to `waited` */
    double waited;
    double *finished; /* if not NULL, when each result was complete */
    px_packet steps;  /* of a user's split */

    /* Schedules need none of the rest. */
    const px_recipe *recipe;
    px_group_config config;
    px_domain domain; /* of `group`; it follows the requests if they have their own moduli */
    struct {
        mpz_t modulus;
        px_group *group; /* NULL in an empty place */
    } kept[PX_MAX_KEPT_GROUPS];
    size_t next_kept;
    px_observed_group watched;   /* stands in for a group where one step could be too long */
    struct px_lanes_room *lanes; /* NULL without lanes */
} px_worker;

static inline size_t px_request_limbs(const px_worker *worker) {
    return worker->flat_limbs + worker->scalar_limbs + worker->modulus_limbs;
}

static inline size_t px_element_bytes(const px_worker *worker) {
    return worker->group->limbs * sizeof(mp_limb_t);
}

static inline mp_limb_t *px_worker_request(const px_worker *worker, size_t index) {
    return worker->requests + index * px_request_limbs(worker);
}

static inline mp_limb_t *px_worker_result(const px_worker *worker, size_t index) {
    return worker->results + index * worker->flat_limbs;
}

/* For a schedule whose state is an array of elements. */
static inline mp_limb_t *px_worker_element(const px_worker *worker, size_t index) {
    return worker->state + index * worker->group->limbs;
}

/* A worker that computes in a group which it does not own, and never leaves. False if out of
 * memory. The worker and the recipe must stay in place. Clear it in any case. */
bool px_worker_init(px_worker *worker, px_group *group, const px_recipe *recipe,
                    const px_domain *domain);
/* The same for one that makes the recipe's groups and lanes itself. */
bool px_worker_open(px_worker *worker, const px_recipe *recipe, const px_domain *domain,
                    px_team *team, px_cancel *cancel, px_error *error);
void px_worker_clear(px_worker *worker);

/* On rank 0. The task fits the recipe's bits and count. */
void px_worker_set(px_worker *worker, size_t index, const px_request *task);

/* Moves it to another modulus of as many limbs. A failure leaves it as it was. */
bool px_worker_set_modulus(px_worker *worker, const mpz_t modulus, px_error *error);
/* The same for a request's own modulus, if it has one. A failure sets `failed`. */
void px_worker_take_modulus(px_worker *worker, size_t index);

/* Computes whole requests by itself, in its lanes if it has them. */
void px_worker_compute(px_worker *worker, size_t first, size_t count);

#endif
