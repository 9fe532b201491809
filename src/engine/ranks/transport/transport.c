/* Point-to-point messages between ranks: MPI's, and rings in a window on rank 0's node. */
#include "ranks/transport/transport.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/limbs.h"

#ifdef PX_SIMULATED
#include <xbt/config.h>
#endif

enum { MAX_PIECE = 1 << 30 };

int px_transport_probe(MPI_Comm comm, int from, int tag) {
    MPI_Status status;
    int waiting = 0;
    /* A probe may only notice what the one before it fetched. */
    for (int i = 0; i < 2 && !waiting; i++) {
        MPI_Iprobe(from, tag, comm, &waiting, &status);
    }
    return waiting ? status.MPI_SOURCE : -1;
}

static bool is_done(MPI_Request *request) {
    int done = 0;
    MPI_Test(request, &done, MPI_STATUS_IGNORE);
    return done;
}

/* One step of a wait that began at `start`: yields at first, then sleeps ever longer. */
static void back_off(double start, double awake_seconds) {
    const double overdue = px_real_seconds() - start - awake_seconds;
    if (overdue < 0) {
        sched_yield();
    } else {
        px_sleep(PX_MIN(1e-3, 5e-5 + overdue / 8));
    }
}

void px_transport_wait(const px_world *world, MPI_Request *request) {
    const double start = px_real_seconds();
    while (!world->simulated && !is_done(request)) {
        back_off(start, 2e-3);
    }
    MPI_Wait(request, MPI_STATUS_IGNORE); /* a simulated wait holds no core */
}

static void await_message(const px_transport *transport, int from, double awake_seconds) {
    const double start = px_real_seconds();
    while (px_transport_probe(transport->comm, from, PX_TAG_DATA) < 0) {
        px_cancel_poll(transport->cancel);
        back_off(start, awake_seconds);
    }
}

/* MPI's blocking calls spin, and cannot poll for a reason to stop. */
static bool must_not_block(const px_transport *transport) {
    return transport->waiting.crowded || (transport->cancel->long_run && transport->cancel->poll);
}

static void transfer(const px_transport *transport, bool sends, int peer, char *data,
                     size_t bytes) {
    px_clock_catch_up();
    for (size_t at = 0; at < bytes; at += MAX_PIECE) {
        const int length = (int)PX_MIN(bytes - at, MAX_PIECE);
        MPI_Comm comm = transport->comm;
        if (must_not_block(transport)) {
            MPI_Request request;
            sends ? MPI_Isend(data + at, length, MPI_BYTE, peer, PX_TAG_DATA, comm, &request)
                  : MPI_Irecv(data + at, length, MPI_BYTE, peer, PX_TAG_DATA, comm, &request);
            while (!is_done(&request)) {
                px_cancel_poll(transport->cancel);
                sched_yield();
            }
        } else if (sends) {
            MPI_Send(data + at, length, MPI_BYTE, peer, PX_TAG_DATA, comm);
        } else {
            MPI_Recv(data + at, length, MPI_BYTE, peer, PX_TAG_DATA, comm, MPI_STATUS_IGNORE);
        }
    }
}

static void message_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    transfer(comm->state, true, to, (void *)data, bytes);
}

static void message_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    transfer(comm->state, false, from, data, bytes);
}

static px_channel *channel_to(const px_transport *transport, int rank) {
    return rank < transport->channel_count ? transport->channels[rank] : NULL;
}

/* Called during a long wait on a ring. MPI may still hold a message of ours, and moves it only
 * inside a call. */
static void keep_mpi_moving(void *context) {
    const px_transport *transport = context;
    int waiting = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, PX_TAG_DATA, transport->comm, &waiting, MPI_STATUS_IGNORE);
    px_cancel_poll(transport->cancel);
}

static void fastest_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    px_channel *channel = channel_to(comm->state, to);
    if (channel) {
        px_ring_write(to == 0 ? &channel->up : &channel->down, data, bytes,
                      &((px_transport *)comm->state)->waiting);
    } else {
        message_send(comm, to, data, bytes);
    }
}

static void fastest_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    px_channel *channel = channel_to(comm->state, from);
    if (channel) {
        px_ring_read(from == 0 ? &channel->down : &channel->up, data, bytes,
                     &((px_transport *)comm->state)->waiting);
    } else {
        message_recv(comm, from, data, bytes);
    }
}

static void fastest_post(const px_comm *comm, int to, const void *data, size_t bytes) {
    const px_transport *transport = comm->state;
    if (channel_to(transport, to) || bytes > PX_POST_BYTES) {
        fastest_send(comm, to, data, bytes);
        return;
    }
    MPI_Request request;
    px_clock_catch_up();
    MPI_Isend(data, (int)bytes, MPI_BYTE, to, PX_TAG_DATA, transport->comm, &request);
    MPI_Request_free(&request);
}

/* A rank whose message waits for rank 0, or -1. */
static int find_sender(const px_comm *comm) {
    const px_transport *transport = comm->state;
    int on_rings = 0;
    for (int rank = 1; rank < PX_MIN(comm->size, transport->channel_count); rank++) {
        px_channel *channel = transport->channels[rank];
        if (channel && px_ring_has_data(&channel->up)) {
            return rank;
        }
        on_rings += channel != NULL;
    }
    if (on_rings == comm->size - 1) {
        return -1;
    }
    px_clock_catch_up();
    return px_transport_probe(transport->comm, MPI_ANY_SOURCE, PX_TAG_DATA);
}

