#include "tune/solver.h"

px_solver *px_solver_create(px_world *world, px_error *error) {
    px_solver *solver = px_alloc(1, sizeof *solver);
    if (!px_world_agree(world, solver || px_no_memory(error), error) || !solver) {
        px_free(solver);
        return NULL;
    }
    *solver = (px_solver){.registry.world = world,
                          .world = world,
                          .pool.slot = world->local_index,
                          .meter = {.world = world, .pool = &solver->pool},
                          .workspace = &solver->own_workspace,
                          .table_memory = PX_TABLE_MEMORY};
    return solver;
}

void px_solver_close(px_solver *solver) {
    if (solver) {
        solver->registry.closing = true;
        px_workspace_clear(&solver->own_workspace);
        px_registry_clear(&solver->registry);
        px_meter_clear(&solver->meter);
        px_pool_clear(&solver->pool);
        px_free(solver);
    }
}

static void serve(void *context, const px_order *order) {
    px_solver *solver = context;
    if (order->kind == PX_ORDER_MEASURE) {
        px_serve_measurement(solver->world, order);
    } else if (order->kind == PX_ORDER_OBJECT) {
        px_registry_serve(&solver->registry, order);
    }
    if (order->timed) {
        px_pool_rest(&solver->pool);
    }
}

bool px_solver_call(px_solver *solver, px_leader *leader, bool everywhere, void *context,
                    px_error *error) {
    px_world *world = solver->world;
    px_interrupt_begin(world);
    bool ok = !leader || (world->rank > 0 && !everywhere) || leader(solver, context, error);
    ok = world->rank == 0 ? px_orders_end(world, ok, error)
                          : px_orders_serve(world, serve, solver, error);
    px_interrupt_end(world);
    px_pool_pause(&solver->pool);
    return ok;
}

void px_warn_of_binding(px_solver *solver, int threads) {
    const px_place *place = &solver->world->place;
    const int cpus = CPU_COUNT(&place->cpus);
    if (threads > cpus && cpus < place->machine_cpus && solver->listener &&
        !solver->warned_of_binding) {
        char line[256];
        snprintf(line, sizeof line,
                 "this rank is bound to %d core%s but has %d threads. Give mpirun `--bind-to "
                 "none` or `--map-by slot:PE=%d`, or srun `--cpus-per-task=%d`",
                 cpus, cpus == 1 ? "" : "s", threads, threads, threads);
        solver->warned_of_binding = true;
        solver->listener(solver->listener_context, true, line);
    }
}

void *px_kept_state(px_solver *solver, size_t bytes, void (*clear)(void *state), px_error *error) {
    void **state = solver->workspace->states;
    while (*state && px_allocation_of(*state)->clear != clear) {
        state++;
    }
    return *state ? *state : (*state = px_new(bytes, clear, error));
}

void px_workspace_clear(px_workspace *workspace) {
    for (size_t i = 0; i < PX_MAX_STATES; i++) {
        px_free(workspace->states[i]);
        workspace->states[i] = NULL;
    }
}
