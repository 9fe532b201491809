/* A job's life on one rank: building it, computing on it and planning it again. */
#include "ops/power/job.h"

#include "base/clock.h"
#include "base/rng.h"

static bool choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                   const px_work *work, px_error *error) {
    px_method complete = *method;
    px_profile profile;
    return px_power_measure(&profile, solver, &complete, work, error) &&
           px_choose(finalists, &profile, &complete, work, error);
}

static bool build(px_executor *executor, const px_value *base, px_error *error) {
    (void)base;
    px_job *job = (px_job *)executor;
    job->recipe = executor->candidate.recipe;
    job->schedule = px_schedule_find(job->recipe->method.schedule);
    job->workers = px_own(job, px_alloc((size_t)executor->candidate.members, sizeof(px_worker)));
    bool ok = job->workers || px_no_memory(error);
    for (; ok && job->worker_count < executor->candidate.members; job->worker_count++) {
        px_worker *worker = &job->workers[job->worker_count];
        ok = px_worker_open(worker, job->recipe, &executor->domain,
                            executor->mesh ? NULL : executor->team,
                            &executor->solver->world->cancel, error);
        worker->timed = executor->timed != NULL;
        worker->comm = px_executor_comm(executor, job->worker_count);
    }
    return ok;
}

static void clear(px_executor *executor) {
    px_job *job = (px_job *)executor;
    for (int i = 0; i < job->worker_count; i++) {
        px_worker_clear(&job->workers[i]);
    }
}

typedef struct {
    px_job *job;
    size_t count, repeat;
} run;

static void run_worker(void *argument, int index) {
    const run task = *(const run *)argument;
    px_worker *worker = &task.job->workers[index];
    const size_t passes = PX_MAX(task.repeat, 1);
    const double start = worker->timed ? px_now() : 0;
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
    if (worker->timed && !worker->multiplier.met_zero) { /* zeros say nothing of a pace */
        px_executor_note(&task.job->executor, index, px_now() - start - worker->waited,
                         (double)(passes * task.count) *
                             worker->plan->assignments[worker->comm.rank].seconds);
    }
}

void px_job_execute(px_job *job, size_t count, size_t repeat) {
    run task = {job, count, repeat};
    job->executor.solver->world->cancel.long_run = px_recipe_runs_long(job->recipe);
    px_team_run(job->executor.mesh ? job->executor.team : NULL, run_worker, &task);
}

/* A number that changes with any cut, window or assignment. */
static uint64_t fingerprint(const px_plan *plan) {
    uint64_t sum = 0;
    for (int i = 0; i < plan->part_count; i++) {
        const px_part *part = &plan->parts[i];
        sum = px_rng_make(sum, part->end << 24 ^ (uint64_t)part->rank << 4 ^ (uint64_t)part->window)
                  .state;
    }
    return sum;
}

static bool replan(px_executor *executor) {
    const px_job *job = (px_job *)executor;
    px_plan *plan = &job->recipe->plan;
    px_query query = job->recipe->query;
    query.paces = executor->paces;
    query.ranks = plan->ranks;
    query.keep_empty_parts = true;
    const uint64_t former = fingerprint(plan);
    job->schedule->plan(plan, &query);
    return fingerprint(plan) != former;
}

double px_recipe_phi(const px_recipe *recipe) {
    const px_costs *costs = &recipe->query.costs;
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    return (schedule->needs_digits ? costs->add : costs->add_prepared) / costs->dbl;
}

static void describe(const px_executor *executor, const char *what, char *text, size_t size) {
    const px_recipe *recipe = executor->candidate.recipe;
    const px_plan *plan = &recipe->plan;
    const px_method *method = &executor->candidate.label;
    char cuts[160] = "";
    char paces[160] = "";
    for (size_t i = 0, used = 0; (int)i < plan->part_count && used < sizeof cuts; i++) {
        used += (size_t)snprintf(cuts + used, sizeof cuts - used, " %zu", plan->parts[i].end);
    }
    for (size_t i = 0, used = 0; executor->paces && (int)i < plan->ranks && used < sizeof paces;
         i++) {
        used += (size_t)snprintf(paces + used, sizeof paces - used, "%s %.2f", i ? "" : "; paces",
                                 executor->paces[i].usual);
    }
    snprintf(text, size,
             "%s for %zu x %s on %zu bits: schedule %s, recoding %s, window %d, kernel %s, "
             "coords %s; %d %s x %d; phi %.2f, message %.2f us; cuts%s; predicted %.1f us%s",
             what, recipe->count, recipe->workload->name, px_domain_bits(&executor->domain),
             method->schedule, method->recoding, method->window, method->kernel, method->coords,
             plan->ranks, executor->mesh ? "threads" : "ranks", executor->candidate.team,
             px_recipe_phi(recipe), 1e6 * px_element_arrival(&recipe->query), cuts,
             1e6 * plan->seconds, paces);
}

static void write_plan(const px_candidate *candidate, size_t batch, px_json *json) {
    const px_recipe *recipe = candidate->recipe;
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    const px_query *query = &recipe->query;
    const px_plan *plan = &recipe->plan;
    px_json_number(json, "phi", px_recipe_phi(recipe));
    px_json_number(json, "doubling_seconds", query->costs.dbl);
    px_json_number(json, "message_seconds", px_element_arrival(query));
    px_json_number(json, "digit_density", px_density(query, plan->parts[0].window));
    px_json_array(json, "cuts");
    for (int i = 0; i < plan->part_count; i++) {
        px_json_integer(json, NULL, plan->parts[i].end);
    }
    px_json_end(json);
    px_json_integer(json, "paper_ranks", schedule->paper_ranks ? schedule->paper_ranks(query) : 1);
    px_json_integer(json, "best_ranks", px_best_ranks(schedule, query));
    px_json_number(json, "predicted_seconds", plan->seconds / (double)batch);
}

const px_executor_type px_power_executor = {
    .object = PX_EXECUTOR,
    .size = sizeof(px_job),
    .choose = choose,
    .run = px_job_run,
    .build = build,
    .serve = px_job_serve,
    .clear = clear,
    .describe = describe,
    .write_plan = write_plan,
    .relocate = px_recipe_relocate,
    .replan = replan,
};
