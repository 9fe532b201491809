#include "ops/subgroup.h"

/* One row each: the name of the px_operation that its folder defines. New rows go last. */
// clang-format off
#define OPERATIONS(ROW) \
    ROW(px_power) \
    ROW(px_modular_multiplication) \
    ROW(px_fixed_base_power) \
    ROW(px_msm) \
    ROW(px_crt_power)
// clang-format on

#define DECLARE(operation) extern const px_operation operation;
#define LIST(operation) &(operation),

OPERATIONS(DECLARE)

const px_operation *const px_operations[] = {OPERATIONS(LIST) NULL};

bool px_operation_serves(const px_operation *operation, const px_workload *workload) {
    return operation->commands[0].workload == workload ||
           operation->commands[1].workload == workload;
}

const px_operation *px_plain_operation(const px_workload *workload) {
    const px_operation *const *operation = px_operations;
    while (*operation && !px_operation_serves(*operation, workload)) {
        operation++;
    }
    return *operation;
}

const px_workload *px_workload_at(size_t index) {
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        for (size_t i = 0; i < PX_COUNT((*operation)->commands); i++) {
            const px_workload *workload = (*operation)->commands[i].workload;
            if (workload && px_plain_operation(workload) == *operation && index-- == 0) {
                return workload;
            }
        }
    }
    return NULL;
}

px_solver *px_solver_open(px_world *world, px_error *error) {
    px_solver *solver = px_solver_create(world, error);
    for (size_t i = 0; solver && px_operations[i]; i++) {
        if (px_operations[i]->executor) {
            px_registry_add(&solver->registry, &px_operations[i]->executor->object);
        }
        if (px_operations[i]->object) {
            px_registry_add(&solver->registry, px_operations[i]->object);
        }
    }
    return solver;
}

px_solver *px_solver_open_alone(px_error *error) {
    px_world *world = px_world_alone(error);
    px_solver *solver = world ? px_solver_open(world, error) : NULL;
    px_own(solver, world); /* one rank's world holds nothing but memory */
    return solver;
}

static bool check_requests(px_solver *solver, const px_problem *problem, px_error *error) {
    const px_operation *operation = problem->operation;
    const bool screens = !operation->check && problem->workload->screen && problem->count > 1;
    bool sound[PX_SCREENED_REQUESTS];
    for (size_t i = 0; i < problem->count; i++) {
        const px_request *request = &problem->requests[i];
        if (screens && i % PX_COUNT(sound) == 0) {
            problem->workload->screen(request, PX_MIN(PX_COUNT(sound), problem->count - i), sound);
        }
        if (!(screens && sound[i % PX_COUNT(sound)]) &&
            !(operation->check ? operation->check(problem, request, error)
                               : problem->workload->check(request, error))) {
            return px_blame_member(error, problem->count > 1 ? "request" : NULL, i);
        }
        if (!px_loop_goes_on(solver, i, error)) {
            return false;
        }
    }
    /* An operation with a check of its own has no use for the requests' points. */
    const px_point_list points = {problem->count, problem->requests,
                                  .unit = problem->count > 1 ? "request" : NULL};
    return operation->check || !problem->workload->on_curves ||
           px_check_subgroup(solver, &problem->method, &points, error);
}

bool px_solve(px_solver *solver, const px_problem *problem, px_error *error) {
    return px_method_check_ranges(&problem->method, error) &&
           (problem->checked || problem->operation->combines ||
            check_requests(solver, problem, error)) &&
           problem->operation->solve(solver, problem, error);
}

px_json px_plan_json(const px_plan_request *request, const px_method *method) {
    px_json json = {.out = request->out};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", request->workload->name);
    px_json_string(&json, "curve", request->workload->on_curves ? request->domain->name : NULL);
    px_json_integer(&json, "bits", px_domain_bits(request->domain));
    px_json_integer(&json, "exponent_bits", request->query.exponent_bits);
    if (method) {
        px_json_string(&json, "schedule", method->schedule);
        px_json_string(&json, "recoding", method->recoding);
        px_json_string(&json, "kernel", method->kernel);
        px_json_integer(&json, "window", method->window);
        px_json_integer(&json, "ranks", method->ranks);
    }
    return json;
}
