#include "bench/entry.h"

#include "base/clock.h"
#include "ranks/orders.h"

enum { WARM_REPEAT = 16 };

static bool make_room(px_entry *entry, px_solver *solver, px_error *error) {
    const size_t batch = entry->label.batch;
    entry->solver = solver;
    entry->requests = px_alloc(batch * entry->label.variant.terms, sizeof *entry->requests);
    entry->answers = px_alloc(batch, sizeof *entry->answers);
    entry->finished = px_alloc(batch, sizeof *entry->finished);
    for (size_t i = 0; entry->answers && i < batch; i++) {
        px_value_init(&entry->answers[i]);
    }
    return (entry->requests && entry->answers && entry->finished) || px_no_memory(error);
}

bool px_entry_start(px_entry *entry, px_solver *solver, const px_case *c, const px_recipe *recipe,
                    px_error *error) {
    entry->tasks.crt = px_case_crt(c);
    entry->job = px_job_create(&solver->runner, recipe,
                               c->factors ? px_crt_largest(entry->tasks.crt) : &c->domain, error);
    if (!entry->job || !make_room(entry, solver, error)) {
        return false;
    }
    if (entry->label.batch > 1 && recipe->count == entry->label.batch) {
        entry->job->members->worker.finished = entry->finished;
    }
    return true;
}

bool px_entry_start_form(px_entry *entry, px_solver *solver, const px_case *c,
                         const px_method *method, px_error *error) {
    entry->form = px_form_of(&c->variant);
    entry->form_state = entry->form->open(&entry->label, solver, c, method, error);
    return entry->form_state && make_room(entry, solver, error);
}

void px_entry_close(px_entry *entry) {
    for (size_t i = 0; entry->answers && i < entry->label.batch; i++) {
        px_value_clear(&entry->answers[i]);
    }
    if (entry->form_state) {
        entry->form->close(entry->form_state);
    }
    px_job_destroy(entry->job);
    px_peer_job_destroy(entry->peer_job);
    px_tasks_free(&entry->tasks);
    px_free(entry->requests);
    px_free(entry->answers);
    px_free(entry->finished);
}

size_t px_entry_chain_length(const px_entry *entry) {
    return entry->is_chain ? entry->job->recipe.query.bits : 0;
}

void px_entry_load(px_entry *entry, const px_request *requests, size_t step, size_t count) {
    const size_t terms = entry->label.variant.terms;
    px_task_list *parts = &entry->tasks;
    if (!entry->peer_job) {
        for (size_t i = 0; i < count; i++) {
            memcpy(&entry->requests[i * terms], &requests[i * step * terms],
                   terms * sizeof *requests);
        }
    } else if (!parts->crt) {
        px_peer_job_load(entry->peer_job, requests, step, count);
    } else {
        entry->failed = !px_tasks_split(parts, &px_modexp, requests, step ? count : 1);
        px_peer_job_load(entry->peer_job, parts->tasks, 1, entry->failed ? 0 : parts->count);
    }
}

static double time_chain(px_entry *entry, size_t count, size_t repeat, double *waits) {
    px_worker *worker = &entry->job->members->worker;
    px_group *group = worker->group;
    double seconds = 0;
    if (entry->job->team) {
        px_team_wake(entry->job->team);
    }
    for (size_t i = 0; i < count; i++) {
        const px_request *request = &entry->requests[i];
        px_flatten(worker->results, request->domain, &request->base);
        group->ops->load(group, worker->sum, worker->results);
        const double start = px_now();
        group->ops->dbl(group, worker->sum, worker->sum, repeat * px_entry_chain_length(entry));
        seconds += px_now() - start;
        *waits += seconds;
        group->ops->store(group, worker->results, worker->sum);
        px_unflatten(&entry->answers[i], request->domain, worker->results);
    }
    return seconds;
}

/* From the requests to their answers, as a caller of the library would get them. */
static void solve(px_entry *entry, size_t count, size_t repeat) {
    if (entry->form) {
        entry->failed =
            !entry->form->solve(entry->form_state, entry->answers, entry->requests, count);
        return;
    }
    px_task_list *list = &entry->tasks;
    const px_workload *workload = entry->label.workload;
    px_error error;
    entry->failed =
        !px_tasks_split(list, workload, entry->requests, count) ||
        !px_job_run(entry->job, &(px_batch){list->tasks, list->results, list->order, list->count},
                    repeat, &error);
    if (!entry->failed) {
        px_tasks_join(list, workload, entry->requests, entry->answers);
    }
}

void px_entry_warm(px_entry *entry, size_t count, size_t repeat) {
    double waits = 0;
    if (entry->peer_job) {
        px_peer_job_run(entry->peer_job, false, &waits);
    } else if (entry->is_chain) {
        time_chain(entry, count, PX_MIN(repeat, WARM_REPEAT), &waits);
    } else {
        solve(entry, count, PX_MIN(repeat, WARM_REPEAT));
    }
}

double px_entry_time(px_entry *entry, size_t count, size_t repeat, double *waits) {
    px_job *job = entry->job;
    if (entry->peer_job) {
        const double seconds = px_peer_job_run(entry->peer_job, true, waits);
        *waits = entry->tasks.crt ? (double)count * seconds : *waits;
        return seconds;
    }
    if (entry->is_chain) {
        const double seconds = time_chain(entry, count, repeat, waits);
        px_pool_rest(job->runner->pool);
        return seconds;
    }
    const px_world *world = entry->solver->world;
    const int ranks = PX_MIN(entry->label.method.ranks, entry->label.processors);
    if (job) {
        entry->replanned = px_job_replan(job);
        px_job_wake(job, job->recipe.count, repeat);
    } else {
        px_orders_wake(world, ranks);
    }
    const double start = px_now();
    solve(entry, count, repeat);
    const double seconds = px_now() - start;
    if (job) {
        px_job_rest(job);
    } else {
        px_orders_rest(world, ranks);
        px_pool_rest(&entry->solver->pool);
    }
    for (size_t i = 0; i < count; i++) {
        *waits += job && job->members->worker.finished ? entry->finished[i] - start : seconds;
    }
    return seconds;
}

size_t px_entry_fetch(px_entry *entry, px_value *results, size_t count) {
    if (entry->peer_job && entry->tasks.crt && !entry->failed) {
        const size_t failed = px_peer_job_fetch(entry->peer_job, entry->tasks.results);
        px_tasks_join(&entry->tasks, &px_modexp, NULL, results);
        return failed == SIZE_MAX ? failed : failed / px_crt_parts(entry->tasks.crt);
    }
    if (entry->peer_job) {
        return entry->failed ? 0 : px_peer_job_fetch(entry->peer_job, results);
    }
    for (size_t i = 0; i < count; i++) {
        px_value_set(&results[i], &entry->answers[i]);
    }
    return entry->failed ? 0 : SIZE_MAX;
}
