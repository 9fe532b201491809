/* Ordered messages between the processors of one computation: ranks, threads or pretended ones. */
#ifndef PX_COMM_H
#define PX_COMM_H

#include <stddef.h>

typedef struct px_comm px_comm;

/* Both sides state the same length. A send may block until it is received. */
struct px_comm {
    int rank;
    int size;
    void (*send)(const px_comm *comm, int to, const void *data, size_t bytes);
    void (*recv)(const px_comm *comm, int from, void *data, size_t bytes);
    void *state;
};

static inline void px_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    comm->send(comm, to, data, bytes);
}

static inline void px_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    comm->recv(comm, from, data, bytes);
}

/* The sub-communicator of the first `size` processors. Only they may use it. */
static inline px_comm px_comm_first(const px_comm *comm, int size) {
    px_comm first = *comm;
    first.size = size;
    return first;
}

/* From rank 0 to all, down a binomial tree. */
void px_broadcast(const px_comm *comm, void *data, size_t bytes);

#endif
