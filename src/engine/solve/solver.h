/* Inside the solver, for solve/ and for `bench`, which times jobs itself. */
#ifndef PX_SOLVER_H
#define PX_SOLVER_H

#include "choose/choose.h"
#include "measure/measure.h"
#include "run/run.h"
#include "run/table.h"
#include "solve/shared_bases.h"
#include "workload/tasks.h"

typedef struct px_method_cache px_method_cache;

struct px_solver {
    px_world *world;
    px_team_pool pool;
    px_meter meter;
    px_runner runner;
    px_method_cache *cache;
    px_table_runner tables;
    px_shared_bases shared;
    px_task_list tasks;
    struct px_sum_state *sums;
    px_listener *listener;
    void *listener_context;
    bool warned_of_binding;
};

/* Inside a leader: checks the method, measures what is missing and chooses. A method that cannot
 * exist is bad input. Free the finalists in any case. */
bool px_solver_choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                      const px_work *work, px_error *error);

/* Tells the listener of a plan, in a line that starts with `what`. */
void px_solver_describe(const px_solver *solver, const char *what, const px_job *job);

#endif
