#include "ops/power/power.h"

#include "ops/power/job.h"

/* Unlike tasks cannot be one batch, but their batches can share a queue on this many ranks. */
static int queue_ranks(const px_world *world, const px_method *method, size_t tasks) {
    const int offered = method->ranks ? method->ranks : world->size;
    const int ranks = (int)PX_MIN((size_t)offered, tasks);
    if (offered > world->size || method->cut_count > 0) {
        return 1;
    }
    if (*method->schedule) {
        return strcmp(method->schedule, px_per_request.name) == 0 ? ranks : 1;
    }
    return px_ranks_with_cores(world, ranks, PX_MAX(method->threads, 1));
}

bool px_run_plain_powers(px_solver *solver, const px_problem *problem, px_batch tasks,
                         px_error *error) {
    const int ranks = px_sort_tasks(tasks) && tasks.repeat <= 1
                          ? queue_ranks(solver->world, &problem->method, tasks.count)
                          : 1;
    return ranks > 1 ? px_run_in_queue(solver, problem, tasks, ranks, error)
                     : px_run_batches(solver, &px_power_executor, problem, tasks, error);
}

bool px_take_powers(px_solver *solver, const px_problem *problem, px_batch *tasks, size_t place,
                    px_error *error) {
    for (const px_operation *const *other = px_operations; *other && tasks->repeat <= 1; other++) {
        if ((*other)->take_powers && !(*other)->take_powers(solver, problem, tasks, place, error)) {
            return false;
        }
    }
    return true;
}

bool px_run_powers(px_solver *solver, const px_problem *problem, px_batch tasks, px_error *error) {
    return px_take_powers(solver, problem, &tasks, 0, error) &&
           px_run_plain_powers(solver, problem, tasks, error);
}

/* The cuts must lie inside the longest exponent, or inside a curve's usual scalar. */
static bool check_cuts(const px_problem *problem, px_error *error) {
    size_t longest = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const px_domain *domain = problem->requests[i].domain;
        const size_t usual = domain->kind == PX_RESIDUES ? 0 : px_scalar_bits(domain);
        const size_t bits = mpz_sgn(domain->order) ? 0 : px_bit_length(problem->requests[i].k);
        longest = PX_MAX(longest, PX_MAX(usual, bits));
    }
    return problem->count == 0 || px_cuts_check(&problem->method, longest, error);
}

static bool solve(px_solver *solver, const px_problem *problem, px_error *error) {
    return (problem->method.cut_count == 0 || check_cuts(problem, error)) &&
           px_solve_by_tasks(solver, problem, px_run_powers, error);
}

/* Neither list is asked beyond its end. */
static px_choice choice_at(px_axis axis, size_t index) {
    if (axis == PX_AXIS_RECODING) {
        const px_recoding *recoding = &px_recodings[index];
        const unsigned kinds = recoding->is_signed || recoding->ladder ? PX_CURVES : PX_EVERY_KIND;
        return (px_choice){recoding->name, recoding->summary, kinds, .available = true};
    }
    const px_schedule *schedule = px_schedules[index];
    return schedule ? (px_choice){schedule->name, schedule->summary, PX_EVERY_KIND, true,
                                  .special = schedule->special}
                    : (px_choice){0};
}

const px_operation px_power = {
    .commands = {{.workload = &px_modexp}, {.workload = &px_kp}},
    .executor = &px_power_executor,
    .solve = solve,
    .choice_at = choice_at,
    .print_plan = px_print_power_plan,
};
