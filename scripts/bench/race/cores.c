/* Lets entries on one core, on two threads and on two ranks take turns in one launch.
 *
 * mpirun must leave the ranks unbound, so that rank 0's threads can use both cores. The second rank
 * sleeps on a semaphore between its turns, because polling would disturb the thread on its core. */
#include <mpi.h>
#include <semaphore.h>

#include "base/threads/placement.h"
#include "race.h"

static int own_cpu;
static bool pinned;
static MPI_Win window;
static sem_t *doorbell; /* in memory that both ranks share; NULL with one rank */

int start_ranks(bool two) {
    int rank = 0;
    if (two) {
        int provided = 0;
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Aint bytes = rank == 0 ? sizeof *doorbell : 0;
        int unit = 1;
        MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&doorbell,
                                &window);
        MPI_Win_shared_query(window, 0, &bytes, &unit, (void *)&doorbell);
        if (rank == 0) {
            sem_init(doorbell, 1, 0);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    int cpus[2];
    if (px_usable_cpus(cpus, 2) <= rank) {
        fail(PX_BAD_INPUT, "placing two ranks", "they need two cores, and mpirun --bind-to none");
    }
    own_cpu = cpus[rank];
    px_pin(own_cpu);
    pinned = true;
    return rank;
}

void give_cores(const entry *e) {
    const bool pin = e->method.threads <= 1;
    if (pin && !pinned) {
        px_pin(own_cpu);
    } else if (pinned && !pin) {
        px_unpin();
    }
    pinned = pin;
}

static void send_order(int index, int calls) {
    int order[2] = {index, calls};
    sem_post(doorbell);
    MPI_Ssend(order, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
}

void summon(const race *r, const entry *e, size_t calls) {
    give_cores(e);
    if (e->method.ranks > 1) {
        send_order((int)(e - r->entries), (int)calls);
    }
}

void follow(const race *r) {
    for (;;) {
        if (sem_wait(doorbell) != 0) {
            continue; /* a signal woke it */
        }
        int order[2];
        MPI_Recv(order, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (order[0] < 0) {
            return;
        }
        give_cores(&r->entries[order[0]]);
        for (int i = 0; i < order[1]; i++) {
            call_build(r, &r->entries[order[0]], false);
        }
    }
}

void dismiss(void) {
    if (doorbell) {
        send_order(-1, 0);
    }
}

void end_ranks(void) {
    if (doorbell) {
        MPI_Win_free(&window);
        MPI_Finalize();
    }
}
