/* Computing requests on the ranks of a world: check, measure, choose, run. */
#ifndef PX_SOLVE_H
#define PX_SOLVE_H

#include "arith/workload/workload.h"
#include "choose/method.h"
#include "ranks/world.h"
#include "workload/crt.h"

/* Keeps measurements, teams of threads and the latest methods between calls. */
typedef struct px_solver px_solver;

/* Collective. The world must outlive the solver. */
px_solver *px_solver_open(px_world *world, px_error *error);
void px_solver_close(px_solver *solver); /* takes NULL too */

/* Receives one line of text on rank 0: a warning, or else a plan that was chosen. */
typedef void px_listener(void *context, bool warning, const char *line);
void px_solver_listen(px_solver *solver, px_listener *listener, void *context);

/* The bytes on each rank for the tables that calls make of their own accord; 0 for no tables. */
void px_solver_limit_tables(px_solver *solver, size_t memory);

/* Collective. Rank 0 runs `leader`, while the other ranks serve its orders. Every rank returns the
 * same verdict and error. Any rank can stop the call: see ranks/interrupt.h. */
typedef bool px_leader(px_solver *solver, void *context, px_error *error);
bool px_solver_lead(px_solver *solver, px_leader *leader, void *context, px_error *error);

/* Inside a leader: false, with the status PX_STOPPED, once the call is to stop. */
bool px_solver_goes_on(px_solver *solver, px_error *error);

typedef struct px_fixed_base px_fixed_base;

typedef struct {
    const px_workload *workload;
    px_method method;
    const px_request *requests; /* each has passed its workload's check; domains may differ */
    px_value *results;          /* initialised, one per request */
    size_t count;
    px_fixed_base *table; /* NULL, or the base of every request; their scalars are not negative */
    px_crt *crt;          /* the factors of every request's modulus, for modexp; or NULL */
} px_problem;

/* Inside a leader. A call like an earlier one allocates nothing and plans nothing. */
bool px_solve(px_solver *solver, const px_problem *problem, px_error *error);

#endif
