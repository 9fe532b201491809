#include "solve/solver.h"

#include <stdarg.h>

#include "solve/calibrate.h"
#include "solve/job.h"

px_solver *px_solver_open(px_world *world, px_error *error) {
    px_solver *solver = px_alloc(1, sizeof *solver);
    if (!px_world_agree(world, solver || px_no_memory(error), error) || !solver) {
        px_free(solver);
        return NULL;
    }
    solver->world = world;
    return solver;
}

void px_solver_close(px_solver *solver) {
    if (!solver) {
        return;
    }
    while (solver->jobs) {
        px_job_destroy(solver, solver->jobs);
    }
    px_calibrations_free(solver);
    for (int size = 2; size <= PX_MAX_THREADS; size++) {
        if (solver->teams[size]) {
            px_team_destroy(solver->teams[size]);
        }
    }
    px_free(solver);
}

void px_solver_listen(px_solver *solver, px_listener *listener, void *context) {
    solver->listener = listener;
    solver->listener_context = context;
}

void px_solver_say(const px_solver *solver, bool warning, const char *format, ...) {
    if (!solver->listener || solver->world->rank != 0) {
        return;
    }
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    solver->listener(solver->listener_context, warning, line);
}

px_team *px_solver_team(px_solver *solver, int size, px_error *error) {
    if (!solver->teams[size]) {
        solver->teams[size] = px_team_create(size, solver->world->local_index * size, error);
    }
    return solver->teams[size];
}

void px_solver_rest(px_solver *solver) {
    for (int size = 2; size <= PX_MAX_THREADS; size++) {
        if (solver->teams[size]) {
            px_team_rest(solver->teams[size]);
        }
    }
}
