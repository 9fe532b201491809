/* Multi-scalar multiplication (MSM), k[0] P[0] + k[1] P[1] + ..., and on residues
 * multi-exponentiation. See docs/methods.md. Everything here runs inside a leader. */
#ifndef PX_MSM_H
#define PX_MSM_H

#include "ops/msm/plan.h"
#include "ops/operation.h"

extern const px_operation px_msm;

/* Points to the caller's numbers: k * (x, y), or x^k. */
typedef struct {
    mpz_srcptr k, x, y;
    bool infinity;
} px_term;

/* The handle of a problem whose terms are not an array of requests. */
typedef struct {
    const px_domain *domain;
    px_term (*at)(const void *terms, size_t index);
    const void *terms;
    const size_t *counts; /* of each result's terms; NULL if all have the problem's `terms` */
} px_term_source;

/* ---- Inside this folder ---- */

typedef struct {
    px_method arithmetic;     /* the group's kernel, coordinates and formulas */
    char lanes[PX_NAME_SIZE]; /* that the plan may use; empty if there are none */
    px_msm_plan plan;
} px_msm_recipe;

/* One call of the executor, which adds a class of terms to a total. A point off the curve is bad
 * input, with a message that does not say which. */
typedef struct {
    px_work work;        /* the terms' domain, count and lengths */
    size_t scalar_limbs; /* of the longest scalar */
    px_value *total;
    px_value value; /* scratch */
} px_msm_call;

/* Writes the call's next `count` terms as the records of px_terms. */
void px_msm_pack(px_msm_call *call, mp_limb_t *records, size_t count);

extern const px_executor_type px_msm_executor;

/* Checks the terms, and names the first bad one. */
bool px_msm_solve(px_solver *solver, const px_problem *problem, px_error *error);
/* The same for one sum, of the source's first `problem->terms` terms. */
bool px_msm_solve_one(px_solver *solver, px_value *result, const px_problem *problem,
                      px_term_source source, px_error *error);

/* Checks the method, measures what is missing, and states the planner's question. Sets all of the
 * recipe but its plan. */
bool px_msm_ask(px_msm_query *query, px_msm_recipe *recipe, px_solver *solver,
                const px_method *method, const px_work *work, px_error *error);
bool px_msm_choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                   const px_work *work, px_error *error);
px_choice px_msm_choice_at(px_axis axis, size_t index);
/* The method as records and messages name it, with the ranks and threads that it uses. */
px_method px_msm_label(const px_msm_recipe *recipe);

/* Rank 0's adder, in lanes or not. It lasts until the rank sums in another domain. */
px_adder *px_msm_adder(px_solver *solver, const px_domain *domain, const px_msm_recipe *recipe,
                       bool lanes, px_error *error);

bool px_print_msm_plan(px_solver *solver, const px_plan_request *request, px_error *error);

#endif
