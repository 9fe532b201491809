/* Point-to-point messages between ranks: MPI's, and rings in a window on rank 0's node. */
#include "comm/transport.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/limbs.h"

enum { TAG = 1, MAX_PIECE = 1 << 30 };

#ifdef PX_SIMULATED
void px_transport_wait(MPI_Request *request) {
    MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void await_message(const px_transport *transport, int from, double patience) {
    (void)transport; /* a simulated receive holds no core */
    (void)from;
    (void)patience;
}
#else
/* One step of a wait that began at `start`: yields at first, then sleeps ever longer. */
static void doze(double start, double patience) {
    const double overdue = px_now() - start - patience;
    if (overdue < 0) {
        sched_yield();
    } else {
        px_sleep(PX_MIN(1e-3, 5e-5 + overdue / 8));
    }
}

void px_transport_wait(MPI_Request *request) {
    const double start = px_now();
    int done = 0;
    for (MPI_Test(request, &done, MPI_STATUS_IGNORE); !done;
         MPI_Test(request, &done, MPI_STATUS_IGNORE)) {
        doze(start, 2e-3);
    }
}

static bool message_waits(const px_transport *transport, int from) {
    int waiting = 0;
    /* A probe may only notice what the one before it fetched. */
    for (int i = 0; i < 2 && !waiting; i++) {
        MPI_Iprobe(from, TAG, transport->comm, &waiting, MPI_STATUS_IGNORE);
    }
    return waiting;
}

static void await_message(const px_transport *transport, int from, double patience) {
    const double start = px_now();
    while (!message_waits(transport, from)) {
        doze(start, patience);
    }
}
#endif

static void wait_yielding(MPI_Request *request) {
    int done = 0;
    for (MPI_Test(request, &done, MPI_STATUS_IGNORE); !done;
         MPI_Test(request, &done, MPI_STATUS_IGNORE)) {
        sched_yield();
    }
}

static void message_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    const px_transport *transport = comm->state;
    px_clock_suspend();
    for (size_t at = 0; at < bytes; at += MAX_PIECE) {
        const char *piece = (const char *)data + at;
        const int length = (int)PX_MIN(bytes - at, MAX_PIECE);
        if (transport->waiting.crowded) {
            MPI_Request request;
            MPI_Isend(piece, length, MPI_BYTE, to, TAG, transport->comm, &request);
            wait_yielding(&request);
        } else {
            MPI_Send(piece, length, MPI_BYTE, to, TAG, transport->comm);
        }
    }
    px_clock_resume();
}

static void message_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    const px_transport *transport = comm->state;
    px_clock_suspend();
    for (size_t at = 0; at < bytes; at += MAX_PIECE) {
        char *piece = (char *)data + at;
        const int length = (int)PX_MIN(bytes - at, MAX_PIECE);
        if (transport->waiting.crowded) {
            MPI_Request request;
            MPI_Irecv(piece, length, MPI_BYTE, from, TAG, transport->comm, &request);
            wait_yielding(&request);
        } else {
            MPI_Recv(piece, length, MPI_BYTE, from, TAG, transport->comm, MPI_STATUS_IGNORE);
        }
    }
    px_clock_resume();
}

static px_link *link_to(const px_transport *transport, int rank) {
    return rank < transport->link_count ? transport->links[rank] : NULL;
}

/* MPI may still hold a message of ours, and moves it only inside a call. */
static void keep_mpi_moving(void *context) {
    const px_transport *transport = context;
    int waiting = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, TAG, transport->comm, &waiting, MPI_STATUS_IGNORE);
}

static void fastest_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    px_link *link = link_to(comm->state, to);
    if (link) {
        px_ring_write(to == 0 ? &link->up : &link->down, data, bytes,
                      &((px_transport *)comm->state)->waiting);
    } else {
        message_send(comm, to, data, bytes);
    }
}

static void fastest_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    px_link *link = link_to(comm->state, from);
    if (link) {
        px_ring_read(from == 0 ? &link->down : &link->up, data, bytes,
                     &((px_transport *)comm->state)->waiting);
    } else {
        message_recv(comm, from, data, bytes);
    }
}

void px_world_await(const px_world *world, int from) {
    await_message(world->transport, from, 0);
}

void px_world_summon(const px_world *world, int rank, const void *data, size_t bytes) {
    px_link *link = link_to(world->transport, rank);
    if (link) {
        sem_post(&link->doorbell);
    }
    px_send(&world->fastest, rank, data, bytes);
}

