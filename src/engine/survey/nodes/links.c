/* The latency between nodes, which the lowest rank of each measures. */
#include <inttypes.h>

#include "base/clock.h"
#include "ranks/echo.h"
#include "survey/nodes/run.h"

enum { WARM_UP_TRIPS = 8, FEWEST_TRIPS = 8, MOST_TRIPS = 2000 };
static const double seconds_per_size = 0.02;

/* A point of a 256-bit curve, and residues of 2048 and 8192 bits. */
static const size_t sizes[] = {96, 256, 1024};

/* One link at one size. Sent between ranks by memcpy. */
typedef struct {
    int partner;    /* a rank */
    uint64_t trips; /* 0 where there is nothing to report */
    px_timing_summary one_way;
} latency;

typedef latency node_links[PX_MAX_LINKS][PX_COUNT(sizes)];

/* Both partners call this; the lower rank gets the report. `timings` is empty scratch. */
static latency time_link(const px_comm *comm, int partner, size_t bytes, px_timings *timings) {
    if (comm->rank > partner) {
        px_echo_serve(comm, partner, bytes);
        return (latency){0};
    }
    for (int trip = 0; trip < WARM_UP_TRIPS; trip++) {
        px_echo_trip(comm, partner, bytes, true);
    }
    const double end = px_now() + seconds_per_size;
    for (int trip = 1, more = true; more; trip++) {
        more = trip < FEWEST_TRIPS || (trip < MOST_TRIPS && px_now() < end);
        px_timings_add(timings, px_echo_trip(comm, partner, bytes, more) / 2);
    }
    const uint64_t trips = timings->count;
    return (latency){partner, trips, px_timings_take(timings)};
}

static void time_links(node_links links, const px_survey_run *run, int node) {
    int partners[PX_MAX_LINKS];
    const int count = px_partners(partners, PX_MAX_LINKS, node, run->nodes);
    for (int i = 0; i < count; i++) {
        for (size_t size = 0; size < PX_COUNT(sizes); size++) {
            links[i][size] = time_link(&run->world->messages, run->leaders[partners[i]],
                                       sizes[size], run->core->timings);
        }
    }
}

static bool write_links(px_survey_run *run, int rank, node_links links, px_error *error) {
    FILE *out = run->folder.text.out;
    for (int i = 0; i < PX_MAX_LINKS; i++) {
        run->links += links[i][0].trips > 0;
        for (size_t size = 0; size < PX_COUNT(sizes) && links[i][size].trips; size++) {
            const latency *link = &links[i][size];
            fprintf(out, "%d", rank);
            px_write_cell(out, px_place_node(&run->world->places[rank]));
            px_write_cell(out, px_place_node(&run->world->places[link->partner]));
            fprintf(out, ",%zu,%s,%" PRIu64, sizes[size],
                    px_survey_timing(run, rank, link->partner), link->trips);
            px_survey_write_timings(out, &link->one_way);
        }
    }
    return px_folder_append(&run->folder, "links.csv", error);
}

/* The other ranks sleep in the agreement at the end. */
bool px_survey_links(px_survey_run *run, px_error *error) {
    const px_world *world = run->world;
    bool ok = true;
    for (int node = 0; node < run->nodes; node++) {
        const int leader = run->leaders[node];
        node_links links = {0};
        if (world->rank == leader) {
            time_links(links, run, node);
        }
        if (world->rank == leader && leader > 0) {
            px_send(&world->messages, 0, links, sizeof links);
        } else if (world->rank == 0 && leader > 0) {
            px_recv(&world->messages, leader, links, sizeof links);
        }
        ok = ok && (world->rank > 0 || write_links(run, leader, links, error));
    }
    return px_world_agree(world, ok, error);
}
