/* Timing messages between two processors: one sends them, and its partner sends them back. */
#ifndef PX_ECHO_H
#define PX_ECHO_H

#include <stdbool.h>

#include "ranks/comm.h"

/* Both sides state the same length, from 1 to this many bytes. */
enum { PX_ECHO_MAX_BYTES = 1 << 13 };

/* Answers the partner's px_echo_trip and px_echo_stream, until a trip says that no more follow. */
void px_echo_serve(const px_comm *comm, int partner, size_t bytes);

/* The seconds of one round trip. */
double px_echo_trip(const px_comm *comm, int partner, size_t bytes, bool more);

/* The seconds that the sender spends on each of `count` messages in a row, which get no answer. */
double px_echo_stream(const px_comm *comm, int partner, size_t bytes, int count);

#endif
