/* The flags --product and --sum of the commands that compute, and --terms of plan. */
#ifndef PX_CLI_SUMS_H
#define PX_CLI_SUMS_H

#include "io/csv/requests.h"
#include "io/format.h"
#include "io/options.h"
#include "solve/solve.h"

/* Inside a leader: prints the product or sum of requests that share their domain. */
bool px_print_sum(FILE *out, px_solver *solver, px_requests *requests, const px_method *method,
                  px_format format, px_error *error);

/* Inside a leader: prints the plan for the --terms of `args`. */
bool px_print_sum_plan(px_solver *solver, const px_args *args, const px_domain *domain,
                       size_t exponent_bits, const px_method *method, px_error *error);

#endif
