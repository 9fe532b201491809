/* Each kind of run of a job, as rank 0 leads it and as the other ranks follow. */
#include "ops/power/job.h"
#include "ops/power/schedules/split.h"

enum { MOST_QUEUED_JOBS = 16 };

/* On each rank: moves the workers to the modulus that rank 0 has staged. */
static bool share_modulus(px_job *job, px_error *error) {
    const int ranks = job->executor.object.ranks;
    mp_limb_t *limbs = job->workers->staging;
    const size_t count = job->workers->flat_limbs;
    px_broadcast(px_job_comm(job), ranks, limbs, count * sizeof *limbs);
    mpz_t modulus;
    mpz_roinit_n(modulus, limbs, (mp_size_t)count);
    bool ok = true;
    for (int i = 0; ok && i < job->worker_count; i++) {
        ok = px_worker_set_modulus(&job->workers[i], modulus, error);
    }
    return px_verdict(px_job_comm(job), ranks, ok, error);
}

/* After a failure no modulus is current, so the next run sets one on every rank again. */
static bool set_modulus(px_job *job, const mpz_t modulus, px_error *error) {
    px_limbs_from_mpz(job->workers->staging, job->workers->flat_limbs, modulus);
    px_executor_order(&job->executor, (px_order){.action = PX_JOB_SET_MODULUS});
    const bool ok = share_modulus(job, error);
    if (!ok) {
        mpz_set_ui(job->workers->domain.modulus, 0);
    }
    return ok;
}

bool px_job_set_steps(px_job *job, px_packet *steps, px_error *error) {
    const int ranks = job->executor.object.ranks;
    px_executor_order(&job->executor, (px_order){.action = PX_JOB_SET_STEPS, .timed = true});
    for (int rank = 1; rank < ranks; rank++) {
        px_packet_send(&steps[rank], px_job_comm(job), rank);
    }
    bool ok = true;
    for (int i = 0; ok && i < job->worker_count; i++) {
        ok = px_worker_take_steps(&job->workers[i], &steps[i], error);
    }
    return px_verdict(px_job_comm(job), ranks, ok, error);
}

static void set_tasks(px_job *job, const px_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        px_worker_set(job->workers, i, &batch->tasks[batch->order[i]]);
    }
}

static bool get_results(px_job *job, const px_batch *batch, px_error *error) {
    const px_worker *worker = job->workers;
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
    px_worker *worker = job->workers;
    double *finished = worker->finished;
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < batch->count && !px_cancel_poll(worker->cancel);
         first = end) {
        const mpz_srcptr modulus = batch->tasks[batch->order[first]].domain->modulus;
        while (end < batch->count &&
               mpz_cmp(batch->tasks[batch->order[end]].domain->modulus, modulus) == 0) {
            end++;
        }
        worker->finished = finished ? finished + first : NULL;
        const px_batch alike = px_batch_part(batch, first, end - first);
        ok = (mpz_cmp(modulus, worker->domain.modulus) == 0 || set_modulus(job, modulus, error)) &&
             run_once(job, &alike, error);
    }
    worker->finished = finished;
    return ok;
}

/* Only rank 0 has the counts. */
static void run_queue(px_solver *solver, const size_t *ids, const size_t *counts, size_t count) {
    px_worker *workers[MOST_QUEUED_JOBS];
    for (size_t i = 0; i < count; i++) {
        workers[i] = ((px_job *)px_object_find(&solver->registry, ids[i]))->workers;
        workers[i]->failed = false;
    }
    solver->world->cancel.long_run = true;
    px_run_queue(workers, counts, count);
}

static px_job *job_of(const px_cached *cached) {
    return (px_job *)px_leader_of(cached->selection);
}

