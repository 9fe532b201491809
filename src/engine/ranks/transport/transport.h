/* Inside ranks/: the MPI objects behind a world. */
#ifndef PX_TRANSPORT_H
#define PX_TRANSPORT_H

#include <mpi.h>
#include <semaphore.h>

#include "ranks/transport/ring.h"
#include "ranks/world.h"

enum { PX_TAG_DATA = 1, PX_TAG_INTERRUPT };

/* What a rank shares with rank 0, when both are on one node. */
typedef struct {
    px_ring down, up;
    sem_t wake_up;
} px_channel;

struct px_transport {
    MPI_Comm comm;
    MPI_Win window;
    px_channel **channels; /* by the other side's rank: NULL where there is none */
    int channel_count;
    px_cancel *cancel;
    px_waiting waiting; /* crowded if there are more ranks than cores */
};

/* Collective. Sets the world's two communicators, over a shared-memory window where one can be
 * had. PAREXP_TRANSPORT=messages in rank 0's environment leaves the window out. */
void px_transport_open(px_world *world);

/* Completes a request without holding the core for long. */
void px_transport_wait(const px_world *world, MPI_Request *request);

/* The rank from which a message with this tag waits, or -1. `from` may be MPI_ANY_SOURCE. */
int px_transport_probe(MPI_Comm comm, int from, int tag);

/* Receives the notices to stop that have arrived. */
void px_interrupt_drain(px_world *world);

/* Where this process runs. */
void px_place_probe(px_place *place);

#endif
