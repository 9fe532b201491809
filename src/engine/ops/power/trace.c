#include "ops/power/trace.h"

#include <math.h>

#include "base/clock.h"

enum { MOST_EVENTS = 1 << 14 /* later ones count as computing */, ALIGNING_TRIPS = 8 };

typedef struct {
    double start, end;
    bool sending;
} event;

/* Stands in for a worker's communicator, and notes every call. */
typedef struct {
    px_comm inner;
    event *events;
    size_t count, room;
} recorder;

static void note(recorder *r, double start, bool sending) {
    if (r->count < r->room) {
        r->events[r->count++] = (event){start, px_now(), sending};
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

static void attach(recorder *r, px_worker *worker) {
    *r = (recorder){.inner = worker->comm, .events = px_alloc(MOST_EVENTS, sizeof(event))};
    r->room = r->events ? MOST_EVENTS : 0;
    for (size_t i = 0; i < r->room; i++) {
        r->events[i].start = -1; /* no page fault in the run */
    }
    worker->comm = (px_comm){r->inner.rank, r->inner.size,    recorded_send, recorded_recv, r,
                             recorded_post, recorded_recv_any};
}

static void detach(recorder *r, px_worker *worker) {
    worker->comm = r->inner;
    px_free(r->events);
}

/* How far a rank's clock is ahead of ours, from the quickest of a few round trips. */
static double clock_lead(const px_comm *comm, int rank) {
    double quickest = INFINITY;
    double lead = 0;
    for (int i = 0; i < ALIGNING_TRIPS; i++) {
        double theirs = 0;
        const double before = px_now();
        px_send(comm, rank, &theirs, sizeof theirs);
        px_recv(comm, rank, &theirs, sizeof theirs);
        const double after = px_now();
        if (after - before < quickest) {
            quickest = after - before;
            lead = theirs - (before + after) / 2;
        }
    }
    return lead;
}

void px_serve_trace(px_job *job, size_t count) {
    const px_comm *comm = px_job_comm(job);
    recorder r;
    attach(&r, &job->members->worker);
    if (job->executor.team) {
        px_team_wake(job->executor.team);
    }
    for (int i = 0; i < ALIGNING_TRIPS; i++) {
        double now = 0;
        px_recv(comm, 0, &now, sizeof now);
        now = px_now();
        px_send(comm, 0, &now, sizeof now);
    }
    px_job_execute(job, count, 1);
    char wanted = 0;
    px_recv(comm, 0, &wanted, sizeof wanted);
    px_packet packet = {.failed = !r.events};
    px_put(&packet, r.events, r.count * sizeof(event));
    px_packet_send(&packet, comm, 0);
    px_packet_free(&packet);
    detach(&r, &job->members->worker);
}

typedef struct {
    px_span_reader *read;
    void *context;
} sink;

/* The gaps between events are computation. Returns when the last event ended. */
static double read_out(sink out, int rank, const event *events, size_t count, double origin) {
    double at = 0;
    for (size_t i = 0; i < count; i++) {
        const double start = rank > 0 && i == 0 ? 0 : fmax(at, events[i].start - origin);
        const double end = fmax(start, events[i].end - origin);
        if (start > at) {
            out.read(out.context, rank, "compute", at, start);
        }
        out.read(out.context, rank, events[i].sending ? "message" : "wait", start, end);
        at = end;
    }
    return at;
}

bool px_trace(px_job *job, size_t count, px_span_reader *reader, void *context, px_error *error) {
    const px_comm *comm = px_job_comm(job);
    const int ranks = job->executor.object.ranks;
    const sink out = {reader, context};
    double *leads = px_alloc((size_t)ranks, sizeof *leads);
    if (!leads) {
        return px_no_memory(error);
    }
    bool ok = true;
    recorder recorders[PX_MAX_THREADS];
    const int members = job->member_count;
    for (int i = 0; i < members; i++) {
        attach(&recorders[i], &job->members[i].worker);
        ok = ok && recorders[i].events;
    }
    px_executor_order(&job->executor,
                      (px_order){.action = PX_JOB_TRACE, .timed = true, .count = count});
    for (int rank = 1; rank < ranks; rank++) {
        leads[rank] = clock_lead(comm, rank);
    }
    if (job->executor.team) {
        px_team_wake(job->executor.team);
    }
    const double origin = px_now();
    px_job_execute(job, count, 1);
    const double end = px_now() - origin;
    px_pool_rest(&job->executor.solver->pool);

    for (int i = 0; i < members; i++) {
        const double last = read_out(out, i, recorders[i].events, recorders[i].count, origin);
        if (i == 0) {
            reader(context, 0, "compute", last, end);
        }
        detach(&recorders[i], &job->members[i].worker);
    }
    for (int rank = 1; rank < ranks; rank++) {
        px_packet packet;
        const char wanted = 1;
        px_send(comm, rank, &wanted, sizeof wanted);
        px_packet_recv(&packet, comm, rank);
        ok = ok && !packet.failed;
        read_out(out, rank, (const event *)packet.bytes, packet.length / sizeof(event),
                 origin + leads[rank]);
        px_packet_free(&packet);
    }
    px_free(leads);
    return ok || px_no_memory(error);
}
