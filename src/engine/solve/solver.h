/* Inside the solver: what it keeps between calls. */
#ifndef PX_SOLVER_H
#define PX_SOLVER_H

#include "solve/solve.h"

typedef struct px_job px_job;
typedef struct px_calibration px_calibration;
typedef struct px_message_cost px_message_cost;

struct px_solver {
    px_world *world;
    px_listener *listener;
    void *listener_context;
    bool warned_of_binding;
    double warm_up;                     /* seconds that kernels run before they are calibrated */
    px_team *teams[PX_MAX_THREADS + 1]; /* by size, made when first needed */
    px_calibration *calibrations;       /* lists */
    px_message_cost *message_costs;
    px_job *jobs;
    size_t last_job_id;
    px_job *latest; /* px_solve's most recent job, and the method that it was asked for */
    px_method latest_method;
};

px_team *px_solver_team(px_solver *solver, int size, px_error *error);

/* Puts every team to sleep. */
void px_solver_rest(px_solver *solver);

void px_solver_say(const px_solver *solver, bool warning, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* r = the same request with a canonical base and k >= 0, below the modulus for modmul and below
 * the group's order where that is known. The request has passed px_request_check. */
void px_request_reduce(px_request *r, px_workload workload, const px_request *request);

/* Solves, as their leader, the requests at these indices, which are sorted by domain. */
bool px_solve_sorted(px_solver *solver, const px_problem *problem, const size_t *order,
                     size_t count, px_error *error);

/* Deals whole requests to the first `ranks` ranks, each of which solves its own by itself. */
bool px_deal(px_solver *solver, const px_problem *problem, const size_t *order, int ranks,
             px_error *error);
void px_deal_serve(px_solver *solver);

#endif
