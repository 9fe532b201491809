#include "bench/entry.h"

#include "base/clock.h"
#include "bench/split/split.h"
#include "ops/power/choose.h"
#include "ops/power/power.h"

enum { WARM_REPEAT = 16 };

static bool open_entry(px_entry *entry, px_solver *solver, const px_label *label, size_t repeat,
                       px_error *error) {
    const px_case *c = label->of;
    const size_t batch = label->batch;
    *entry = (px_entry){.label = *label,
                        .solver = solver,
                        .problem = {c->variant.operation, c->grid->workload,
                                    .handle = c->sample.handle, .results = px_alloc_values(batch),
                                    batch, c->sample.terms, .density = c->grid->density, repeat}};
    return entry->problem.results || px_no_memory(error);
}

static void watch(void *context, px_selection *selection, int finalist) {
    px_call *call = context;
    if (call->settling) {
        px_error ignored;
        call->settled &= px_race_hurry(&selection->race);
        px_finalists_free(&call->leader);
        px_finalists_add(&call->leader, px_leader_of(selection)->candidate, &ignored);
        return;
    }
    if (call->race_ended) {
        px_race_end(&selection->race);
    }
    const px_method *ran = &selection->finalists.list[finalist].label;
    const px_method *own = &call->leader.list->label;
    call->strayed |=
        strcmp(ran->schedule, own->schedule) != 0 || strcmp(ran->kernel, own->kernel) != 0;
}

bool px_entry_open_call(px_entry *entry, px_solver *solver, const px_label *asked, size_t repeat,
                        px_error *error) {
    const px_operation *operation = asked->of->variant.operation;
    if (!open_entry(entry, solver, asked, repeat, error)) {
        return false;
    }
    px_call *call = entry->call = px_own(entry->problem.results, px_alloc(1, sizeof *call));
    if (!call) {
        return px_no_memory(error);
    }
    call->workspace = (px_workspace){.watch = watch, call};
    entry->problem.method = asked->method;
    return !operation->prepare ||
           operation->prepare(&entry->problem, solver, &asked->of->sample, error);
}

bool px_entry_open_job(px_entry *entry, px_solver *solver, const px_label *label, size_t repeat,
                       const px_candidate *candidate, px_error *error) {
    if (!open_entry(entry, solver, label, repeat, error)) {
        return false;
    }
    entry->finished = label->batch > 1 ? px_alloc(label->batch, sizeof *entry->finished) : NULL;
    entry->job =
        (px_job *)px_executor_create(solver, candidate, &label->of->sample.domain, NULL, error);
    if (entry->job) {
        entry->job->workers->finished = entry->finished;
    }
    return entry->job && (label->batch == 1 || entry->finished || px_no_memory(error));
}

bool px_entry_open_library(px_entry *entry, px_solver *solver, const px_label *label,
                           const px_library *library, px_library_work work, px_error *error) {
    if (!open_entry(entry, solver, label, work.repeat, error)) {
        return false;
    }
    entry->library = library;
    entry->gets_parts = px_library_gets_parts(library, &work);
    if (entry->gets_parts) {
        const px_domain *part = label->of->sample.part;
        work = (px_library_work){&px_modexp,
                                 part,
                                 .batch = work.batch * work.factor_count,
                                 .terms = 1,
                                 .repeat = 1,
                                 .exponent_bits = PX_MIN(work.exponent_bits, px_domain_bits(part)),
                                 .distinct_moduli = true};
    }
    work.ranks = label->method.ranks;
    work.threads = label->method.threads;
    entry->library_job =
        px_library_job_create(&solver->registry, library, &work, &entry->routine, error);
    return entry->library_job != NULL;
}

void px_entry_close(px_entry *entry) {
    const px_problem *problem = &entry->problem;
    if (entry->call) {
        px_workspace_clear(&entry->call->workspace);
        px_finalists_free(&entry->call->leader);
        if (problem->operation->prepare || problem->operation->place) {
            px_free(problem->handle);
        }
    }
    px_object_destroy(entry->job);
    px_object_destroy(entry->library_job);
    px_tasks_free(&entry->tasks);
    px_free(problem->results);
    px_free(entry->finished);
}

