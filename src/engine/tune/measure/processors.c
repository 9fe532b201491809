/* What other processors cost and give: the time of a message, and each one's pace on the same work
 * while all of them compute. */
#include <math.h>
#include <sched.h>

#include "base/clock.h"
#include "base/stats.h"
#include "ranks/echo.h"
#include "ranks/mesh.h"
#include "tune/measure/meter.h"

enum { ECHO, PACE }; /* the actions of an order */
enum { SHORT_BYTES = 64, LONG_BYTES = 2048, ROUND_TRIPS = 16, STREAMS = 7, STREAM_LENGTH = 8 };
enum { TRIALS = 5, YIELDS = 16 };
static const double ECHO_SECONDS = 1e-3; /* at most, for each length */
/* A trial of the paces takes this share of the work's time, within these bounds. */
static const double TRIAL_SHARE = 0.002, SHORTEST_TRIAL = 1e-4, LONGEST_TRIAL = 4e-3;
static const double PACES_LAST_SECONDS = 2;
/* A processor that seems faster still has only met rank 0 at a bad moment. */
static const double FASTEST_PACE = 0.5;
/* Less than these may be noise. */
static const double CLEAR_CONTENTION = 1.25, CLEAR_DIFFERENCE = 1.05, CLEAR_STALL_SECONDS = 3e-4;

static void time_messages(double *latency, double *send, const px_comm *comm, int peer,
                          size_t bytes) {
    px_echo_trip(comm, peer, bytes, true); /* the peer may still be waking */
    const double end = px_now() + ECHO_SECONDS;
    *latency = INFINITY;
    for (int i = 0; i < ROUND_TRIPS && (i == 0 || px_now() < end); i++) {
        *latency = fmin(*latency, px_echo_trip(comm, peer, bytes, true) / 2);
    }
    /* Not the least: the first streams write to memory that the peer has never had in its cache. */
    double sends[STREAMS];
    size_t streams = 0;
    while (streams < STREAMS && (streams == 0 || px_now() < end)) {
        sends[streams++] = px_echo_stream(comm, peer, bytes, STREAM_LENGTH);
        px_echo_trip(comm, peer, bytes, true);
    }
    *send = px_median(sends, streams).median;
    px_echo_trip(comm, peer, bytes, false);
}

/* A straight line through two lengths, while the peer echoes each. */
static px_link time_path(const px_comm *comm, int peer) {
    px_link costs;
    double latency = 0;
    double send = 0;
    time_messages(&costs.latency, &costs.send, comm, peer, SHORT_BYTES);
    time_messages(&latency, &send, comm, peer, LONG_BYTES);
    costs.latency_per_byte = fmax(0, latency - costs.latency) / (LONG_BYTES - SHORT_BYTES);
    costs.send_per_byte = fmax(0, send - costs.send) / (LONG_BYTES - SHORT_BYTES);
    return costs;
}

/* The seconds of one squaring, as a mean over this many. */
static double time_squarings(size_t count) {
    enum { LIMBS = 16 };
    const mp_limb_t x[LIMBS] = {1};
    mp_limb_t square[2 * LIMBS];
    const double start = px_now();
    for (size_t i = 0; i < count; i++) {
        mpn_sqr(square, x, LIMBS);
    }
    return fmax(px_now() - start, 1e-9) / (double)count;
}

/* How long another program keeps this core at a time, or 0. A yield returns at once unless such a
 * program is waiting, and even then Linux may hand over only at every third one. A single delay
 * proves nothing, so this takes the shorter of two. */
static double time_stall(void) {
    double first = 0;
    for (int i = 0; i < YIELDS; i++) {
        const double start = px_now();
        sched_yield();
        const double stall = px_now() - start;
        if (stall > CLEAR_STALL_SECONDS && first > 0) {
            return fmin(first, stall);
        }
        first = stall > CLEAR_STALL_SECONDS ? stall : first;
    }
    return 0;
}

/* This processor's own times, in seconds per squaring. */
static px_pace time_own_pace(size_t squarings) {
    double seconds[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        seconds[i] = time_squarings(squarings);
    }
    const double usual = px_median(seconds, TRIALS).median;
    return (px_pace){usual, seconds[TRIALS - 1], time_stall()};
}

/* Each processor says that it is ready, waits for the start, and sends its times to rank 0. */
static void time_paces(px_pace *paces, const px_comm *comm, size_t squarings) {
    px_verdict(comm, comm->size, true, NULL);
    px_broadcast(comm, comm->size, &(char){0}, 1);
    const px_pace own = time_own_pace(squarings);
    if (comm->rank > 0) {
        px_send(comm, 0, &own, sizeof own);
        return;
    }
    paces[0] = own;
    for (int rank = 1; rank < comm->size; rank++) {
        px_recv(comm, rank, &paces[rank], sizeof *paces);
    }
}

/* One measurement, as each of its processors carries it out. An ECHO's `job` is rank 0's peer. */
typedef struct {
    px_order order;
    px_mesh *mesh;
    px_link *path; /* where rank 0 puts what it finds */
    px_pace *paces;
} measurement;

static void take_part(const measurement *m, const px_comm *comm) {
    if (m->order.action == PACE) {
        time_paces(m->paces, comm, m->order.count);
    } else if (m->path && comm->rank == 0) {
        *m->path = time_path(comm, (int)m->order.job);
    } else if (comm->rank == (int)m->order.job) {
        px_echo_serve(comm, 0, SHORT_BYTES);
        px_echo_serve(comm, 0, LONG_BYTES);
    }
}

void px_serve_measurement(const px_world *world, const px_order *order) {
    take_part(&(measurement){.order = *order}, &world->fastest);
}

