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

/* Points or bases that stay on their ranks. */
typedef struct px_prepared px_prepared;

/* A problem's handle, which plain requests do without. */
typedef struct {
    const px_domain *domain;
    px_term (*at)(const void *terms, size_t index);
    const void *terms;
    px_prepared *prepared; /* if it is set, only the terms' scalars are read */
    px_object *placed;     /* if it is set, the ranks hold the terms already */

    /* For px_msm_solve_one. */
    size_t first;            /* the index of its first term */
    bool skips_zeros;        /* the points of such scalars need no check */
    px_selection *selection; /* NULL for the cache's */
} px_term_source;

/* The `at` of an array of px_request. */
px_term px_request_term(const void *requests, size_t index);

/* 0 leaves a member to its default. */
typedef struct {
    size_t bits;     /* of the scalars that the copies serve */
    size_t requests; /* expected in all */
    size_t memory;   /* on each rank, in bytes; the points themselves may take more */
} px_prepared_spec;

/* Checks problem->terms points and prepares them for the problem's method. Their scalars are not
 * read. Release the set with px_free. */
px_prepared *px_prepared_open(px_solver *solver, const px_problem *problem, px_term_source points,
                              const px_prepared_spec *spec, px_error *error);
/* Makes the problem, whose handle is a source of scalars, one for this set. */
void px_prepared_serve(px_prepared *prepared, px_problem *problem);
const px_executor *px_prepared_executor(const px_prepared *prepared);

typedef struct {
    px_method arithmetic;     /* the group's kernel, coordinates and formulas */
    char lanes[PX_NAME_SIZE]; /* that the plan may use; empty if there are none */
    px_msm_plan plan;
    double plain_seconds; /* predicted for prepared terms if they were not */
} px_msm_recipe;

/* The requests that are predicted to save so long; infinite if none would. */
double px_prepared_repaid_after(const px_msm_recipe *recipe, double build_seconds);

/* ---- Inside this folder ---- */

/* One call of the executor, which adds a class of terms to a total. A point off the curve is bad
 * input, with a message that does not say which. */
typedef struct px_msm_call {
    px_work work;  /* the terms' domain, count and lengths */
    px_terms form; /* the lengths in their records */
    /* Writes the records of the next `count` terms. */
    void (*pack)(struct px_msm_call *call, mp_limb_t *records, size_t count);
    px_value *total;
    px_value value; /* scratch */
} px_msm_call;

static inline void px_put_limbs(mp_limb_t *r, size_t count, mpz_srcptr x) {
    const size_t used = mpz_size(x);
    const mp_limb_t *limbs = x->_mp_d;
    for (size_t i = 0; i < count; i++) {
        r[i] = i < used ? limbs[i] : 0;
    }
}

/* Sets a total to that of no terms. */
void px_msm_start(px_value *total, const px_domain *domain);

extern const px_executor_type px_msm_executor;

/* Checks the terms, and names the first bad one. */
bool px_msm_solve(px_solver *solver, const px_problem *problem, px_error *error);
/* The same for one sum, of the source's first `problem->terms` terms. */
bool px_msm_solve_one(px_solver *solver, px_value *result, const px_problem *problem,
                      px_term_source source, px_error *error);
bool px_prepared_sum(px_prepared *prepared, px_value *result, px_term_source scalars, size_t count,
                     px_error *error);
/* Whether the problem is a long batch on so few terms that it is faster as one of short sums. */
bool px_prepared_is_short(const px_prepared *prepared, const px_problem *problem);
/* A request that points to the numbers of a px_term_source's term, counted from its `first`. */
px_request px_view_term(const void *source, size_t index);

/* The operation's `place`, the object that it makes for local terms, and their solving. */
bool px_msm_place(px_problem *problem, px_solver *solver, const px_sample *sample, px_error *error);
extern const px_object_type px_local_terms;
bool px_solve_placed(px_object *object, const px_problem *problem, px_error *error);

/* `held` terms are prepared or local ones. */
bool px_msm_check_method(const px_solver *solver, const px_method *method, const px_work *work,
                         bool held, px_error *error);
/* Checks the method, measures what is missing, and states the planner's question. Sets all of the
 * recipe but its plan. The spec is NULL unless the terms are prepared. */
bool px_msm_ask(px_msm_query *query, px_msm_recipe *recipe, px_solver *solver,
                const px_method *method, const px_work *work, const px_prepared_spec *spec,
                px_error *error);
bool px_msm_choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                   const px_work *work, const px_prepared_spec *spec, px_error *error);
px_choice px_msm_choice_at(px_axis axis, size_t index);
/* Completes the recipe with the query's plan. The candidate points to it. */
px_candidate px_msm_candidate(px_msm_recipe *recipe, const px_msm_query *query);

/* Rank 0's adder, in lanes or not. It lasts until the rank sums in another domain. */
px_adder *px_msm_adder(px_solver *solver, const px_domain *domain, const px_msm_recipe *recipe,
                       bool lanes, px_error *error);

void px_write_msm_plan(const px_candidate *candidate, size_t batch, px_json *json);
void px_note_msm(const px_candidate *candidate, char *text, size_t size);
bool px_print_msm_plan(px_solver *solver, const px_plan_request *request, px_error *error);

#endif
