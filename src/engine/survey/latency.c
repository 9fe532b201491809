#include "survey/latency.h"

#include <stdbool.h>

#include "base/clock.h"
#include "ranks/echo.h"

enum { WARM_UP_TRIPS = 8, FEWEST_TRIPS = 8, MOST_TRIPS = 2000 };
static const double seconds_per_size = 0.02;

/* A point of a 256-bit curve, and residues of 2048 and 8192 bits. */
const size_t px_latency_bytes[PX_LATENCY_SIZES] = {96, 256, 1024};

static void time_trips(const px_comm *comm, int partner, size_t bytes, px_timings *timings) {
    for (int trip = 0; trip < WARM_UP_TRIPS; trip++) {
        px_echo_trip(comm, partner, bytes, true);
    }
    const double end = px_now() + seconds_per_size;
    for (int trip = 1, more = true; more; trip++) {
        more = trip < FEWEST_TRIPS || (trip < MOST_TRIPS && px_now() < end);
        px_timings_add(timings, px_echo_trip(comm, partner, bytes, more) / 2);
    }
}

px_latency px_latency_measure(const px_comm *comm, int partner, px_timings *timings) {
    px_latency link = {.partner = comm->rank < partner ? partner : -1};
    for (size_t i = 0; i < PX_LATENCY_SIZES; i++) {
        if (comm->rank < partner) {
            time_trips(comm, partner, px_latency_bytes[i], timings);
            link.trips[i] = timings->count;
            link.one_way[i] = px_timings_take(timings);
        } else {
            px_echo_serve(comm, partner, px_latency_bytes[i]);
        }
    }
    return link;
}
