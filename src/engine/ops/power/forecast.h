/* The plan for one request, on any number of ranks, without running it. */
#ifndef PX_FORECAST_H
#define PX_FORECAST_H

#include "ops/operation.h"

/* Inside a leader. `curve` is NULL for exponentiation. It and `method` stand in for the members of
 * the query that have those names. Free the plan in any case, with px_forecast_free. */
bool px_forecast(parexp_plan *plan, px_solver *solver, const parexp_query *query,
                 const px_domain *curve, const px_method *method, px_error *error);
void px_forecast_free(parexp_plan *plan);

/* The odd modulus that a plan for this length is measured on. */
void px_sample_modulus(mpz_t modulus, size_t bits);

bool px_print_power_plan(px_solver *solver, const px_plan_request *request, px_error *error);

#endif
