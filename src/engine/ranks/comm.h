/* Ordered messages between the processors of one computation: ranks, threads or virtual ranks. */
#ifndef PX_COMM_H
#define PX_COMM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct px_comm px_comm;

/* `post` does not wait while at most this many bytes are on their way to one receiver. */
enum { PX_POST_BYTES = 60 << 10 };

/* Both sides state the same length. A send may block until it is received. */
struct px_comm {
    int rank;
    int size;
    void (*send)(const px_comm *comm, int to, const void *data, size_t bytes);
    void (*recv)(const px_comm *comm, int from, void *data, size_t bytes);
    void *state;

    /* Optional, but a communicator has both or neither. */

    /* A send that returns early. The data must stay as it is until it has been received. */
    void (*post)(const px_comm *comm, int to, const void *data, size_t bytes);
    /* On rank 0: receives from whichever rank has sent something, and returns that rank. If none
     * has and `wait` is false, returns -1. */
    int (*recv_any)(const px_comm *comm, void *data, size_t bytes, bool wait);
};

static inline void px_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    comm->send(comm, to, data, bytes);
}

static inline void px_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    comm->recv(comm, from, data, bytes);
}

/* On each of the first `size` processors: gives all of them the data of rank 0. */
static inline void px_broadcast(const px_comm *comm, int size, void *data, size_t bytes) {
    for (int rank = 1; comm->rank == 0 && rank < size; rank++) {
        px_send(comm, rank, data, bytes);
    }
    if (comm->rank > 0) {
        px_recv(comm, 0, data, bytes);
    }
}

/* The sub-communicator of the first `size` processors. Only they may use it. */
static inline px_comm px_comm_first(const px_comm *comm, int size) {
    px_comm first = *comm;
    first.size = size;
    return first;
}

/* In the binomial tree from rank 0, a rank's subtree is the ranks from it up to, but not including,
 * itself plus this span. Its parent is itself less the span. */
static inline int px_subtree_span(int rank, int size) {
    int span = 1;
    while (span < size && !(rank & span)) {
        span *= 2;
    }
    return span;
}

#endif
