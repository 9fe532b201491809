#include "ranks/orders.h"

/* How long a rank stays awake for the next order. Waking it takes some tens of microseconds. */
static const double AWAKE_SECONDS = 2e-3;

void px_order_send(const px_world *world, int rank, px_order order) {
    px_world_send_waking(world, rank, &order, sizeof order);
}

void px_orders_wake(const px_world *world, int ranks) {
    for (int rank = 1; rank < ranks; rank++) {
        px_order_send(world, rank, (px_order){.kind = PX_ORDER_WAKE});
    }
    px_verdict(&world->fastest, ranks, true, NULL);
}

void px_orders_rest(const px_world *world, int ranks) {
    for (int rank = 1; rank < ranks; rank++) {
        px_order_send(world, rank, (px_order){.kind = PX_ORDER_WAKE, .timed = true});
    }
}

bool px_orders_serve(px_world *world, px_order_handler *handler, void *context, px_error *error) {
    px_order order = {0};
    for (;;) {
        px_world_recv_sleeping(world, &order, sizeof order, order.timed ? 0 : AWAKE_SECONDS);
        if (order.kind == PX_ORDER_END) {
            break;
        }
        if (order.kind == PX_ORDER_WAKE && !order.timed) {
            px_verdict(&world->fastest, world->size, true, NULL);
        } else {
            handler(context, &order);
        }
    }
    const bool failed = order.count > 0;
    if (failed) {
        px_recv(&world->fastest, 0, error, sizeof *error);
    }
    return !failed;
}

bool px_orders_end(px_world *world, bool ok, px_error *error) {
    for (int rank = 1; rank < world->size; rank++) {
        px_order_send(world, rank, (px_order){.kind = PX_ORDER_END, .count = !ok});
        if (!ok) {
            px_send(&world->fastest, rank, error, sizeof *error);
        }
    }
    return ok;
}

bool px_verdict(const px_comm *comm, int ranks, bool ok, px_error *error) {
    if (comm->rank > 0) {
        px_send(comm, 0, &ok, sizeof ok);
        if (!ok) {
            px_send(comm, 0, error, sizeof *error);
        }
        return ok;
    }
    for (int rank = 1; rank < ranks; rank++) {
        bool their_ok = false;
        px_error theirs;
        px_recv(comm, rank, &their_ok, sizeof their_ok);
        if (!their_ok) {
            px_recv(comm, rank, &theirs, sizeof theirs);
            ok = ok && px_fail(error, theirs.status, "rank %d: %s", rank, theirs.message);
        }
    }
    return ok;
}

bool px_reduce(const px_comm *comm, int ranks, bool ok, px_result_writer *put,
               px_result_joiner *join, void *context, px_error *error) {
    const int span = px_subtree_span(comm->rank, ranks);
    for (int step = 1; step < span && comm->rank + step < ranks; step *= 2) {
        PX_SCOPED(px_packet, packet);
        bool sound = false;
        px_packet_recv(&packet, comm, comm->rank + step);
        px_get(&packet, &sound, sizeof sound);
        if (ok && sound) {
            ok = join(context, &packet, comm->rank + step, error);
        } else if (ok) {
            px_get(&packet, error, sizeof *error);
            ok = packet.failed && px_no_memory(error);
        }
    }
    if (comm->rank > 0) {
        PX_SCOPED(px_packet, packet);
        px_put(&packet, &ok, sizeof ok);
        ok ? put(context, &packet) : px_put(&packet, error, sizeof *error);
        px_packet_send(&packet, comm, comm->rank - span);
    }
    return ok;
}