const px_candidate *px_entry_candidate(const px_entry *entry) {
    if (entry->job) {
        return &entry->job->executor.candidate;
    }
    return entry->call && entry->call->leader.count > 0 ? entry->call->leader.list : NULL;
}

bool px_entry_has_plain_method(const px_entry *entry) {
    const px_candidate *candidate = px_entry_candidate(entry);
    return candidate && (candidate->type == &px_power_executor ||
                         candidate->type == px_plain_operation(entry->problem.workload)->executor);
}

const px_recipe *px_entry_recipe(const px_entry *entry) {
    const px_candidate *candidate = px_entry_candidate(entry);
    return candidate && candidate->type == &px_power_executor && !entry->chain_length &&
                   entry->problem.operation == &px_power
               ? candidate->recipe
               : NULL;
}

bool px_entry_plan(px_finalists *plan, const px_entry *entry, px_error *error) {
    const px_label *label = &entry->label;
    const px_recipe *recipe = px_entry_recipe(entry);
    if (recipe->bits >= label->of->sample.bits && recipe->count == label->batch) {
        return px_finalists_add(plan, *px_entry_candidate(entry), error);
    }
    px_method method = label->method;
    px_name_copy(method.coords, entry->problem.workload->on_curves ? label->method.coords : "");
    px_work work;
    return px_case_work(&work, label->of, label->batch, error) &&
           px_power_executor.choose(plan, entry->solver, &method, &work, error);
}

static bool load(px_entry *entry, const px_request *requests, size_t count, px_error *error) {
    const px_operation *operation = entry->problem.operation;
    entry->problem.requests = requests;
    entry->problem.count = count;
    if (entry->gets_parts) {
        entry->failed = !px_tasks_split(&entry->tasks, entry->solver, &entry->problem, error);
        px_library_job_load(entry->library_job, entry->tasks.tasks,
                            entry->failed ? 0 : entry->tasks.count);
    } else if (entry->library) {
        px_library_job_load(entry->library_job, requests, count);
    }
    return !entry->call || !operation->place ||
           operation->place(&entry->problem, entry->solver, &entry->label.of->sample, error);
}

bool px_entry_record(px_entry *entry, const px_request *requests, px_error *error) {
    if (!entry->label.method.split || entry->steps_serve_all) {
        return true;
    }
    PX_AT_EXIT(px_script_free) px_script script = {.recipe = entry->job->recipe};
    bool ok = load(entry, requests, entry->label.batch, error) &&
              px_tasks_split(&entry->tasks, entry->solver, &entry->problem, error);
    for (size_t i = 0; ok && i < entry->tasks.count; i++) {
        ok = px_script_add(&script, entry->tasks.tasks[i].k, error);
    }
    entry->steps_serve_all = !script.reads_scalar;
    return ok && px_job_set_steps(entry->job, script.steps, error);
}

static double time_chain(px_entry *entry, size_t repeat, double *waits) {
    const px_problem *problem = &entry->problem;
    px_worker *worker = entry->job->workers;
    px_group *group = worker->group;
    double seconds = 0;
    px_team_wake(entry->job->executor.team);
    for (size_t i = 0; i < problem->count; i++) {
        const px_request *request = &problem->requests[i];
        px_flatten(worker->results, request->domain, &request->base);
        group->ops->load(group, worker->sum, worker->results);
        const double start = px_now();
        group->ops->dbl(group, worker->sum, worker->sum, repeat * entry->chain_length);
        seconds += px_now() - start;
        *waits += seconds;
        group->ops->store(group, worker->results, worker->sum);
        px_unflatten(&problem->results[i], request->domain, worker->results);
    }
    return seconds;
}