static void take_part_as_thread(void *argument, int member) {
    const measurement *m = argument;
    const px_comm comm = px_mesh_comm(m->mesh, member);
    take_part(m, &comm);
}

static void lead_ranks(px_meter *meter, measurement m, int first, int last) {
    m.order.kind = PX_ORDER_MEASURE;
    for (int rank = first; rank <= last; rank++) {
        px_order_send(meter->world, rank, m.order);
    }
    const px_comm comm = px_comm_first(&meter->world->fastest, last + 1);
    take_part(&m, &comm);
}

static measurement echo(px_link *path, int peer) {
    return (measurement){{.action = ECHO, .job = (size_t)peer}, .path = path};
}

static bool lead_threads(px_meter *meter, measurement m, int count, px_error *error) {
    px_team *team = px_pool_team(meter->pool, count, error);
    m.mesh = team ? px_mesh_create(count, px_team_crowded(team), NULL) : NULL;
    if (!m.mesh) {
        return team && px_no_memory(error);
    }
    px_team_run(team, take_part_as_thread, &m);
    px_team_rest(team);
    px_free(m.mesh);
    return true;
}

/* Times the path to rank 1, and that to the first rank on another node if it is among these. */
static void measure_paths(px_meter *meter, int ranks) {
    const px_place *places = meter->world->places;
    px_processor_timing *timing = &meter->ranks;
    if (!timing->has_local) {
        lead_ranks(meter, echo(&timing->profile.local, 1), 1, 1);
        timing->has_local = true;
    }
    for (int rank = 1; rank < ranks && !timing->profile.first_remote; rank++) {
        if (strcmp(places[rank].host, places[0].host) != 0) {
            lead_ranks(meter, echo(&timing->profile.remote, rank), rank, rank);
            timing->profile.first_remote = rank;
        }
    }
}

const px_link *px_measure_link(px_meter *meter) {
    if (meter->world->size > 1) {
        measure_paths(meter, meter->world->size);
    }
    return px_link_among(&meter->ranks.profile, meter->world->size);
}

/* Turns the times into shares of rank 0's. Two hardware threads of one core slow each other, and a
 * virtual machine does not say which of its CPUs are such, so that is measured too. */
static void normalise(px_processor_timing *timing, int count, double alone, bool simulated) {
    const double own = timing->paces[0].usual;
    for (int i = 0; i < count; i++) {
        px_pace *pace = &timing->paces[i];
        const double usual = fmax(pace->usual / own, FASTEST_PACE);
        const bool differs = usual > CLEAR_DIFFERENCE || usual < 1 / CLEAR_DIFFERENCE;
        pace->slowest *= (differs ? usual : 1) / pace->usual;
        pace->usual = differs ? usual : 1;
    }
    timing->profile.paces = timing->paces;
    timing->profile.paced = count;
    timing->profile.contention = own > CLEAR_CONTENTION * alone && !simulated ? own / alone - 1 : 0;
}

static bool measure_paces(px_meter *meter, bool threads, int count, double trial_seconds,
                          px_error *error) {
    px_processor_timing *timing = threads ? &meter->threads : &meter->ranks;
    if (!timing->paces) {
        timing->paces =
            px_alloc((size_t)(threads ? PX_MAX_THREADS : meter->world->size), sizeof(px_pace));
    }
    if (!timing->paces) {
        return px_no_memory(error);
    }
    const double alone = fmin(time_squarings(256), time_squarings(256));
    const measurement m = {{.action = PACE, .count = 1 + (size_t)(trial_seconds / alone)},
                           .paces = timing->paces};
    if (!threads) {
        lead_ranks(meter, m, 1, count - 1);
    } else if (!lead_threads(meter, m, count, error)) {
        return false;
    }
    normalise(timing, count, alone, meter->world->simulated);
    timing->when = px_now();
    timing->trial_seconds = trial_seconds;
    return true;
}

static bool update(px_meter *meter, bool threads, int count, double work_seconds, px_error *error) {
    px_processor_timing *timing = threads ? &meter->threads : &meter->ranks;
    if (count < 2) {
        return true;
    }
    if (!threads) {
        measure_paths(meter, count);
        /* Simulated ranks do not slow each other, so one trial of all serves every rank count. */
        count = meter->world->simulated ? meter->world->size : count;
    } else if (!timing->has_local) {
        timing->has_local = lead_threads(meter, echo(&timing->profile.local, 1), count, error);
    }
    const double wanted = fmax(TRIAL_SHARE * work_seconds, meter->warm_up / (2 * TRIALS));
    /* A simulated pace has no noise, and one host computes every rank's trials. */
    const double longest = meter->world->simulated ? SHORTEST_TRIAL : LONGEST_TRIAL;
    const double trial_seconds = fmin(fmax(wanted, SHORTEST_TRIAL), longest);
    const bool current = timing->profile.paced >= count &&
                         4 * timing->trial_seconds > trial_seconds &&
                         px_now() < timing->when + PACES_LAST_SECONDS;
    return timing->has_local &&
           (current ||
            px_world_oversubscribed(meter->world, threads ? 1 : count, threads ? count : 1) ||
            measure_paces(meter, threads, count, trial_seconds, error));
}

bool px_measure_processors(px_profile *profile, px_meter *meter, int ranks, int threads,
                           double work_seconds, px_error *error) {
    const bool ok = update(meter, false, PX_MIN(ranks, meter->world->size), work_seconds, error) &&
                    update(meter, true, threads, work_seconds, error);
    profile->ranks = meter->ranks.profile;
    profile->threads = meter->threads.profile;
    return ok;
}
