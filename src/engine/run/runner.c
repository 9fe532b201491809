/* Each operation on a job, as rank 0 leads it and as the other ranks follow. */
#include "ranks/packing.h"
#include "run/job.h"

static const px_comm *comm_of(const px_runner *runner) {
    return &runner->world->fastest;
}

static px_job *find_job(const px_runner *runner, size_t id) {
    px_job *job = runner->jobs;
    while (job && job->id != id) {
        job = job->next;
    }
    return job;
}

/* Sends an order that the packet follows, and frees the packet. */
static void order_with_packet(const px_job *job, px_job_action action, px_packet *packet) {
    px_job_order(job, action, (px_order){0});
    for (int rank = 1; rank < px_recipe_mpi_ranks(&job->recipe); rank++) {
        px_packet_send(packet, comm_of(job->runner), rank);
    }
    px_packet_free(packet);
}

/* The query's paces belong to the meter, which measures them again. */
static bool keep_paces(px_job *job, px_error *error) {
    px_query *query = &job->recipe.query;
    if (job->members->worker.timed) {
        job->paces = px_alloc((size_t)job->recipe.plan.ranks, sizeof *job->paces);
    }
    for (int rank = 0; job->paces && rank < job->recipe.plan.ranks; rank++) {
        job->paces[rank].usual = px_pace_of(query, rank);
    }
    query->paces = NULL;
    return job->paces || !job->members->worker.timed || px_no_memory(error);
}

px_job *px_job_create(px_runner *runner, const px_recipe *recipe, const px_domain *domain,
                      px_error *error) {
    const px_plan *plan = &recipe->plan;
    const int ranks = px_recipe_mpi_ranks(recipe);
    const px_job draft = {runner, ++runner->last_id, .recipe = *recipe};
    if (ranks > 1) {
        px_packet packet = {0};
        px_put(&packet, recipe, sizeof *recipe);
        px_put(&packet, plan->parts, (size_t)plan->part_count * sizeof *plan->parts);
        px_put(&packet, plan->assignments, (size_t)plan->ranks * sizeof *plan->assignments);
        px_put_domain(&packet, domain);
        order_with_packet(&draft, PX_JOB_CREATE, &packet);
    }
    px_job *job = px_job_build(runner, draft.id, recipe, domain, error);
    if (px_verdicts_collect(comm_of(runner), ranks, job && keep_paces(job, error), error)) {
        return job;
    }
    px_job_order(&draft, PX_JOB_DESTROY, (px_order){0});
    if (job) {
        px_job_free(job);
    }
    return NULL;
}

static void serve_create(px_runner *runner, size_t id) {
    px_error error = {0};
    px_packet packet;
    px_recipe recipe;
    px_domain domain;
    px_domain_init(&domain);
    px_packet_recv(&packet, comm_of(runner), 0);
    px_get(&packet, &recipe, sizeof recipe);
    px_plan *plan = &recipe.plan;
    px_plan room;
    bool ok = (px_plan_init(&room, plan->ranks) && !packet.failed) || px_no_memory(&error);
    if (ok) {
        plan->parts = room.parts;
        plan->assignments = room.assignments;
        px_get(&packet, plan->parts, (size_t)plan->part_count * sizeof *plan->parts);
        px_get(&packet, plan->assignments, (size_t)plan->ranks * sizeof *plan->assignments);
        px_get_domain(&packet, &domain);
        ok = px_job_build(runner, id, &recipe, &domain, &error) != NULL;
    }
    px_verdict_send(comm_of(runner), ok, &error);
    px_plan_free(&room);
    px_domain_clear(&domain);
    px_packet_free(&packet);
}

void px_job_destroy(px_job *job) {
    if (job) {
        px_job_order(job, PX_JOB_DESTROY, (px_order){0});
        px_job_free(job);
    }
}

static bool set_own_modulus(px_job *job, const mpz_t modulus, px_error *error) {
    bool ok = true;
    for (int i = 0; ok && i < job->member_count; i++) {
        ok = px_member_set_modulus(&job->members[i], modulus, error);
    }
    return ok;
}

