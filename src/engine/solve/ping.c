/* What another processor costs: round trips for a message's latency, a stream for the sender's
 * share, and the same work alone and side by side for what they take from each other. */
#include <math.h>

#include "base/clock.h"
#include "comm/mesh.h"
#include "solve/calibrate.h"
#include "solve/crew.h"

enum {
    LARGEST = 1 << 13,
    ROUND_TRIPS = 24,
    STREAMS = 3,
    STREAM_LENGTH = 8,
    WORK_BURSTS = 8,
    CONTENTION_TRIALS = 4
};
enum { ECHO, SWALLOW, NAP, WORK, STOP }; /* the first byte of each message */
static const double BUDGET_SECONDS = 1e-3;
static const double NAP_SECONDS = 3e-4;
static const double CLEAR_CONTENTION = 1.25; /* less may be noise */

struct px_message_cost {
    size_t bytes;
    int peer; /* 0 for a thread */
    double message, send, contention;
    px_message_cost *next;
};

/* The least time of a few bursts that keep the multiplier busy, each of some microseconds. */
static double time_work(int bursts) {
    enum { LIMBS = 16, SQUARINGS = 32 };
    const mp_limb_t x[LIMBS] = {1};
    mp_limb_t square[2 * LIMBS];
    double least = INFINITY;
    for (int burst = 0; burst < bursts; burst++) {
        const double start = px_now();
        for (int i = 0; i < SQUARINGS; i++) {
            mpn_sqr(square, x, LIMBS);
        }
        least = fmin(least, px_now() - start);
    }
    return least;
}

void px_echo(const px_comm *comm, size_t bytes) {
    char data[LARGEST];
    do {
        px_recv(comm, 0, data, bytes);
        if (data[0] == ECHO || data[0] == WORK) {
            px_send(comm, 0, data, bytes);
        }
        if (data[0] == WORK) {
            time_work(4 * WORK_BURSTS);
        } else if (data[0] == NAP) {
            px_sleep(NAP_SECONDS);
        }
    } while (data[0] != STOP);
}

static double round_trip(const px_comm *comm, int peer, char *data, size_t bytes) {
    data[0] = ECHO;
    const double start = px_now();
    px_send(comm, peer, data, bytes);
    px_recv(comm, peer, data, bytes);
    return px_now() - start;
}

/* Two hardware threads of one core slow each other, and a virtual machine does not say which of its
 * CPUs are such. */
static double contention(const px_comm *comm, int peer, char *data, size_t bytes) {
    data[0] = NAP;
    px_send(comm, peer, data, bytes);
    const double alone = time_work(4 * WORK_BURSTS);
    data[0] = WORK;
    px_send(comm, peer, data, bytes);
    px_recv(comm, peer, data, bytes);
    const double ratio = time_work(WORK_BURSTS) / alone;
    return ratio > CLEAR_CONTENTION ? ratio - 1 : 0;
}

static void ping(px_message_cost *cost, const px_comm *comm, int peer) {
    char data[LARGEST] = {0};
    round_trip(comm, peer, data, cost->bytes); /* the peer may still be waking */
    const double start = px_now();
    cost->message = cost->send = INFINITY;
    for (int i = 0; i < ROUND_TRIPS && (i == 0 || px_now() - start < BUDGET_SECONDS); i++) {
        cost->message = fmin(cost->message, round_trip(comm, peer, data, cost->bytes) / 2);
    }
    for (int i = 0; i < STREAMS && (i == 0 || px_now() - start < BUDGET_SECONDS); i++) {
        data[0] = SWALLOW;
        const double before = px_now();
        for (int j = 0; j < STREAM_LENGTH; j++) {
            px_send(comm, peer, data, cost->bytes);
        }
        cost->send = fmin(cost->send, (px_now() - before) / STREAM_LENGTH);
        round_trip(comm, peer, data, cost->bytes);
    }
    /* A stranger's load on the core comes and goes; a sibling's shows every time. */
    cost->contention = INFINITY;
    for (int i = 0; i < CONTENTION_TRIALS && cost->contention > 0; i++) {
        cost->contention = fmin(cost->contention, contention(comm, peer, data, cost->bytes));
    }
    data[0] = STOP;
    px_send(comm, peer, data, cost->bytes);
}

typedef struct {
    px_mesh *mesh;
    px_message_cost *cost;
} thread_ping;

static void ping_task(void *argument, int member) {
    const thread_ping *task = argument;
    if (member < 2) {
        const px_comm comm = px_mesh_comm(task->mesh, member);
        if (member == 0) {
            ping(task->cost, &comm, 1);
        } else {
            px_echo(&comm, task->cost->bytes);
        }
    }
}

static bool ping_threads(px_message_cost *cost, px_solver *solver, int threads, px_error *error) {
    px_team *team = px_solver_team(solver, threads, error);
    thread_ping task = {team ? px_mesh_create(2, px_team_crowded(team)) : NULL, cost};
    const bool ok = team && (task.mesh || px_no_memory(error));
    if (ok) {
        px_team_run(team, ping_task, &task);
        px_team_rest(team);
    }
    px_mesh_destroy(task.mesh);
    return ok;
}

/* The first of the ranks that is on another host, or else rank 1. */
static int farthest_rank(const px_world *world, int ranks) {
    for (int rank = 1; rank < ranks; rank++) {
        if (strcmp(world->places[rank].host, world->places[0].host) != 0) {
            return rank;
        }
    }
    return 1;
}

bool px_calibrate_messages(px_costs *costs, px_solver *solver, size_t bytes, int ranks,
                           bool on_threads, px_error *error) {
    px_message_cost draft = {.bytes = PX_MIN(bytes, LARGEST), .next = solver->message_costs};
    draft.peer = on_threads ? 0 : farthest_rank(solver->world, ranks);
    px_message_cost *cost = solver->message_costs;
    while (cost && (cost->bytes != draft.bytes || cost->peer != draft.peer)) {
        cost = cost->next;
    }
    if (!cost) {
        if (!on_threads) {
            px_crew_order(solver, draft.peer,
                          (px_order){.action = PX_ORDER_ECHO, .count = draft.bytes});
            ping(&draft, &solver->world->fastest, draft.peer);
        } else if (!ping_threads(&draft, solver, ranks, error)) {
            return false;
        }
        cost = px_alloc(1, sizeof *cost);
        if (!cost) {
            return px_no_memory(error);
        }
        *cost = draft;
        solver->message_costs = cost;
    }
    const double scale = (double)bytes / (double)cost->bytes;
    costs->message = scale * cost->message;
    costs->send = scale * cost->send;
    costs->contention = solver->world->simulated ? 0 : cost->contention;
    return true;
}

void px_calibrations_free(px_solver *solver) {
    for (px_calibration *next = NULL; solver->calibrations; solver->calibrations = next) {
        next = solver->calibrations->next;
        px_free(solver->calibrations);
    }
    for (px_message_cost *next = NULL; solver->message_costs; solver->message_costs = next) {
        next = solver->message_costs->next;
        px_free(solver->message_costs);
    }
}
