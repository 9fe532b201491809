/* Modular exponentiation and scalar multiplication, for the operations that build on them. */
#ifndef PX_POWER_H
#define PX_POWER_H

#include "ops/tasks.h"

extern const px_operation px_power;

/* A whole `solve`, for an operation whose tasks are powers. */
bool px_solve_by_powers(px_solver *solver, const px_problem *problem, px_error *error);

/* Runners of such tasks. The first offers them to the other operations before it calls the second.
 */
px_task_runner px_run_powers, px_run_plain_powers;

#endif
