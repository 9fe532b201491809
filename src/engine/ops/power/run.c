/* Each kind of run of a job, as rank 0 leads it and as the other ranks follow. */
#include "ops/power/job.h"

static bool set_own_modulus(px_job *job, const mpz_t modulus, px_error *error) {
    bool ok = true;
    for (int i = 0; ok && i < job->member_count; i++) {
        ok = px_member_set_modulus(&job->members[i], modulus, error);
    }
    return ok;
}

/* After a failure no modulus is current, so the next run sets one on every rank again. */
static bool set_modulus(px_job *job, const mpz_t modulus, px_error *error) {
    const int ranks = job->executor.object.ranks;
    if (ranks > 1) {
        px_packet packet = {0};
        px_put_number(&packet, modulus);
        px_executor_order(&job->executor, (px_order){.action = PX_JOB_SET_MODULUS});
        for (int rank = 1; rank < ranks; rank++) {
            px_packet_send(&packet, px_job_comm(job), rank);
        }
        px_packet_free(&packet);
    }
    const bool ok =
        px_verdicts_collect(px_job_comm(job), ranks, set_own_modulus(job, modulus, error), error);
    if (!ok) {
        mpz_set_ui(job->members->domain.modulus, 0);
    }
    return ok;
}

static void serve_set_modulus(px_job *job) {
    px_error error = {0};
    px_packet packet;
    mpz_t modulus;
    mpz_init(modulus);
    px_packet_recv(&packet, px_job_comm(job), 0);
    px_get_number(&packet, modulus);
    px_verdict_send(
        px_job_comm(job),
        (!packet.failed || px_no_memory(&error)) && set_own_modulus(job, modulus, &error), &error);
    mpz_clear(modulus);
    px_packet_free(&packet);
}

static void set_tasks(px_job *job, const px_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        px_worker_set(&job->members->worker, i, &batch->tasks[batch->order[i]]);
    }
}

static bool get_results(px_job *job, const px_batch *batch, px_error *error) {
    const px_worker *worker = &job->members->worker;
    for (size_t i = 0; i < batch->count; i++) {
        const size_t task = batch->order[i];
        px_unflatten(&batch->results[task], batch->tasks[task].domain, px_worker_result(worker, i));
    }
    return !worker->failed || px_no_memory(error);
}

static bool run_once(px_job *job, const px_batch *batch, px_error *error) {
    if (!job->ordered) {
        px_executor_order(
            &job->executor,
            (px_order){.action = PX_JOB_RUN, .count = batch->count, .repeat = batch->repeat});
    }
    set_tasks(job, batch);
    px_job_execute(job, batch->count, batch->repeat);
    return get_results(job, batch, error);
}

bool px_job_run(px_executor *executor, void *call, px_error *error) {
    px_job *job = (px_job *)executor;
    const px_batch *batch = call;
    if (!job->recipe->changes_modulus) {
        return run_once(job, batch, error);
    }
    /* All the ranks of a split request change to its modulus together. */
    px_member *member = job->members;
    double *finished = member->worker.finished;
    bool ok = true;
    for (size_t first = 0, end = 0;
         ok && first < batch->count && !px_cancel_poll(member->worker.cancel); first = end) {
        const mpz_srcptr modulus = batch->tasks[batch->order[first]].domain->modulus;
        while (end < batch->count &&
               mpz_cmp(batch->tasks[batch->order[end]].domain->modulus, modulus) == 0) {
            end++;
        }
        member->worker.finished = finished ? finished + first : NULL;
        ok = (mpz_cmp(modulus, member->domain.modulus) == 0 || set_modulus(job, modulus, error)) &&
             run_once(job,
                      &(px_batch){batch->tasks, batch->results, batch->order + first, end - first,
                                  batch->repeat},
                      error);
    }
    member->worker.finished = finished;
    return ok;
}

static void run_queue(px_solver *solver, const size_t *ids, const size_t *counts, size_t count) {
    px_worker *workers[PX_MAX_QUEUED_JOBS];
    for (size_t i = 0; i < count; i++) {
        workers[i] = &((px_job *)px_object_find(&solver->registry, ids[i]))->members->worker;
        workers[i]->failed = false;
    }
    solver->world->cancel.long_run = true;
    px_run_queue(workers, counts, count);
}

bool px_jobs_run(px_job *const *jobs, const px_batch *batches, size_t count, px_error *error) {
    size_t ids[PX_MAX_QUEUED_JOBS] = {0};
    size_t counts[PX_MAX_QUEUED_JOBS];
    for (size_t i = 0; i < count; i++) {
        ids[i] = jobs[i]->executor.object.id;
        counts[i] = batches[i].count;
        set_tasks(jobs[i], &batches[i]);
    }
    px_executor_order(&jobs[0]->executor, (px_order){.action = PX_JOB_RUN_QUEUE, .count = count});
    for (int rank = 1; rank < jobs[0]->recipe->plan.ranks; rank++) {
        px_send(px_job_comm(jobs[0]), rank, ids, sizeof ids);
    }
    run_queue(jobs[0]->executor.solver, ids, counts, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = get_results(jobs[i], &batches[i], error);
    }
    return ok;
}

/* Wakes this rank's threads. Rank 0 returns once every rank has done so. */
static void get_ready(const px_job *job) {
    const px_comm *comm = px_job_comm(job);
    char ready = 1;
    if (job->executor.team) {
        px_team_wake(job->executor.team);
    }
    if (comm->rank != 0) {
        px_send(comm, 0, &ready, sizeof ready);
    }
    for (int rank = 1; comm->rank == 0 && rank < job->executor.object.ranks; rank++) {
        px_recv(comm, rank, &ready, sizeof ready);
    }
}

/* A job that changes its modulus takes several orders for one run, so it only gets an empty run. */
void px_job_wake(px_job *job, size_t count, size_t repeat) {
    job->ordered = !job->recipe->changes_modulus;
    px_executor_order(&job->executor, (px_order){.action = PX_JOB_WAKE,
                                                 .timed = job->ordered,
                                                 .count = job->ordered ? count : 0,
                                                 .repeat = repeat});
    get_ready(job);
}

void px_job_rest(px_job *job) {
    if (!job->ordered) {
        px_executor_order(&job->executor, (px_order){.action = PX_JOB_REST, .timed = true});
    }
    job->ordered = false;
    px_pool_rest(&job->executor.solver->pool);
}

void px_job_serve(px_executor *executor, const px_order *order) {
    px_job *job = (px_job *)executor;
    size_t ids[PX_MAX_QUEUED_JOBS];
    if (order->action == PX_JOB_SET_MODULUS) {
        serve_set_modulus(job);
    } else if (order->action == PX_JOB_RUN_QUEUE) {
        px_recv(px_job_comm(job), 0, ids, sizeof ids);
        run_queue(executor->solver, ids, NULL, order->count);
    } else if (order->action == PX_JOB_TRACE) {
        px_serve_trace(job, order->count);
    } else {
        if (order->action == PX_JOB_WAKE) {
            get_ready(job);
        }
        if (order->count > 0) {
            px_job_execute(job, order->count, order->repeat);
        }
    }
}
