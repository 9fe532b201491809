#include "ranks/echo.h"

#include "base/clock.h"

enum { LAST_TRIP, TRIP, STREAM }; /* the first byte of each message */

void px_echo_serve(const px_comm *comm, int partner, size_t bytes) {
    char message[PX_ECHO_MAX_BYTES];
    do {
        px_recv(comm, partner, message, bytes);
        if (message[0] != STREAM) {
            px_send(comm, partner, message, bytes);
        }
    } while (message[0] != LAST_TRIP);
}

double px_echo_trip(const px_comm *comm, int partner, size_t bytes, bool more) {
    char message[PX_ECHO_MAX_BYTES] = {more ? TRIP : LAST_TRIP};
    const double start = px_now();
    px_send(comm, partner, message, bytes);
    px_recv(comm, partner, message, bytes);
    return px_now() - start;
}

double px_echo_stream(const px_comm *comm, int partner, size_t bytes, int count) {
    const char message[PX_ECHO_MAX_BYTES] = {STREAM};
    const double start = px_now();
    for (int i = 0; i < count; i++) {
        px_send(comm, partner, message, bytes);
    }
    return (px_now() - start) / count;
}
