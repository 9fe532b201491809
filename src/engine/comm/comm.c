#include "comm/comm.h"

void px_broadcast(const px_comm *comm, void *data, size_t bytes) {
    int step = 1;
    while (step < comm->size && !(comm->rank & step)) {
        step *= 2;
    }
    if (comm->rank != 0) {
        px_recv(comm, comm->rank - step, data, bytes);
    }
    for (step /= 2; step > 0; step /= 2) {
        if (comm->rank + step < comm->size) {
            px_send(comm, comm->rank + step, data, bytes);
        }
    }
}
