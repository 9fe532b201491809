/* What every computing entry point does, whatever its operation. */
#include "api/api.h"

/* After a larger batch than this, the context gives its memory back. */
enum { KEPT_REQUESTS = 1 << 14 };

void px_api_views_free(px_api_views *views) {
    for (size_t i = 0; i < views->capacity; i++) {
        px_value_clear(&views->results[i]);
    }
    px_free(views->results);
    *views = (px_api_views){0};
}

static bool reserve(px_api_views *views, size_t count, px_error *error) {
    if (count <= views->capacity) {
        return true;
    }
    px_api_views_free(views);
    views->results = px_alloc(count, sizeof *views->results);
    views->requests = px_own(views->results, px_alloc(count, sizeof *views->requests));
    views->moduli = px_own(views->results, px_alloc(count, sizeof *views->moduli));
    for (; views->requests && views->moduli && views->capacity < count; views->capacity++) {
        px_value_init(&views->results[views->capacity]);
    }
    return views->capacity == count || px_no_memory(error);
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
    if (views->capacity > KEPT_REQUESTS) {
        px_api_views_free(views);
    }
    return ok;
}
