/* Modular exponentiation and scalar multiplication, for the operations that build on them. */
#ifndef PX_POWER_H
#define PX_POWER_H

#include "ops/tasks.h"

extern const px_operation px_power;

/* Offers tasks that are powers to each operation's `take_powers`. */
bool px_take_powers(px_solver *solver, const px_problem *problem, px_batch *tasks, size_t place,
                    px_error *error);
/* Runners of such tasks. The first makes that offer before it calls the second. */
px_task_runner px_run_powers, px_run_plain_powers;

/* ---- The plan for one request, on any number of ranks, without running it ---- */

/* Inside a leader. `curve` is NULL for exponentiation. It and `method` stand in for the members of
 * the query that have those names. Free the plan's storage in any case. */
bool px_forecast(parexp_plan *plan, px_solver *solver, const parexp_query *query,
                 const px_domain *curve, const px_method *method, px_error *error);

/* The odd modulus that a plan for this length is measured on. */
void px_sample_modulus(mpz_t modulus, size_t bits);

bool px_print_power_plan(px_solver *solver, const px_plan_request *request, px_error *error);

#endif