static bool lead_queue(px_solver *solver, px_cached *const *taken, const px_batch *batches,
                       size_t count, px_error *error) {
    size_t ids[MOST_QUEUED_JOBS] = {0};
    size_t counts[MOST_QUEUED_JOBS];
    for (size_t i = 0; i < count; i++) {
        ids[i] = job_of(taken[i])->executor.object.id;
        counts[i] = batches[i].count;
        set_tasks(job_of(taken[i]), &batches[i]);
    }
    const px_executor *first = px_leader_of(taken[0]->selection);
    px_executor_order(first, (px_order){.action = PX_JOB_RUN_QUEUE, .count = count});
    px_broadcast(&solver->world->fastest, first->object.ranks, ids, sizeof ids);
    run_queue(solver, ids, counts, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = get_results(job_of(taken[i]), &batches[i], error);
    }
    return ok && px_solver_goes_on(solver, error);
}

bool px_run_in_queue(px_solver *solver, const px_problem *problem, px_batch tasks, int ranks,
                     px_error *error) {
    px_method method = problem->method;
    px_name_copy(method.schedule, px_per_request.name);
    method.ranks = ranks;
    px_cached *taken[MOST_QUEUED_JOBS];
    px_batch batches[MOST_QUEUED_JOBS];
    bool ok = true;
    while (ok && tasks.count > 0) {
        size_t count = 0;
        for (; ok && count < MOST_QUEUED_JOBS && tasks.count > 0; count++) {
            px_work work;
            batches[count] = px_next_batch(&work, &tasks, problem);
            work.shares_queue = true;
            taken[count] = px_cache_take(solver, &px_power_executor, &method, &work, error);
            px_cancel_poll(&solver->world->cancel);
            ok = taken[count] && px_solver_goes_on(solver, error);
        }
        ok = ok && lead_queue(solver, taken, batches, count, error);
        while (count-- > 0) {
            if (ok && solver->workspace->watch) {
                solver->workspace->watch(solver->workspace->context, taken[count]->selection, 0);
            }
            px_cache_give_back(taken[count]);
        }
    }
    return ok;
}

void px_job_get_ready(const px_job *job) {
    px_team_wake(job->executor.team);
    px_verdict(px_job_comm(job), job->executor.object.ranks, true, NULL);
}

/* A job that changes its modulus takes several orders for one run, so it only gets an empty run. */
void px_job_wake(px_job *job, size_t count, size_t repeat) {
    job->ordered = !job->recipe->changes_modulus;
    px_executor_order(&job->executor, (px_order){.action = PX_JOB_WAKE,
                                                 .timed = job->ordered,
                                                 .count = job->ordered ? count : 0,
                                                 .repeat = repeat});
    px_job_get_ready(job);
}

void px_job_rest(px_job *job) {
    if (!job->ordered) {
        px_orders_rest(job->executor.solver->world, job->executor.object.ranks);
    }
    job->ordered = false;
    px_pool_rest(&job->executor.solver->pool);
}

void px_job_serve(px_executor *executor, const px_order *order) {
    px_job *job = (px_job *)executor;
    size_t ids[MOST_QUEUED_JOBS];
    px_error error;
    if (order->action == PX_JOB_SET_MODULUS) {
        share_modulus(job, &error);
    } else if (order->action == PX_JOB_SET_STEPS) {
        px_packet steps;
        px_packet_recv(&steps, px_job_comm(job), 0);
        px_verdict(px_job_comm(job), executor->object.ranks,
                   px_worker_take_steps(job->workers, &steps, &error), &error);
    } else if (order->action == PX_JOB_RUN_QUEUE) {
        px_recv(px_job_comm(job), 0, ids, sizeof ids);
        run_queue(executor->solver, ids, NULL, order->count);
    } else if (order->action == PX_JOB_TRACE) {
        px_serve_trace(job, order->count);
    } else {
        if (order->action == PX_JOB_WAKE) {
            px_job_get_ready(job);
        }
        if (order->count > 0) {
            px_job_execute(job, order->count, order->repeat);
        }
    }
}
