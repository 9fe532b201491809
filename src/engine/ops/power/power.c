#include "ops/power/power.h"

#include "ops/power/forecast.h"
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

static bool run_in_queue(px_solver *solver, const px_problem *problem, px_batch tasks, int ranks,
                         px_error *error) {
    px_method method = problem->method;
    px_name_copy(method.schedule, px_per_request.name);
    method.ranks = ranks;
    px_cached *taken[PX_MAX_QUEUED_JOBS];
    px_job *jobs[PX_MAX_QUEUED_JOBS];
    px_batch batches[PX_MAX_QUEUED_JOBS];
    bool ok = true;
    while (ok && tasks.count > 0) {
        size_t count = 0;
        for (; ok && count < PX_MAX_QUEUED_JOBS && tasks.count > 0; count++) {
            px_work work;
            batches[count] = px_next_batch(&work, &tasks, problem);
            work.shares_queue = true;
            taken[count] = px_cache_take(solver, &px_power_executor, &method, &work, error);
            jobs[count] = taken[count] ? (px_job *)px_leader_of(taken[count]->selection) : NULL;
            px_cancel_poll(&solver->world->cancel);
            ok = jobs[count] && px_solver_goes_on(solver, error);
        }
        ok = ok && px_jobs_run(jobs, batches, count, error) && px_solver_goes_on(solver, error);
        while (count-- > 0) {
            if (ok && solver->workspace->watch) {
                solver->workspace->watch(solver->workspace->context, taken[count]->selection, 0);
            }
            px_cache_give_back(taken[count]);
        }
    }
    return ok;
}

bool px_run_plain_powers(px_solver *solver, const px_problem *problem, px_batch tasks,
                         px_error *error) {
    const int ranks = px_sort_tasks(tasks) && tasks.repeat <= 1
                          ? queue_ranks(solver->world, &problem->method, tasks.count)
                          : 1;
    return ranks > 1 ? run_in_queue(solver, problem, tasks, ranks, error)
                     : px_run_batches(solver, &px_power_executor, problem, tasks, error);
}

bool px_run_powers(px_solver *solver, const px_problem *problem, px_batch tasks, px_error *error) {
    for (const px_operation *const *other = px_operations; *other && tasks.repeat <= 1; other++) {
        if ((*other)->take_powers && !(*other)->take_powers(solver, problem, &tasks, error)) {
            return false;
        }
    }
    return px_run_plain_powers(solver, problem, tasks, error);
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

bool px_solve_by_powers(px_solver *solver, const px_problem *problem, px_error *error) {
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
    const px_schedule *schedule = px_schedule_at(index);
    bool special = false;
    for (size_t i = 0; px_special_schedules[i]; i++) {
        special |= schedule == px_special_schedules[i];
    }
    return schedule ? (px_choice){schedule->name, schedule->summary, PX_EVERY_KIND, true,
                                  .special = special}
                    : (px_choice){0};
}

const px_operation px_power = {
    .commands = {{.workload = &px_modexp}, {.workload = &px_kp}},
    .executor = &px_power_executor,
    .solve = px_solve_by_powers,
    .choice_at = choice_at,
    .print_plan = px_print_power_plan,
};