/* After a failure no modulus is current, so the next run sets one on every rank again. */
static bool set_modulus(px_job *job, const mpz_t modulus, px_error *error) {
    const int ranks = px_recipe_mpi_ranks(&job->recipe);
    if (ranks > 1) {
        px_packet packet = {0};
        px_put_number(&packet, modulus);
        order_with_packet(job, PX_JOB_SET_MODULUS, &packet);
    }
    const bool ok = px_verdicts_collect(comm_of(job->runner), ranks,
                                        set_own_modulus(job, modulus, error), error);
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
    px_packet_recv(&packet, comm_of(job->runner), 0);
    px_get_number(&packet, modulus);
    px_verdict_send(
        comm_of(job->runner),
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

static bool run_once(px_job *job, const px_batch *batch, size_t repeat, px_error *error) {
    if (!job->ordered) {
        px_job_order(job, PX_JOB_RUN, (px_order){.count = batch->count, .repeat = repeat});
    }
    set_tasks(job, batch);
    px_job_execute(job, batch->count, repeat);
    return get_results(job, batch, error);
}

bool px_job_run(px_job *job, const px_batch *batch, size_t repeat, px_error *error) {
    if (!job->recipe.changes_modulus) {
        return run_once(job, batch, repeat, error);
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
                      &(px_batch){batch->tasks, batch->results, batch->order + first, end - first},
                      repeat, error);
    }
    member->worker.finished = finished;
    return ok;
}

static void run_queue(px_runner *runner, const size_t *ids, const size_t *counts, size_t count) {
    px_worker *workers[PX_MAX_QUEUED_JOBS];
    for (size_t i = 0; i < count; i++) {
        workers[i] = &find_job(runner, ids[i])->members->worker;
        workers[i]->failed = false;
    }
    runner->world->cancel.long_run = true;
    px_run_queue(workers, counts, count);
}

bool px_jobs_run(px_job *const *jobs, const px_batch *batches, size_t count, px_error *error) {
    px_runner *runner = jobs[0]->runner;
    size_t ids[PX_MAX_QUEUED_JOBS] = {0};
    size_t counts[PX_MAX_QUEUED_JOBS];
    for (size_t i = 0; i < count; i++) {
        ids[i] = jobs[i]->id;
        counts[i] = batches[i].count;
        set_tasks(jobs[i], &batches[i]);
    }
    px_job_order(jobs[0], PX_JOB_RUN_QUEUE, (px_order){.count = count});
    for (int rank = 1; rank < jobs[0]->recipe.plan.ranks; rank++) {
        px_send(comm_of(runner), rank, ids, sizeof ids);
    }
    run_queue(runner, ids, counts, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = get_results(jobs[i], &batches[i], error);
    }
    return ok;
}

/* Wakes this rank's threads. Rank 0 returns once every rank has done so. */
static void get_ready(const px_job *job) {
    const px_comm *comm = comm_of(job->runner);
    char ready = 1;
    if (job->team) {
        px_team_wake(job->team);
    }
    if (comm->rank != 0) {
        px_send(comm, 0, &ready, sizeof ready);
    }
    for (int rank = 1; comm->rank == 0 && rank < px_recipe_mpi_ranks(&job->recipe); rank++) {
        px_recv(comm, rank, &ready, sizeof ready);
    }
}

/* A job that changes its modulus takes several orders for one run, so it only gets an empty run. */
void px_job_wake(px_job *job, size_t count, size_t repeat) {
    job->ordered = !job->recipe.changes_modulus;
    px_job_order(
        job, PX_JOB_WAKE,
        (px_order){.timed = job->ordered, .count = job->ordered ? count : 0, .repeat = repeat});
    get_ready(job);
}

void px_job_rest(px_job *job) {
    if (!job->ordered) {
        px_job_order(job, PX_JOB_REST, (px_order){.timed = true});
    }
    job->ordered = false;
    px_pool_rest(job->runner->pool);
}

static void serve_order(void *context, const px_order *order) {
    px_runner *runner = context;
    px_job *job = find_job(runner, order->job);
    size_t ids[PX_MAX_QUEUED_JOBS];
    if (!job) { /* an order to make it, or to destroy one that this rank failed to make */
        if (order->action == PX_JOB_CREATE) {
            serve_create(runner, order->job);
        }
        return;
    }
    switch ((px_job_action)order->action) {
    case PX_JOB_SET_MODULUS:
        serve_set_modulus(job);
        break;
    case PX_JOB_WAKE:
        get_ready(job);
        if (order->count > 0) {
            px_job_execute(job, order->count, order->repeat);
        }
        break;
    case PX_JOB_RUN:
        px_job_execute(job, order->count, order->repeat);
        break;
    case PX_JOB_RUN_QUEUE:
        px_recv(comm_of(runner), 0, ids, sizeof ids);
        run_queue(runner, ids, NULL, order->count);
        break;
    case PX_JOB_REPORT:
        px_serve_report(job);
        break;
    case PX_JOB_REPLAN:
        px_serve_replan(job);
        break;
    case PX_JOB_TRACE:
        px_serve_trace(job, order->count);
        break;
    case PX_JOB_DESTROY:
        px_job_free(job);
        break;
    default:
        break;
    }
    if (order->timed || order->action == PX_JOB_DESTROY) {
        px_pool_rest(runner->pool);
    }
}

void px_runner_init(px_runner *runner, px_world *world, px_team_pool *pool) {
    *runner = (px_runner){.world = world, .pool = pool};
    px_orders_handle(world, PX_ORDER_JOB, serve_order, runner);
}

void px_runner_clear(px_runner *runner) {
    while (runner->jobs) {
        px_job_free(runner->jobs);
    }
}
