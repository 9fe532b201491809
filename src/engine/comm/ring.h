/* A one-way byte stream between two cores, in memory that both can see. */
#ifndef PX_RING_H
#define PX_RING_H

#include <stdatomic.h>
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

/* Called now and then during a long wait. */
typedef void px_idle(void *context);

/* Both sides state the same length, which may exceed the ring's. `idle` may be NULL. */
void px_ring_write(px_ring *ring, const void *data, size_t bytes, px_idle *idle, void *context);
void px_ring_read(px_ring *ring, void *data, size_t bytes, px_idle *idle, void *context);

#endif
