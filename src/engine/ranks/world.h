/* The ranks of one launch. Only this folder calls MPI. */
#ifndef PX_WORLD_H
#define PX_WORLD_H

#include <sched.h>
#include <stdint.h>

#include "base/cancel.h"
#include "base/error.h"
#include "ranks/comm.h"

enum { PX_MAX_CPUS = 1024 };

/* Where a rank runs. Sent between ranks by memcpy. */
typedef struct {
    char host[128];
    char slurm_node[128]; /* the name by which Slurm knows the host; empty if unknown */
    char cpu_model[96];
    char cpu_generation[48]; /* such as "family 26, model 2"; empty if unknown */
    char governor[32];       /* empty if unknown */
    uint64_t machine;        /* equal for ranks under one kernel, whatever their host names */
    cpu_set_t cpus;          /* the CPUs that it may use */
    cpu_set_t cores;         /* their physical cores, each named by its lowest CPU */
    int socket;              /* of those CPUs; -1 if they span several, or if it is unknown */
    int machine_cpus;        /* online in its machine */
    double cpu_quota;        /* in cores, of its control group; 0 for none */
    double load;             /* one-minute load average; negative if unknown */

    /* Only in a world's `places`. */
    int previous; /* the nearest lower rank on its machine, or -1 */
    int index;    /* among its machine's ranks that may use the same CPUs */
    /* The most threads that it and all lower ranks can have, with a CPU or a physical core each. */
    int threads_with_cpus, threads_with_cores;
} px_place;

/* This rank's reasons to stop a collective call. Rank 0 decides: another rank only asks it, and
 * computes on until rank 0 says stop. So rank 0 never takes an unfinished result for a finished
 * one. */
typedef struct {
    atomic_bool wanted;       /* any thread or signal handler may set it during the call */
    bool (*test)(void *data); /* asked now and then; may be NULL */
    void *data;
    uint64_t call, notice_sent, notice_received; /* numbers of calls */
} px_interrupt;

typedef struct px_transport px_transport;

typedef struct {
    int rank;
    int size;
    px_comm messages;  /* MPI point-to-point */
    px_comm fastest;   /* the same, but through shared memory between rank 0 and its node's ranks */
    unsigned features; /* the PX_CPU_* that every rank has */
    px_place place;
    px_place *places; /* of every rank, on rank 0 */
    int local_index;  /* among this machine's ranks that may use the same CPUs */
    bool simulated;
    px_interrupt interrupt;
    px_cancel cancel;
    px_transport *transport;
} px_world;

/* Collective over the communicator with this Fortran handle (MPI_Comm_c2f), which is duplicated. */
px_world *px_world_open(int communicator, px_error *error);
/* One rank that never calls MPI. */
px_world *px_world_alone(px_error *error);
/* Collective; takes NULL too. px_free alone leaves MPI's objects until MPI_Finalize. */
void px_world_close(px_world *world);

/* Collectives, for set-up and reporting. */
void px_world_broadcast(const px_world *world, void *data, size_t bytes);
void px_world_barrier(const px_world *world);
/* `all` holds size * bytes on rank 0, and is ignored elsewhere. */
void px_world_gather(const px_world *world, void *all, const void *mine, size_t bytes);
/* True if `ok` on every rank. Otherwise every rank gets the error of the lowest failing rank. */
bool px_world_agree(const px_world *world, bool ok, px_error *error);

/* Every rank brackets a call with these. In between, world->cancel follows world->interrupt. */
void px_interrupt_begin(px_world *world);
void px_interrupt_end(px_world *world);

/* Rank 0 sends a message to a rank that may be asleep, and wakes it. That rank polls for
 * `awake_seconds` and then sleeps until the message comes. */
void px_world_send_waking(const px_world *world, int rank, const void *data, size_t bytes);
void px_world_recv_sleeping(const px_world *world, void *data, size_t bytes, double awake_seconds);

/* On rank 0: whether the first `ranks` ranks, with `threads` each, lack a CPU per thread. The
 * hardware threads of a core count singly, since a second one often gains, and `auto` times that.
 */
bool px_world_oversubscribed(const px_world *world, int ranks, int threads);
/* Whether they lack a physical core per thread, so that their times say nothing of whole cores. */
bool px_world_shares_cores(const px_world *world, int ranks, int threads);

/* The node's name for an administrator: Slurm's if it is known, or else the host name. */
const char *px_place_node(const px_place *place);
/* A launcher may copy its own node's SLURMD_NODENAME to ranks on other nodes. If ranks of two
 * machines have rank 0's Slurm name, this clears it everywhere. */
void px_places_drop_inherited_node(px_place *places, int count);
/* Sets the members that depend on the other ranks. */
void px_places_share_out(px_place *places, int count);

/* On rank 0: the most of the first `ranks` ranks that have a core for each of their threads; at
 * least 1. */
int px_ranks_with_cores(const px_world *world, int ranks, int threads);

/* In cores: the tightest quota of a process's control group and its visible ancestors, in version 1
 * or 2, or else 0. Outside tests, the paths are /proc/self/cgroup and /sys/fs/cgroup. */
double px_cpu_quota(const char *memberships, const char *mounts);
int px_socket_of(int cpu); /* -1 if unknown */
/* The CPUs as a list such as "0-3,8". */
void px_place_binding(const px_place *place, char *text, size_t size);

/* The MPI library's own description of itself, on one line. Works before MPI starts. */
void px_mpi_version(char *text, size_t size);

#endif