static int fastest_recv_any(const px_comm *comm, void *data, size_t bytes, bool wait) {
    px_transport *transport = comm->state;
#ifdef PX_SIMULATED /* polling would be simulated step by step */
    if (wait) {
        MPI_Status status;
        px_clock_catch_up();
        MPI_Recv(data, (int)bytes, MPI_BYTE, MPI_ANY_SOURCE, PX_TAG_DATA, transport->comm, &status);
        return status.MPI_SOURCE;
    }
#endif
    int sender = find_sender(comm);
    for (px_wait state = px_wait_start(&transport->waiting); wait && sender < 0;) {
        px_wait_step(&state);
        sender = find_sender(comm);
    }
    if (sender >= 0) {
        fastest_recv(comm, sender, data, bytes);
    }
    return sender;
}

void px_world_send_waking(const px_world *world, int rank, const void *data, size_t bytes) {
    px_channel *channel = channel_to(world->transport, rank);
    if (channel) {
        sem_post(&channel->wake_up);
    }
    px_send(&world->fastest, rank, data, bytes);
}

static void await_wake_up(px_transport *transport, sem_t *wake_up, double awake_seconds) {
    const double start = px_real_seconds();
    unsigned spins = transport->waiting.crowded ? PX_SPINS_BEFORE_YIELD : 0;
    while (px_real_seconds() - start < awake_seconds) {
        if (sem_trywait(wake_up) == 0) {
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
        if (sem_timedwait(wake_up, &until) == 0) {
            return;
        }
    }
}

void px_world_recv_sleeping(const px_world *world, void *data, size_t bytes, double awake_seconds) {
    px_channel *channel = channel_to(world->transport, 0);
    if (channel) {
        await_wake_up(world->transport, &channel->wake_up, awake_seconds);
    } else if (!world->simulated) {
        await_message(world->transport, 0, awake_seconds);
    }
    px_recv(&world->fastest, 0, data, bytes);
}

/* Every process maps the window at a page boundary, so all round a segment's start alike. */
static px_channel *channel_in_window(MPI_Win window, int node_rank) {
    MPI_Aint size = 0;
    int unit = 0;
    char *start = NULL;
    MPI_Win_shared_query(window, node_rank, &size, &unit, &start);
    return (px_channel *)(start + PX_RING_GAP - (uintptr_t)start % PX_RING_GAP);
}

static bool all_of(MPI_Comm comm, bool mine) {
    int ok = mine;
    MPI_Allreduce(MPI_IN_PLACE, &ok, 1, MPI_INT, MPI_LAND, comm);
    return ok;
}

/* Collective over rank 0's node. On any failure the ranks keep to messages. */
static void open_channels(px_world *world, MPI_Comm node, int node_size) {
    px_transport *transport = world->transport;
    const int count = world->rank == 0 ? world->size : 1;
    px_channel **channels = px_own(world, px_alloc((size_t)count, sizeof(px_channel *)));
    int *ranks = px_own(world, px_alloc((size_t)node_size, sizeof *ranks));
    int node_rank = 0;
    void *start = NULL;
    MPI_Comm_rank(node, &node_rank);
    MPI_Comm_set_errhandler(node, MPI_ERRORS_RETURN);
    bool ok = MPI_Win_allocate_shared(sizeof(px_channel) + PX_RING_GAP, 1, MPI_INFO_NULL, node,
                                      &start, &transport->window) == MPI_SUCCESS;
    if (!all_of(node, ok)) {
        transport->window = MPI_WIN_NULL;
        ok = false;
    }
    ok = ok && channels && ranks;
    if (ok && node_rank != 0) {
        channels[0] = channel_in_window(transport->window, node_rank);
        memset(channels[0], 0, sizeof(px_channel));
        ok = sem_init(&channels[0]->wake_up, 1, 0) == 0;
    }
    if (all_of(node, ok) && ok) {
        MPI_Gather(&world->rank, 1, MPI_INT, ranks, 1, MPI_INT, 0, node);
        for (int i = 1; node_rank == 0 && i < node_size; i++) {
            channels[ranks[i]] = channel_in_window(transport->window, i);
        }
        transport->channels = channels;
        transport->channel_count = count;
    }
}

void px_transport_open(px_world *world) {
    px_transport *transport = world->transport;
    transport->window = MPI_WIN_NULL;
    transport->waiting.idle = keep_mpi_moving;
    transport->waiting.context = transport;
    transport->cancel = &world->cancel;
    world->messages =
        (px_comm){world->rank, world->size, message_send, message_recv, .state = transport};
    world->fastest = (px_comm){world->rank, world->size,  fastest_send,    fastest_recv,
                               transport,   fastest_post, fastest_recv_any};
#ifdef PX_SIMULATED /* SimGrid's own charge for a probe is 100 microseconds, and grows */
    sg_cfg_set_double("smpi/iprobe", 5e-8);
    sg_cfg_set_boolean("smpi/grow-injected-times", "no");
#endif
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
        open_channels(world, node, node_size);
    }
    MPI_Comm_free(&node);
}
