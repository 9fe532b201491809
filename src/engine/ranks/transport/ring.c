#include "ranks/transport/ring.h"

#include <string.h>

#include "base/cpu.h"
#include "base/limbs.h"

enum { POLLS_PER_IDLE = 32, PREFETCH_BYTES = 4608 };

px_wait px_wait_start(const px_waiting *waiting) {
    return (px_wait){.waiting = waiting, .spins = waiting->crowded ? PX_SPINS_BEFORE_YIELD : 0};
}

void px_wait_step(px_wait *wait) {
    const px_waiting *waiting = wait->waiting;
    px_relax(&wait->spins);
    if (waiting->idle && wait->spins == PX_SPINS_BEFORE_YIELD &&
        ++wait->polls % POLLS_PER_IDLE == 0) {
        waiting->idle(waiting->context);
    }
}

/* Waits until the counter exceeds `floor`, and returns it. */
static size_t wait_past(const atomic_size_t *counter, size_t floor, const px_waiting *waiting) {
    for (px_wait wait = px_wait_start(waiting);; px_wait_step(&wait)) {
        const size_t value = atomic_load_explicit(counter, memory_order_acquire);
        if (value > floor) {
            return value;
        }
    }
}

bool px_ring_has_data(const px_ring *ring) {
    return atomic_load_explicit(&ring->published, memory_order_relaxed) >
           atomic_load_explicit(&ring->released, memory_order_relaxed);
}

/* Messages start on a cache line, so the two sides never work on the same one. */
static size_t whole_lines(size_t bytes) {
    return px_ceil_div(bytes, PX_CACHE_LINE) * PX_CACHE_LINE;
}

static size_t next_piece(size_t bytes, size_t position, size_t available) {
    const size_t contiguous = PX_RING_BYTES - position % PX_RING_BYTES;
    return PX_MIN(bytes, PX_MIN(contiguous, available));
}

void px_ring_write(px_ring *ring, const void *data, size_t bytes, const px_waiting *waiting) {
    const unsigned char *next = data;
    const size_t ahead = PX_MIN(bytes, PREFETCH_BYTES);
    while (bytes > 0) {
        if (ring->written - ring->released_seen == PX_RING_BYTES) {
            ring->released_seen = wait_past(&ring->released, ring->released_seen, waiting);
        }
        const size_t room = PX_RING_BYTES - (ring->written - ring->released_seen);
        const size_t piece = next_piece(bytes, ring->written, room);
        memcpy(ring->data + ring->written % PX_RING_BYTES, next, piece);
        ring->written += whole_lines(piece);
        atomic_store_explicit(&ring->published, ring->written, memory_order_release);
        next += piece;
        bytes -= piece;
    }
    /* Take the next message's lines back from the reader's cache while the writer computes. */
    for (size_t offset = 0; offset < ahead; offset += PX_CACHE_LINE) {
        px_claim_lines(ring->data + (ring->written + offset) % PX_RING_BYTES, PX_CACHE_LINE);
    }
}

void px_ring_read(px_ring *ring, void *data, size_t bytes, const px_waiting *waiting) {
    unsigned char *next = data;
    size_t position = atomic_load_explicit(&ring->released, memory_order_relaxed);
    while (bytes > 0) {
        if (ring->published_seen == position) {
            ring->published_seen = wait_past(&ring->published, position, waiting);
        }
        const size_t piece = next_piece(bytes, position, ring->published_seen - position);
        memcpy(next, ring->data + position % PX_RING_BYTES, piece);
        position += whole_lines(piece);
        atomic_store_explicit(&ring->released, position, memory_order_release);
        next += piece;
        bytes -= piece;
    }
}
