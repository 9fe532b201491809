#include "solve/solver.h"

#include <stdarg.h>

#include "choose/check.h"
#include "ranks/interrupt.h"
#include "ranks/orders.h"
#include "solve/cache.h"
#include "solve/sums.h"

px_solver *px_solver_open(px_world *world, px_error *error) {
    px_solver *solver = px_alloc(1, sizeof *solver);
    px_method_cache *cache = px_cache_create();
    px_sum_state *sums = solver ? px_sum_state_create(world, &solver->pool) : NULL;
    if (!px_world_agree(world, (sums && cache) || px_no_memory(error), error) || !solver) {
        px_sum_state_destroy(sums);
        px_free(solver);
        px_cache_destroy(cache);
        return NULL;
    }
    *solver = (px_solver){.world = world, .pool.slot = world->local_index, .cache = cache};
    solver->sums = sums;
    px_meter_init(&solver->meter, world, &solver->pool);
    px_runner_init(&solver->runner, world, &solver->pool);
    px_table_runner_init(&solver->tables, world, &solver->pool);
    solver->shared.memory = PX_TABLE_MEMORY;
    return solver;
}

void px_solver_close(px_solver *solver) {
    if (solver) {
        px_cache_destroy(solver->cache);
        px_tasks_free(&solver->tasks);
        px_sum_state_destroy(solver->sums);
        px_shared_bases_free(&solver->shared);
        px_table_runner_clear(&solver->tables);
        px_runner_clear(&solver->runner);
        px_meter_clear(&solver->meter);
        px_pool_clear(&solver->pool);
        px_free(solver);
    }
}

bool px_solver_lead(px_solver *solver, px_leader *leader, void *context, px_error *error) {
    px_world *world = solver->world;
    px_interrupt_begin(world);
    const bool ok = world->rank == 0 ? px_orders_end(world, leader(solver, context, error), error)
                                     : px_orders_serve(world, error);
    px_interrupt_end(world);
    px_pool_pause(&solver->pool);
    return ok;
}

bool px_solver_goes_on(px_solver *solver, px_error *error) {
    return !px_is_cancelled(&solver->world->cancel) ||
           px_fail(error, PX_STOPPED, "the call was stopped before it had its results");
}

void px_solver_listen(px_solver *solver, px_listener *listener, void *context) {
    solver->listener = listener;
    solver->listener_context = context;
}

void px_solver_limit_tables(px_solver *solver, size_t memory) {
    solver->shared.stale = solver->shared.stale || memory != solver->shared.memory;
    solver->shared.memory = memory;
}

__attribute__((format(printf, 3, 4))) static void say(const px_solver *solver, bool warning,
                                                      const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    solver->listener(solver->listener_context, warning, line);
}

void px_solver_describe(const px_solver *solver, const char *what, const px_job *job) {
    if (!solver->listener) {
        return;
    }
    const px_recipe *recipe = &job->recipe;
    const px_plan *plan = &recipe->plan;
    const px_method method = px_recipe_label(recipe);
    char cuts[160] = "";
    char paces[160] = "";
    for (size_t i = 0, used = 0; (int)i < plan->part_count && used < sizeof cuts; i++) {
        used += (size_t)snprintf(cuts + used, sizeof cuts - used, " %zu", plan->parts[i].end);
    }
    for (size_t i = 0, used = 0; job->paces && (int)i < plan->ranks && used < sizeof paces; i++) {
        used += (size_t)snprintf(paces + used, sizeof paces - used, "%s %.2f", i ? "" : "; paces",
                                 job->paces[i].usual);
    }
    say(solver, false,
        "%s for %zu x %s on %zu bits: schedule %s, recoding %s, window %d, kernel %s, "
        "coords %s; %d %s x %d; phi %.2f, message %.2f us; cuts%s; predicted %.1f us%s",
        what, recipe->count, recipe->workload->name, px_domain_bits(&job->members->domain),
        method.schedule, method.recoding, method.window, method.kernel, method.coords, plan->ranks,
        recipe->on_threads ? "threads" : "ranks", recipe->team, px_recipe_phi(recipe),
        1e6 * recipe->query.costs.message, cuts, 1e6 * plan->seconds, paces);
}

static void warn_of_binding(px_solver *solver, int threads) {
    const px_place *place = &solver->world->place;
    const int cpus = px_place_cpu_count(place);
    if (threads > cpus && cpus < place->machine_cpus && solver->listener &&
        !solver->warned_of_binding) {
        solver->warned_of_binding = true;
        say(solver, true,
            "this rank is bound to %d core%s but has %d threads. Give mpirun `--bind-to "
            "none` or `--map-by slot:PE=%d`, or srun `--cpus-per-task=%d`",
            cpus, cpus == 1 ? "" : "s", threads, threads, threads);
    }
}

bool px_solver_choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                      const px_work *work, px_error *error) {
    finalists->count = 0;
    if (!px_method_check(method, solver->world, work, error)) {
        return false;
    }
    px_method complete = *method;
    px_method_complete(&complete, work, solver->world->size);
    if (!work->virtual_ranks) {
        warn_of_binding(solver, complete.threads);
    }
    px_profile profile;
    return px_measure(&profile, &solver->meter, &complete, work, error) &&
           px_choose(finalists, &profile, &complete, work, error);
}
