/* One processor's part of a job: its worker, and the group and lanes that the worker computes in.
 */
#ifndef PX_MEMBER_H
#define PX_MEMBER_H

#include "arith/group/observed.h"
#include "ops/power/recipe.h"

typedef struct px_lanes_room px_lanes_room;

typedef struct {
    px_worker worker; /* first, so that its `compute` finds the rest */
    const px_recipe *recipe;
    px_group_config config;
    px_domain domain; /* of `group`; it follows the requests if they have their own moduli */
    px_group *group;  /* one of `kept` */
    struct {
        mpz_t modulus;
        px_group *group; /* NULL in an empty place */
    } kept[PX_MAX_KEPT_GROUPS];
    size_t next_kept;
    px_observed_group watched; /* stands in for `group` where one step could be too long to wait */
    px_lanes_room *lanes;      /* NULL without lanes */
} px_member;

/* The member and the recipe must stay in place. Clear the member in any case. */
bool px_member_init(px_member *member, const px_recipe *recipe, const px_domain *domain,
                    px_team *team, px_cancel *cancel, px_error *error);
void px_member_clear(px_member *member);

/* Moves a member for residues to another modulus of as many limbs. A failure leaves it as it was.
 */
bool px_member_set_modulus(px_member *member, const mpz_t modulus, px_error *error);

/* Whether a run takes so long that it must be able to stop halfway. */
bool px_recipe_runs_long(const px_recipe *recipe);

/* A bare worker over a group that it does not own. False if out of memory; clear it in any case. */
bool px_worker_init(px_worker *worker, px_group *group, const px_recipe *recipe,
                    const px_domain *domain);
void px_worker_clear(px_worker *worker);

/* On rank 0. The task fits the recipe's bits and count. */
void px_worker_set(px_worker *worker, size_t index, const px_request *task);

#endif
