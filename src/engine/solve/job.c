#include "solve/job.h"

bool px_lane_init(px_lane *lane, px_group *group, const px_recipe *recipe,
                  const px_domain *domain) {
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    const px_recoding *recoding = px_recoding_find(recipe->method.recoding);
    *lane = (px_lane){.group = group, .plan = &recipe->plan, .flat_limbs = px_flat_limbs(domain)};
    lane->scalar_limbs = recoding ? px_limbs_for(recipe->bits) : lane->flat_limbs;
    lane->requests = px_alloc(recipe->count, px_request_bytes(lane));
    lane->results = px_alloc_limbs(recipe->count * lane->flat_limbs);
    lane->base = px_alloc_limbs(group->limbs);
    lane->sum = px_alloc_limbs(group->limbs);
    lane->incoming = px_alloc_limbs(group->limbs);
    int widest = 0;
    for (int i = 0; i < recipe->plan.part_count; i++) {
        widest = PX_MAX(widest, recipe->plan.parts[i].window);
    }
    if (recoding && !px_multiplier_init(&lane->multiplier, group, recoding, recipe->bits, widest)) {
        return false;
    }
    lane->extra = px_alloc(schedule->extra_elements ? schedule->extra_elements(lane) : 0,
                           px_element_bytes(lane));
    return lane->requests && lane->results && lane->base && lane->sum && lane->incoming &&
           lane->extra;
}

void px_lane_clear(px_lane *lane) {
    px_multiplier_clear(&lane->multiplier);
    px_free(lane->requests);
    px_free(lane->results);
    px_free(lane->finished);
    px_free(lane->base);
    px_free(lane->sum);
    px_free(lane->incoming);
    px_free(lane->extra);
}

void px_lane_set(px_lane *lane, size_t index, const px_request *request) {
    mp_limb_t *flat = px_lane_request(lane, index);
    px_flatten(flat, request->domain, &request->base);
    px_limbs_from_mpz(flat + lane->flat_limbs, lane->scalar_limbs, request->k);
}

static bool make_lanes(px_job *job, px_solver *solver, px_error *error) {
    const px_recipe *recipe = &job->recipe;
    const int threads = recipe->on_threads ? recipe->plan.ranks : recipe->team;
    const int count = recipe->on_threads ? threads : 1;
    job->team = threads > 1 ? px_solver_team(solver, threads, error) : NULL;
    if (threads > 1 && !job->team) {
        return false;
    }
    job->lanes = px_alloc((size_t)count, sizeof(px_lane));
    job->mesh = recipe->on_threads ? px_mesh_create(count, px_team_crowded(job->team)) : NULL;
    if (!job->lanes || (recipe->on_threads && !job->mesh)) {
        return px_no_memory(error);
    }
    const px_group_config config = px_recipe_group(recipe, recipe->team > 1 ? job->team : NULL);
    for (int i = 0; i < count; i++) {
        px_lane *lane = &job->lanes[i];
        px_group *group = px_group_create(&job->domain, &config, error);
        if (!group) {
            return false;
        }
        job->lane_count++;
        if (!px_lane_init(lane, group, recipe, &job->domain)) {
            return px_no_memory(error);
        }
        lane->clocked = true;
        if (recipe->on_threads) {
            lane->comm = px_mesh_comm(job->mesh, i);
        } else if (recipe->plan.ranks > 1) {
            lane->comm = px_comm_first(&solver->world->fastest, recipe->plan.ranks);
        } else {
            lane->comm = (px_comm){.size = 1};
        }
    }
    return true;
}

px_job *px_job_create(px_solver *solver, px_recipe *recipe, const px_domain *domain,
                      px_error *error) {
    px_job *job = px_alloc(1, sizeof *job);
    if (!job) {
        px_recipe_free(recipe);
        (void)px_no_memory(error);
        return NULL;
    }
    job->recipe = *recipe;
    recipe->plan.parts = NULL;
    job->schedule = px_schedule_find(recipe->method.schedule);
    px_domain_init(&job->domain);
    px_domain_set(&job->domain, domain);
    job->next = solver->jobs;
    solver->jobs = job;
    if (!make_lanes(job, solver, error)) {
        px_job_destroy(solver, job);
        return NULL;
    }
    return job;
}

void px_job_destroy(px_solver *solver, px_job *job) {
    px_job **link = &solver->jobs;
    while (*link != job) {
        link = &(*link)->next;
    }
    *link = job->next;
    for (int i = 0; i < job->lane_count; i++) {
        px_lane_clear(&job->lanes[i]);
        px_group_destroy(job->lanes[i].group);
    }
    px_free(job->lanes);
    px_mesh_destroy(job->mesh);
    px_recipe_free(&job->recipe);
    px_domain_clear(&job->domain);
    px_free(job);
}

/* A chain of products enters and leaves the kernel's form once. */
static void run_products(px_lane *lane, size_t count, size_t repeat) {
    px_field *field = px_residues_field(lane->group);
    for (size_t i = 0; i < count; i++) {
        field->ops->encode(field, lane->sum, px_lane_request(lane, i));
        field->ops->encode(field, lane->base, px_lane_request(lane, i) + lane->flat_limbs);
        field->ops->mul(field, lane->sum, lane->sum, lane->base, repeat);
        px_lane_finish(lane, i, lane->sum);
    }
}

typedef struct {
    px_job *job;
    size_t count, repeat;
} run;

static void run_lane(void *argument, int member) {
    const run task = *(const run *)argument;
    px_lane *lane = &task.job->lanes[member];
    task.job->schedule->run(lane, task.count);
    for (size_t pass = 1; pass < task.repeat; pass++) {
        for (size_t i = 0; lane->comm.rank == 0 && i < task.count; i++) {
            memcpy(px_lane_request(lane, i), px_lane_result(lane, i),
                   lane->flat_limbs * sizeof(mp_limb_t));
        }
        task.job->schedule->run(lane, task.count);
    }
}

void px_job_run(px_job *job, size_t count, size_t repeat) {
    run task = {job, count, repeat};
    if (job->recipe.workload == PX_MODMUL) {
        run_products(job->lanes, count, repeat);
    } else if (job->recipe.on_threads) {
        px_team_run(job->team, run_lane, &task);
    } else {
        run_lane(&task, 0);
    }
}