static bool run_job(px_entry *entry, size_t repeat, px_error *error) {
    px_task_list *list = &entry->tasks;
    return px_tasks_split(list, entry->solver, &entry->problem, error) &&
           px_job_run(&entry->job->executor,
                      &(px_batch){list->tasks, list->results, list->order, list->count, repeat},
                      error) &&
           px_tasks_join(list, entry->solver, &entry->problem, error);
}

static bool make_call(px_entry *entry, px_error *error) {
    px_solver *solver = entry->solver;
    entry->call->settled = true;
    entry->call->strayed = false;
    solver->workspace = &entry->call->workspace;
    const bool ok = px_solve(solver, &entry->problem, error);
    solver->workspace = &solver->own_workspace;
    return ok;
}

bool px_entry_warm(px_entry *entry, const px_request *requests, size_t count, px_error *error) {
    const size_t repeat = PX_MIN(entry->problem.repeat, WARM_REPEAT);
    double waits = 0;
    if (!load(entry, requests, count, error)) {
        return false;
    }
    if (entry->library) {
        px_library_job_run(entry->library_job, false, &waits);
    } else if (entry->chain_length) {
        time_chain(entry, repeat, &waits);
    } else {
        return entry->job ? run_job(entry, repeat, error) : make_call(entry, error);
    }
    return true;
}

/* As at the end of a user's call, rank 0 sends each of the ranks one last order. */
static double time_call(px_entry *entry) {
    px_solver *solver = entry->solver;
    const px_candidate *leader = px_entry_candidate(entry);
    const int ranks = entry->problem.method.ranks;
    px_error error;
    px_orders_wake(solver->world, ranks);
    if (leader->members * leader->team > 1 && !entry->label.of->variant.local) {
        px_team_wake(px_pool_team(&solver->pool, leader->members * leader->team, &error));
    }
    const double start = px_now();
    entry->failed = !make_call(entry, &error);
    px_orders_rest(solver->world, ranks);
    return px_now() - start;
}

static double time_job(px_entry *entry, double *waits) {
    const px_problem *problem = &entry->problem;
    px_error error;
    entry->replanned = px_executor_review(&entry->job->executor);
    px_job_wake(entry->job, problem->count, problem->repeat);
    const double start = px_now();
    entry->failed = !run_job(entry, problem->repeat, &error);
    const double seconds = px_now() - start;
    px_job_rest(entry->job);
    for (size_t i = 0; i < problem->count; i++) {
        *waits += entry->finished ? entry->finished[i] - start : seconds;
    }
    return seconds;
}

void px_entry_time(px_entry *entry, const px_request *requests) {
    const size_t repeat = entry->problem.repeat;
    double waits = 0; /* the sum of the times until each result was there */
    if (!load(entry, requests, entry->label.batch, &(px_error){0})) {
        entry->failed = true;
        return;
    }
    const double seconds = entry->library ? px_library_job_run(entry->library_job, true, &waits)
                           : entry->chain_length ? time_chain(entry, repeat, &waits)
                           : entry->job          ? time_job(entry, &waits)
                                                 : time_call(entry);
    px_pool_rest(&entry->solver->pool);
    entry->ended = px_now();
    entry->seconds = seconds / (double)(entry->label.batch * repeat);
    const bool all_at_once = entry->call || entry->gets_parts;
    entry->latency = (all_at_once ? seconds : waits / (double)entry->label.batch) / (double)repeat;
}

size_t px_entry_fetch(px_entry *entry) {
    const px_problem *problem = &entry->problem;
    if (entry->failed || !entry->library) {
        return entry->failed ? 0 : SIZE_MAX;
    }
    if (!entry->gets_parts) {
        return px_library_job_fetch(entry->library_job, problem->results);
    }
    px_error error;
    const size_t failed = px_library_job_fetch(entry->library_job, entry->tasks.results);
    px_tasks_join(&entry->tasks, entry->solver, problem, &error);
    return failed == SIZE_MAX ? failed : failed / (entry->tasks.count / problem->count);
}
