#include "run/job.h"

#include "base/clock.h"

void px_job_order(const px_job *job, px_job_action action, px_order order) {
    order.kind = PX_ORDER_JOB;
    order.action = action;
    order.job = job->id;
    for (int rank = 1; rank < px_recipe_mpi_ranks(&job->recipe); rank++) {
        px_order_send(job->runner->world, rank, order);
    }
}

static bool make_members(px_job *job, const px_domain *domain, px_error *error) {
    const px_recipe *recipe = &job->recipe;
    px_world *world = job->runner->world;
    const int threads = recipe->on_threads ? recipe->plan.ranks : recipe->team;
    const int count = recipe->on_threads ? threads : 1;
    job->team = threads > 1 ? px_pool_team(job->runner->pool, threads, error) : NULL;
    if (threads > 1 && !job->team) {
        return false;
    }
    job->members = px_alloc((size_t)count, sizeof(px_member));
    job->mesh = recipe->on_threads
                    ? px_mesh_create(count, px_team_crowded(job->team), &world->cancel)
                    : NULL;
    if (!job->members || (recipe->on_threads && !job->mesh)) {
        return px_no_memory(error);
    }
    for (int i = 0; i < count; i++) {
        px_member *member = &job->members[job->member_count++];
        if (!px_member_init(member, recipe, domain, recipe->team > 1 ? job->team : NULL,
                            &world->cancel, error)) {
            return false;
        }
        member->worker.timed = job->schedule->follows_paces && recipe->plan.ranks > 1;
        if (recipe->on_threads) {
            member->worker.comm = px_mesh_comm(job->mesh, i);
        } else if (recipe->plan.ranks > 1) {
            member->worker.comm = px_comm_first(&world->fastest, recipe->plan.ranks);
        } else {
            member->worker.comm = (px_comm){.size = 1};
        }
    }
    return true;
}

px_job *px_job_build(px_runner *runner, size_t id, const px_recipe *recipe, const px_domain *domain,
                     px_error *error) {
    px_job *job = px_alloc(1, sizeof *job);
    if (!job) {
        (void)px_no_memory(error);
        return NULL;
    }
    *job = (px_job){runner, id, .schedule = px_schedule_find(recipe->method.schedule),
                    .next = runner->jobs};
    runner->jobs = job;
    if (!(px_recipe_copy(&job->recipe, recipe) || px_no_memory(error)) ||
        !make_members(job, domain, error)) {
        px_job_free(job);
        return NULL;
    }
    return job;
}

void px_job_free(px_job *job) {
    px_job **link = &job->runner->jobs;
    while (*link != job) {
        link = &(*link)->next;
    }
    *link = job->next;
    for (int i = 0; i < job->member_count; i++) {
        px_member_clear(&job->members[i]);
    }
    px_free(job->members);
    px_free(job->paces);
    px_mesh_destroy(job->mesh);
    px_recipe_free(&job->recipe);
    px_free(job);
}

typedef struct {
    px_job *job;
    size_t count, repeat;
} run;

static void run_member(void *argument, int index) {
    const run task = *(const run *)argument;
    px_member *member = &task.job->members[index];
    px_worker *worker = &member->worker;
    const size_t passes = worker->multiplier.recoding ? task.repeat : 1;
    const double start = worker->timed ? px_now() : 0;
    member->repeat = task.repeat;
    worker->waited = 0;
    worker->failed = false;
    worker->multiplier.met_zero = false;
    for (size_t pass = 0; pass < passes; pass++) {
        for (size_t i = 0; pass > 0 && worker->comm.rank == 0 && i < task.count; i++) {
            memcpy(px_worker_request(worker, i), px_worker_result(worker, i),
                   worker->flat_limbs * sizeof(mp_limb_t));
        }
        task.job->schedule->run(worker, task.count);
    }
    if (worker->timed && !px_is_cancelled(worker->cancel)) {
        const double seconds = px_now() - start;
        if (!worker->multiplier.met_zero) { /* a part of zeros says nothing of this rank's pace */
            member->busy[member->timed_runs++ % PX_TIMED_RUNS] =
                (seconds - worker->waited) / (double)(passes * task.count);
        }
        if (index == 0) {
            task.job->unreviewed_seconds += seconds;
        }
    }
}

void px_job_execute(px_job *job, size_t count, size_t repeat) {
    run task = {job, count, repeat};
    job->runner->world->cancel.long_run = px_recipe_runs_long(&job->recipe);
    if (job->recipe.on_threads) {
        px_team_run(job->team, run_member, &task);
    } else {
        run_member(&task, 0);
    }
}
