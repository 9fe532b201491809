/* A count that one thread raises and others wait for. It may wrap around. */
#ifndef PX_COUNTER_H
#define PX_COUNTER_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    atomic_uint value;
    atomic_uint sleepers;
} px_counter;

/* What the thread wrote before this is visible to those that await the value. */
void px_counter_raise(px_counter *counter, unsigned value);

/* Returns when the counter has reached the value. Spins briefly unless `crowded`, then yields,
 * and sleeps instead where yielding has proved slow. */
void px_counter_await(px_counter *counter, unsigned value, bool crowded);

#endif
