/* Inside comm/: the MPI objects behind a world. */
#ifndef PX_TRANSPORT_H
#define PX_TRANSPORT_H

#include <mpi.h>
#include <semaphore.h>

#include "comm/ring.h"
#include "comm/world.h"

/* What a rank shares with rank 0, when both are on one node. */
typedef struct {
    px_ring down, up;
    sem_t doorbell;
} px_link;

struct px_transport {
    MPI_Comm comm;
    MPI_Win window;
    px_link **links; /* by the other side's rank: NULL where there is none */
    int link_count;
    px_waiting waiting; /* crowded if there are more ranks than cores */
};

/* Collective. Sets the world's two communicators, over a shared-memory window where one can be
 * had. PAREXP_TRANSPORT=messages in rank 0's environment leaves the window out. */
void px_transport_open(px_world *world);
void px_transport_close(px_world *world);

/* Completes a request without holding the core for long. */
void px_transport_wait(MPI_Request *request);

/* Where this process runs. */
void px_place_probe(px_place *place);

/* indices[i] = how many ranks before i share its machine and its CPUs. False if out of memory. */
bool px_place_indices(int *indices, const px_place *places, int count);

#endif
