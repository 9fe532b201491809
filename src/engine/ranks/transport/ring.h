/* A one-way byte stream between two cores, in memory that both can see. */
#ifndef PX_RING_H
#define PX_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/limits.h"

enum { PX_RING_BYTES = 1 << 16, PX_RING_GAP = 2 * PX_CACHE_LINE /* lines are fetched in pairs */ };

/* Zeroed and aligned to a cache line, it is empty. Positions count bytes and never wrap. */
typedef struct {
    atomic_size_t published; /* the writer's position, which the reader polls */
    char gap0[PX_RING_GAP - sizeof(atomic_size_t)];
    atomic_size_t released; /* the reader's position, which the writer reads when it is full */
    char gap1[PX_RING_GAP - sizeof(atomic_size_t)];
    size_t written, released_seen; /* private to the writer */
    char gap2[PX_RING_GAP - 2 * sizeof(size_t)];
    size_t published_seen; /* private to the reader */
    char gap3[PX_RING_GAP - sizeof(size_t)];
    unsigned char data[PX_RING_BYTES];
} px_ring;

typedef struct {
    bool crowded;                /* the other side may need this core, so yield it at once */
    void (*idle)(void *context); /* called now and then during a long wait; may be NULL */
    void *context;
} px_waiting;

/* A wait in progress: it spins at first, and later yields the core and calls `idle`. */
typedef struct {
    const px_waiting *waiting;
    unsigned spins, polls;
} px_wait;

px_wait px_wait_start(const px_waiting *waiting);
void px_wait_step(px_wait *wait);

/* On the reader's side: whether a read would find something. */
bool px_ring_has_data(const px_ring *ring);

/* Both sides state the same length, which may exceed the ring's. */
void px_ring_write(px_ring *ring, const void *data, size_t bytes, const px_waiting *waiting);
void px_ring_read(px_ring *ring, void *data, size_t bytes, const px_waiting *waiting);

#endif
