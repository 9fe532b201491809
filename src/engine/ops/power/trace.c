/* A timeline of one untimed run: when each processor computed, waited and sent. */
#include <math.h>

#include "base/clock.h"
#include "ops/power/job.h"

enum { MOST_EVENTS = 1 << 14 /* later ones count as computing */, ALIGNING_TRIPS = 8 };

typedef struct {
    double start, end;
    bool sending;
} event;

/* Stands in for a worker's communicator, and notes every call. */
typedef struct {
    px_comm inner;
    px_packet events;
} recorder;

static void note(recorder *r, double start, bool sending) {
    if (r->events.length < MOST_EVENTS * sizeof(event)) {
        px_put(&r->events, &(event){start, px_now(), sending}, sizeof(event));
    }
}

static void recorded_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    recorder *r = comm->state;
    const double start = px_now();
    px_send(&r->inner, to, data, bytes);
    note(r, start, true);
}

static void recorded_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    recorder *r = comm->state;
    const double start = px_now();
    px_recv(&r->inner, from, data, bytes);
    note(r, start, false);
}

static void recorded_post(const px_comm *comm, int to, const void *data, size_t bytes) {
    recorder *r = comm->state;
    const double start = px_now();
    r->inner.post(&r->inner, to, data, bytes);
    note(r, start, true);
}

static int recorded_recv_any(const px_comm *comm, void *data, size_t bytes, bool wait) {
    recorder *r = comm->state;
    const double start = px_now();
    const int from = r->inner.recv_any(&r->inner, data, bytes, wait);
    if (from >= 0) {
        note(r, start, false);
    }
    return from;
}

/* This rank's share of the run, with a recorder for each worker. Returns when it began and ended.
 */
static event record(px_job *job, recorder *recorders, size_t count) {
    for (int i = 0; i < job->worker_count; i++) {
        recorder *r = &recorders[i];
        *r = (recorder){job->workers[i].comm, {0}};
        for (size_t j = 0; j < MOST_EVENTS; j++) { /* so that the run meets no page fault */
            px_put(&r->events, &(event){0}, sizeof(event));
        }
        r->events.length = 0;
        job->workers[i].comm =
            (px_comm){r->inner.rank, r->inner.size,    recorded_send, recorded_recv, r,
                      recorded_post, recorded_recv_any};
    }
    px_job_get_ready(job);
    event run = {.start = px_now()};
    px_job_execute(job, count, 1);
    run.end = px_now();
    for (int i = 0; i < job->worker_count; i++) {
        job->workers[i].comm = recorders[i].inner;
    }
    return run;
}

/* How far a rank's clock is ahead of ours. Each round trip bounds that from both sides. Ranks on
 * one node read the same clock, so the lead is 0 if the bounds allow it. */
static double clock_lead(const px_comm *comm, int rank) {
    double least = -INFINITY;
    double most = INFINITY;
    for (int i = 0; i < ALIGNING_TRIPS; i++) {
        double theirs = 0;
        const double before = px_now();
        px_send(comm, rank, &theirs, sizeof theirs);
        px_recv(comm, rank, &theirs, sizeof theirs);
        least = fmax(least, theirs - px_now());
        most = fmin(most, theirs - before);
    }
    return least <= 0 && most >= 0 ? 0 : (least + most) / 2;
}

/* The run's start on another rank's clock. On busy cores a trip can outlast the whole run, so the
 * run bounds it too: the rank hears nothing before the start, and sends nothing after the end. */
static double start_there(event run, double lead, const px_packet *packet) {
    const event *events = (const event *)packet->bytes;
    const size_t count = packet->length / sizeof(event);
    for (size_t i = 0; i < count; i++) {
        lead = events[i].sending ? fmax(lead, events[i].start - run.end) : lead;
    }
    return fmin(run.start + lead, count > 0 ? events[0].end : INFINITY);
}

void px_serve_trace(px_job *job, size_t count) {
    const px_comm *comm = px_job_comm(job);
    recorder r;
    record(job, &r, count);
    for (int i = 0; i < ALIGNING_TRIPS; i++) {
        double now = 0;
        px_recv(comm, 0, &now, sizeof now);
        now = px_now();
        px_send(comm, 0, &now, sizeof now);
    }
    px_packet_send(&r.events, comm, 0);
    px_packet_free(&r.events);
}

bool px_trace(px_job *job, size_t count, px_span_reader *reader, void *context, px_error *error) {
    recorder recorders[PX_MAX_THREADS];
    px_executor_order(&job->executor,
                      (px_order){.action = PX_JOB_TRACE, .timed = true, .count = count});
    const event run = record(job, recorders, count);
    px_pool_rest(&job->executor.solver->pool);
    bool ok = true;
    for (int rank = 0; rank < job->recipe->plan.ranks; rank++) {
        PX_SCOPED(px_packet, packet);
        double origin = run.start;
        if (rank < job->worker_count) {
            packet = recorders[rank].events;
        } else {
            const double lead = clock_lead(px_job_comm(job), rank);
            px_packet_recv(&packet, px_job_comm(job), rank);
            origin = start_there(run, lead, &packet);
        }
        double at = 0; /* the gaps between events are computation */
        for (size_t i = 0; i < packet.length / sizeof(event); i++) {
            const event *e = (const event *)packet.bytes + i;
            const double start = rank > 0 && i == 0 ? 0 : fmax(at, e->start - origin);
            if (start > at) {
                reader(context, rank, "compute", at, start);
            }
            at = fmax(start, e->end - origin);
            reader(context, rank, e->sending ? "message" : "wait", start, at);
        }
        if (rank == 0) {
            reader(context, 0, "compute", at, run.end - origin);
        }
        ok = ok && !packet.failed;
    }
    return ok || px_no_memory(error);
}
