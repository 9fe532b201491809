/* What every computing entry point does, whatever its operation. */
#include "api/api.h"

/* After a larger batch than this, the context gives its memory back. */
enum { KEPT_REQUESTS = 1 << 14 };

static bool reserve(px_api_views *views, size_t count, px_error *error) {
    if (count > px_count_of(views->results)) {
        px_free(views->results);
        px_value *results = px_alloc_values(count);
        views->requests = px_own(results, px_alloc(count, sizeof *views->requests));
        views->moduli = px_own(results, px_alloc(count, sizeof *views->moduli));
        views->results = px_if_complete(results);
    }
    return count <= px_count_of(views->results) || px_no_memory(error);
}

static bool verify(parexp_context *context, px_solver *solver, const px_problem *problem,
                   px_error *error) {
    return px_verify(&context->verifier, solver, problem, error) ||
           (error->status == PX_WRONG && problem->count > 1 && error->culprit &&
            px_blame_member(error, "request", error->culprit - 1));
}

static bool compute(px_solver *solver, void *argument, px_error *error) {
    px_api_work *work = argument;
    px_api_views *views = &work->context->views;
    px_problem problem = {work->operation, work->workload, .count = work->count};
    bool ok = px_api_method(&problem.method, work->context, work->method, error) &&
              reserve(views, work->count, error);
    problem.requests = views->requests;
    problem.results = views->results;
    work->context->local.results = views->results;
    work->context->local.count = work->count;
    return ok && work->view(work, &problem, error) && px_solve(solver, &problem, error) &&
           verify(work->context, solver, &problem, error);
}

bool px_api_solve(px_solver *solver, void *argument, px_error *error) {
    px_api_work *work = argument;
    px_api_views *views = &work->context->views;
    const bool ok = work->local ? px_local_run(&work->context->local, solver, solver->world->size,
                                               compute, work, error)
                                : compute(solver, work, error);
    for (size_t i = 0; ok && solver->world->rank == 0 && i < work->count; i++) {
        work->deliver(work, i, &views->results[i]);
    }
    if (px_count_of(views->results) > KEPT_REQUESTS) {
        px_free(views->results);
        *views = (px_api_views){0};
    }
    return ok;
}
