/* `plan --primes`. */
#ifndef PX_PLAN_CRT_H
#define PX_PLAN_CRT_H

#include "io/options.h"
#include "solve/crt_forecast.h"

/* Inside a leader, with the query and the method that `plan` has read from these flags. */
bool px_print_crt_plan(px_solver *solver, const px_args *args, const parexp_query *query,
                       const px_method *method, px_error *error);

#endif