static void await_doorbell(px_transport *transport, sem_t *doorbell, double patience) {
    const double start = px_now();
    unsigned spins = transport->waiting.crowded ? PX_SPINS_BEFORE_YIELD : 0;
    while (px_now() - start < patience) {
        if (sem_trywait(doorbell) == 0) {
            return;
        }
        px_relax(&spins);
    }
    for (;;) {
        keep_mpi_moving(transport);
        struct timespec until;
        timespec_get(&until, TIME_UTC);
        until.tv_nsec += 100000000;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        if (sem_timedwait(doorbell, &until) == 0) {
            return;
        }
    }
}

void px_world_answer(const px_world *world, void *data, size_t bytes, double patience) {
    px_link *link = link_to(world->transport, 0);
    if (link) {
        await_doorbell(world->transport, &link->doorbell, patience);
    } else {
        await_message(world->transport, 0, patience);
    }
    px_recv(&world->fastest, 0, data, bytes);
}

/* Every process maps the window at a page boundary, so all round a segment's start alike. */
static px_link *link_in_window(MPI_Win window, int node_rank) {
    MPI_Aint size = 0;
    int unit = 0;
    char *start = NULL;
    MPI_Win_shared_query(window, node_rank, &size, &unit, &start);
    return (px_link *)(start + PX_RING_GAP - (uintptr_t)start % PX_RING_GAP);
}

static bool all_of(MPI_Comm comm, bool mine) {
    int ok = mine;
    MPI_Allreduce(MPI_IN_PLACE, &ok, 1, MPI_INT, MPI_LAND, comm);
    return ok;
}

/* Collective over rank 0's node. On any failure the ranks keep to messages. */
static void open_links(const px_world *world, MPI_Comm node, int node_size) {
    px_transport *transport = world->transport;
    const int count = world->rank == 0 ? world->size : 1;
    px_link **links = px_alloc((size_t)count, sizeof(px_link *));
    int *ranks = px_alloc((size_t)node_size, sizeof *ranks);
    int node_rank = 0;
    void *start = NULL;
    MPI_Comm_rank(node, &node_rank);
    MPI_Comm_set_errhandler(node, MPI_ERRORS_RETURN);
    bool ok = MPI_Win_allocate_shared(sizeof(px_link) + PX_RING_GAP, 1, MPI_INFO_NULL, node, &start,
                                      &transport->window) == MPI_SUCCESS;
    if (!all_of(node, ok)) {
        transport->window = MPI_WIN_NULL;
        ok = false;
    }
    ok = ok && links && ranks;
    if (ok && node_rank != 0) {
        links[0] = link_in_window(transport->window, node_rank);
        memset(links[0], 0, sizeof(px_link));
        ok = sem_init(&links[0]->doorbell, 1, 0) == 0;
    }
    if (all_of(node, ok) && ok) {
        MPI_Gather(&world->rank, 1, MPI_INT, ranks, 1, MPI_INT, 0, node);
        for (int i = 1; node_rank == 0 && i < node_size; i++) {
            links[ranks[i]] = link_in_window(transport->window, i);
        }
        transport->links = links;
        transport->link_count = count;
    } else {
        px_free(links);
    }
    px_free(ranks);
}

void px_transport_open(px_world *world) {
    px_transport *transport = world->transport;
    transport->window = MPI_WIN_NULL;
    transport->waiting.idle = keep_mpi_moving;
    transport->waiting.context = transport;
    world->messages = (px_comm){world->rank, world->size, message_send, message_recv, transport};
    world->fastest = (px_comm){world->rank, world->size, fastest_send, fastest_recv, transport};
    const char *choice = getenv("PAREXP_TRANSPORT");
    bool wanted = !world->simulated && !(choice && strcmp(choice, "messages") == 0);
    px_world_broadcast(world, &wanted, sizeof wanted);
    if (!wanted || world->size == 1) {
        return;
    }
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(transport->comm, MPI_COMM_TYPE_SHARED, world->rank, MPI_INFO_NULL, &node);
    int first = world->rank;
    int node_size = 0;
    MPI_Bcast(&first, 1, MPI_INT, 0, node);
    MPI_Comm_size(node, &node_size);
    if (first == 0 && node_size > 1) {
        open_links(world, node, node_size);
    }
    MPI_Comm_free(&node);
}

void px_transport_close(px_world *world) {
    px_transport *transport = world->transport;
    if (transport->window != MPI_WIN_NULL) {
        MPI_Win_free(&transport->window);
    }
    MPI_Comm_free(&transport->comm);
}
