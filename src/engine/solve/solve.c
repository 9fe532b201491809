/* Many requests: sorted into runs that share a domain, each run solved as one batch. */
#include <stdlib.h>

#include "solve/crew.h"

enum { LARGEST_BATCH = 1024 };

/* Scalars within a factor of two in length can share a plan. */
static int length_class(const px_problem *problem, const px_request *request) {
    return problem->workload == PX_MODEXP ? px_tree_depth((int)mpz_size(request->k)) : 0;
}

static int compare_kinds(const px_problem *problem, size_t i, size_t j) {
    const px_request *a = &problem->requests[i];
    const px_request *b = &problem->requests[j];
    const int order = a->domain == b->domain ? 0 : px_domain_compare(a->domain, b->domain);
    return order ? order : length_class(problem, a) - length_class(problem, b);
}

static int compare_requests(const void *left, const void *right, void *problem) {
    const size_t i = *(const size_t *)left;
    const size_t j = *(const size_t *)right;
    const int order = compare_kinds(problem, i, j);
    return order ? order : (i > j) - (i < j);
}

static void describe(const px_solver *solver, const px_recipe *recipe, const px_domain *domain) {
    const px_method *method = &recipe->method;
    const px_costs *costs = &recipe->query.costs;
    char cuts[160] = "";
    size_t used = 0;
    for (int i = 0; i < recipe->plan.part_count && used < sizeof cuts; i++) {
        used +=
            (size_t)snprintf(cuts + used, sizeof cuts - used, " %zu", recipe->plan.parts[i].end);
    }
    px_solver_say(solver, false,
                  "plan for %zu x %s on %zu bits: schedule %s, recoding %s, window %d, kernel %s, "
                  "coords %s; %d %s x %d; phi %.2f, message %.2f us; cuts%s; predicted %.1f us",
                  recipe->count, px_workload_name(recipe->workload), px_domain_bits(domain),
                  method->schedule, method->recoding, method->window, method->kernel,
                  method->coords, recipe->plan.ranks, recipe->on_threads ? "threads" : "ranks",
                  recipe->team, px_recipe_phi(recipe), 1e6 * costs->message, cuts,
                  1e6 * recipe->plan.seconds);
}

/* The latest job serves again unless the scalars differ in length by more than a few per cent. */
static bool can_reuse(const px_solver *solver, const px_method *method, const px_work *work) {
    const px_job *job = solver->latest;
    return job && job->recipe.workload == work->workload && job->recipe.count == work->count &&
           job->recipe.bits >= work->bits && job->recipe.bits <= work->bits + work->bits / 16 + 8 &&
           px_method_equal(&solver->latest_method, method) &&
           px_domain_compare(&job->domain, work->domain) == 0 &&
           mpz_cmp(job->domain.order, work->domain->order) == 0;
}

static px_job *job_for(px_solver *solver, const px_method *method, const px_work *work,
                       px_error *error) {
    if (can_reuse(solver, method, work)) {
        return solver->latest;
    }
    px_crew_destroy(solver, solver->latest);
    solver->latest = NULL;
    px_recipe recipe;
    if (px_recipe_choose(&recipe, solver, method, work, error)) {
        describe(solver, &recipe, work->domain);
        solver->latest = px_crew_create(solver, &recipe, work->domain, error);
        solver->latest_method = *method;
    }
    px_recipe_free(&recipe);
    return solver->latest;
}

static bool solve_batch(px_solver *solver, const px_problem *problem, const size_t *order,
                        px_request *reduced, size_t count, px_error *error) {
    px_work work = {.workload = problem->workload, .bits = 1, .count = count};
    for (size_t i = 0; i < count; i++) {
        px_request_reduce(&reduced[i], problem->workload, &problem->requests[order[i]]);
        work.bits = PX_MAX(work.bits, px_bit_length(reduced[i].k));
    }
    work.domain = reduced[0].domain;
    work.sample = &reduced[0].base;
    if (problem->workload == PX_MODMUL) {
        work.bits = 1;
    }
    px_job *job = job_for(solver, &problem->method, &work, error);
    if (!job) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        px_lane_set(job->lanes, i, &reduced[i]);
    }
    px_crew_run(solver, job, count, 1);
    for (size_t i = 0; i < count; i++) {
        px_unflatten(&problem->results[order[i]], work.domain, px_lane_result(job->lanes, i));
    }
    return true;
}

bool px_solve_sorted(px_solver *solver, const px_problem *problem, const size_t *order,
                     size_t count, px_error *error) {
    const size_t room = PX_MIN(count, LARGEST_BATCH);
    px_request *reduced = px_alloc(room, sizeof *reduced);
    if (!reduced) {
        return px_no_memory(error);
    }
    for (size_t i = 0; i < room; i++) {
        px_request_init(&reduced[i], NULL);
    }
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && end - first < room &&
               compare_kinds(problem, order[first], order[end]) == 0) {
            end++;
        }
        ok = solve_batch(solver, problem, order + first, reduced, end - first, error);
    }
    for (size_t i = 0; i < room; i++) {
        px_request_clear(&reduced[i]);
    }
    px_free(reduced);
    return ok;
}

/* Batches cannot span domains. So when there are several, whole requests are dealt out instead. */
static int dealing_ranks(const px_solver *solver, const px_problem *problem, const size_t *order) {
    const px_method *method = &problem->method;
    const int offered = method->ranks ? method->ranks : solver->world->size;
    if (problem->workload == PX_MODMUL || offered < 1 || offered > solver->world->size ||
        compare_kinds(problem, order[0], order[problem->count - 1]) == 0) {
        return 1;
    }
    if (strcmp(method->schedule, "per-request") == 0) {
        return (int)PX_MIN((size_t)offered, problem->count);
    }
    if (*method->schedule) {
        return 1;
    }
    const int ranks = (int)PX_MIN((size_t)offered, problem->count / 2);
    return px_ranks_with_cores(solver->world, ranks, PX_MAX(method->threads, 1));
}

static bool lead(px_solver *solver, const px_problem *problem, px_error *error) {
    if (problem->count == 0) {
        return true;
    }
    size_t *order = px_alloc(problem->count, sizeof *order);
    if (!order) {
        return px_no_memory(error);
    }
    for (size_t i = 0; i < problem->count; i++) {
        order[i] = i;
    }
    qsort_r(order, problem->count, sizeof *order, compare_requests, (void *)problem);
    const int ranks = dealing_ranks(solver, problem, order);
    const bool ok = ranks > 1 ? px_deal(solver, problem, order, ranks, error)
                              : px_solve_sorted(solver, problem, order, problem->count, error);
    px_free(order);
    return ok;
}

bool px_solve(px_solver *solver, const px_problem *problem, px_error *error) {
    if (solver->world->rank != 0) {
        return px_crew_serve(solver, error);
    }
    return px_crew_dismiss(solver, lead(solver, problem, error), error);
}
