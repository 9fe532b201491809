#include "bench/entry.h"

#include "base/clock.h"

enum { WARM_REPEAT = 16 };

bool px_entry_start(px_entry *entry, px_solver *solver, const px_recipe *recipe,
                    const px_domain *domain, px_error *error) {
    const size_t batch = entry->label.batch;
    entry->job = px_job_create(&solver->runner, recipe, domain, error);
    if (!entry->job) {
        return false;
    }
    entry->requests = px_alloc(batch, sizeof *entry->requests);
    entry->answers = px_alloc(batch, sizeof *entry->answers);
    entry->finished = px_alloc(recipe->count, sizeof *entry->finished);
    for (size_t i = 0; entry->answers && i < batch; i++) {
        px_value_init(&entry->answers[i]);
    }
    if (batch > 1 && px_workload_at(recipe->workload)->plain) {
        entry->job->members->worker.finished = entry->finished;
    }
    return (entry->requests && entry->answers && entry->finished) || px_no_memory(error);
}

void px_entry_close(px_entry *entry) {
    for (size_t i = 0; entry->answers && i < entry->label.batch; i++) {
        px_value_clear(&entry->answers[i]);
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
    if (entry->peer_job) {
        px_peer_job_load(entry->peer_job, requests, step, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        entry->requests[i] = requests[i * step];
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
    px_task_list *list = &entry->tasks;
    const px_workload workload = entry->label.workload;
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
        return px_peer_job_run(entry->peer_job, true, waits);
    }
    if (entry->is_chain) {
        const double seconds = time_chain(entry, count, repeat, waits);
        px_pool_rest(job->runner->pool);
        return seconds;
    }
    entry->replanned = px_job_replan(job);
    px_job_wake(job, job->recipe.count, repeat);
    const double start = px_now();
    solve(entry, count, repeat);
    const double seconds = px_now() - start;
    px_job_rest(job);
    for (size_t i = 0; i < count; i++) {
        *waits += job->members->worker.finished ? entry->finished[i] - start : seconds;
    }
    return seconds;
}

size_t px_entry_fetch(const px_entry *entry, px_value *results, size_t count) {
    if (entry->peer_job) {
        return px_peer_job_fetch(entry->peer_job, results);
    }
    for (size_t i = 0; i < count; i++) {
        px_value_set(&results[i], &entry->answers[i]);
    }
    return entry->failed ? 0 : SIZE_MAX;
}
