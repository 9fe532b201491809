/* One product of many powers, or one sum of many multiples. See docs/methods.md. */
#ifndef PX_SOLVE_SUMS_H
#define PX_SOLVE_SUMS_H

#include "run/sums.h"
#include "solve/solve.h"

/* Points to the caller's numbers: k * (x, y), or x^k. */
typedef struct {
    mpz_srcptr k, x, y;
    bool infinity;
} px_term;

typedef struct {
    px_sum_arithmetic arithmetic;
    px_sum_query query;
    px_sum_plan plan;
} px_sum_choice;

typedef struct {
    const px_domain *domain;
    px_method method;
    size_t count;
    px_term (*term)(const void *terms, size_t index);
    const void *terms;
    const px_sum_choice *choice; /* made beforehand for this domain; NULL to choose by the terms */
} px_sum_problem;

/* The `term` of an array of px_request. */
px_term px_request_term(const void *requests, size_t index);

/* Inside a leader. Checks the terms, and names the first bad one. `result` is no operand. */
bool px_solve_sum(px_solver *solver, px_value *result, const px_sum_problem *problem,
                  px_error *error);

/* ---- Choosing how ---- */

typedef struct {
    size_t count;
    size_t scalar_limbs, bits; /* of the longest scalar */
    double mean_bits;
} px_sum_size;

/* Inside a leader: checks the method, measures what is missing and plans. With `virtual_ranks`, the
 * method may offer more ranks than run. The choice lasts until the next call. */
const px_sum_choice *px_choose_sum(px_solver *solver, const px_domain *domain,
                                   const px_method *method, const px_sum_size *size,
                                   bool virtual_ranks, px_error *error);

/* The method as records and messages name it, with its ranks and threads. */
px_method px_sum_label(const px_sum_arithmetic *arithmetic, const px_sum_plan *plan);

/* What a solver keeps for sums. */
typedef struct px_sum_state px_sum_state;
px_sum_state *px_sum_state_create(px_world *world, px_team_pool *pool); /* NULL without memory */
void px_sum_state_destroy(px_sum_state *state);                         /* takes NULL too */
/* Drops the measurements and the last plan. */
void px_sum_state_forget(px_sum_state *state);
px_sum_runner *px_sum_runner_of(const px_solver *solver);

#endif
