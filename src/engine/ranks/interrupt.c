/* Lets any rank stop a collective call. */
#include "ranks/transport/transport.h"

/* A notice holds the number of the call that it is about, since it may arrive after that call. */
static void send_notice(px_world *world, int to) {
    MPI_Request request;
    MPI_Isend(&world->interrupt.notice_sent, 1, MPI_UINT64_T, to, PX_TAG_INTERRUPT,
              world->transport->comm, &request);
    MPI_Request_free(&request);
}

void px_interrupt_drain(px_world *world) {
    MPI_Comm comm = world->transport->comm;
    px_interrupt *interrupt = &world->interrupt;
    int source = 0;
    while (world->size > 1 &&
           (source = px_transport_probe(comm, MPI_ANY_SOURCE, PX_TAG_INTERRUPT)) >= 0) {
        uint64_t call = 0;
        MPI_Recv(&call, 1, MPI_UINT64_T, source, PX_TAG_INTERRUPT, comm, MPI_STATUS_IGNORE);
        if (call > interrupt->notice_received) {
            interrupt->notice_received = call;
        }
    }
}

static void poll_for_stop(void *context) {
    px_world *world = context;
    px_interrupt *interrupt = &world->interrupt;
    px_interrupt_drain(world);
    const bool noticed = interrupt->notice_received == interrupt->call;
    if (noticed && world->rank != 0) {
        world->cancel.cancelled = true;
    } else if (interrupt->notice_sent != interrupt->call &&
               (noticed || interrupt->wanted ||
                (interrupt->test && interrupt->test(interrupt->data)))) {
        interrupt->notice_sent = interrupt->call;
        if (world->rank != 0) {
            send_notice(world, 0);
            return;
        }
        world->cancel.cancelled = true;
        for (int rank = 1; rank < world->size; rank++) {
            send_notice(world, rank);
        }
    }
}

void px_interrupt_begin(px_world *world) {
    px_cancel *cancel = &world->cancel;
    world->interrupt.call++;
    atomic_store_explicit(&world->interrupt.wanted, false, memory_order_relaxed);
    cancel->poll = world->simulated ? NULL : poll_for_stop;
    cancel->context = world;
    cancel->owner = pthread_self();
    cancel->next_poll = 0;
}

void px_interrupt_end(px_world *world) {
    world->cancel.poll = NULL;
    atomic_store_explicit(&world->cancel.cancelled, false, memory_order_relaxed);
}
