/* Computing requests on the ranks of a world. */
#ifndef PX_SOLVE_H
#define PX_SOLVE_H

#include "comm/world.h"
#include "solve/method.h"

/* Keeps calibrations, thread teams and the latest set-up between calls. */
typedef struct px_solver px_solver;

/* Collective. The world must outlive the solver. */
px_solver *px_solver_open(px_world *world, px_error *error);
void px_solver_close(px_solver *solver); /* takes NULL too */

/* Receives one line of text on rank 0: a warning, or else a plan that was chosen. */
typedef void px_listener(void *context, bool warning, const char *line);
void px_solver_listen(px_solver *solver, px_listener *listener, void *context);

/* Refuses what has no answer: a modulus below 1, an operand past the limit, a negative exponent
 * with no inverse, a point off its curve. The curve itself is taken as valid. */
bool px_request_check(px_workload workload, const px_request *request, px_error *error);

typedef struct {
    px_workload workload;
    px_method method;
    const px_request *requests; /* each has passed px_request_check; domains may differ */
    px_value *results;          /* initialised, one per request */
    size_t count;
} px_problem;

/* Collective. Only rank 0's problem is read (others may pass NULL) and only it gets the results.
 * Every rank returns the same verdict and error. */
bool px_solve(px_solver *solver, const px_problem *problem, px_error *error);

#endif
