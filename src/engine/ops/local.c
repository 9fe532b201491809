#include "ops/local.h"

#include "arith/curve/curve.h"

static bool is_stopped(void *outer) {
    px_cancel *cancel = outer;
    if (cancel->poll) {
        cancel->poll(cancel->context);
    }
    return px_is_cancelled(cancel);
}

/* The lone solver stops with the other, and has the same cores, listener and watcher. */
static bool open_alone(px_local *local, px_solver *solver, px_error *error) {
    if (!local->alone && !(local->alone = px_solver_open_alone(error))) {
        return false;
    }
    px_solver *alone = local->alone;
    alone->world->interrupt.test = is_stopped;
    alone->world->interrupt.data = &solver->world->cancel;
    alone->pool.slot = solver->pool.slot;
    alone->listener = solver->world->rank == 0 ? solver->listener : NULL;
    alone->listener_context = solver->listener_context;
    alone->workspace->watch = solver->workspace->watch;
    alone->workspace->context = solver->workspace->context;
    return true;
}

static void put_results(void *argument, px_packet *packet) {
    const px_local *local = argument;
    px_put(packet, (size_t[]){local->count, local->subject}, 2 * sizeof(size_t));
    px_put_domain(packet, local->domain);
    for (size_t i = 0; i < local->count; i++) {
        px_put_value(packet, &local->results[i]);
    }
}

static bool add_results(void *argument, px_packet *packet, int from, px_error *error) {
    const px_local *local = argument;
    size_t head[2];
    PX_DOMAIN(domain);
    PX_VALUE(value);
    px_get(packet, head, sizeof head);
    px_get_domain(packet, &domain);
    const char *other = px_domain_compare(&domain, local->domain) != 0
                            ? (domain.kind == PX_RESIDUES ? "modulus" : "curve")
                        : head[1] != local->subject ? "prepared set"
                        : head[0] != local->count   ? "number of requests"
                                                    : NULL;
    for (size_t i = 0; !other && i < local->count; i++) {
        px_get_value(packet, &value);
        px_value_combine(&local->results[i], local->domain, &local->results[i], &value);
    }
    return !other || px_bad_input(error, "rank %d has another %s than rank %d; give all the same",
                                  from, other, from & (from - 1));
}

bool px_local_run(px_local *local, px_solver *solver, int ranks, px_leader *leader, void *argument,
                  px_error *error) {
    px_world *world = solver->world;
    bool ok =
        open_alone(local, solver, error) && px_solver_lead(local->alone, leader, argument, error);
    if (!ok && ranks > 1) {
        px_error_prefix(error, "rank %d", world->rank);
    }
    world->cancel.long_run = true; /* another rank may have far more terms */
    ok = px_reduce(&world->fastest, ranks, ok, put_results, add_results, local, error);
    world->cancel.long_run = false;
    return px_solver_goes_on(solver, error) && ok;
}
