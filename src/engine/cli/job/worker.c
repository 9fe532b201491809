/* A worker's side of the queue. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/job/job.h"
#include "io/record/record.h"

/* Only a rank whose piece lasts this long looks for the stop file itself. */
static const double LONG_PIECE_SECONDS = 2;

static void transfer(int socket, bool sends, char *data, size_t bytes) {
    for (ssize_t moved = 0; bytes > 0; data += moved, bytes -= (size_t)moved) {
        moved = sends ? write(socket, data, bytes) : read(socket, data, bytes);
        moved = PX_MAX(moved, 0); /* only a signal can interrupt it */
    }
}

void px_queue_send(const px_file_job *job, px_side from, int rank, const void *data, size_t bytes) {
    if (rank == job->world->rank) {
        transfer(job->sockets[from], true, (void *)data, bytes);
    } else if (bytes > 0) {
        px_send(&job->world->fastest, rank, data, bytes);
    }
}

void px_queue_recv(const px_file_job *job, px_side to, int rank, void *data, size_t bytes) {
    if (rank == job->world->rank) {
        transfer(job->sockets[to], false, data, bytes);
    } else if (bytes > 0) {
        px_recv(&job->world->fastest, rank, data, bytes);
    }
}

typedef struct {
    px_file_job *job;
    px_string held[PX_HELD_PIECES], rejects;
    size_t held_count;
    double piece_started;
} worker;

static bool must_stop(void *context) {
    const worker *w = context;
    if (w->job->plan.resumable && w->job->plan.spread && w->job->world->rank != 0 &&
        px_real_seconds() > w->piece_started + LONG_PIECE_SECONDS) {
        px_stop_watch_file();
    }
    return px_stop_requested();
}

/* A string that was written is the next to be filled, so its pages are used again. */
static bool write_placed(worker *w, const px_errand *errand, px_error *error) {
    bool ok = true;
    for (size_t i = 0; i < errand->placed; i++) {
        const px_string first = *w->held;
        ok = ok && px_output_write(w->job->answers, &first, errand->offsets[i], error);
        memmove(w->held, w->held + 1, --w->held_count * sizeof first);
        w->held[w->held_count] = first;
    }
    return ok;
}

static bool compute(worker *w, const px_errand *errand, px_report *report, px_error *error) {
    px_string *answers = &w->held[w->held_count];
    answers->length = w->rejects.length = 0;
    w->piece_started = px_real_seconds();
    if (px_stop_requested()) {
        return px_stopped(error);
    }
    const bool ok = px_rows_compute(w->job->rows, errand->first, errand->end, report, answers,
                                    &w->rejects, error);
    /* The signal may also have ended the program that fills a pipe, in the middle of a row. */
    return !w->job->plan.scans && px_stop_requested() ? px_stopped(error) : ok;
}

static void carry_out(worker *w, const px_errand *errand) {
    const px_file_job *job = w->job;
    px_error error = {0};
    px_report report = {errand->piece, .synced = errand->sync};
    double start = px_real_seconds();
    report.broken = !write_placed(w, errand, &error);
    report.seconds[PX_WRITING] = px_real_seconds() - start;
    report.failed = report.broken || (errand->piece && !compute(w, errand, &report, &error));
    /* This comes after the piece, during which the disk has done most of its work. */
    if (errand->sync && job->plan.direct && !report.broken) {
        start = px_real_seconds();
        report.failed |= report.broken = !px_output_sync(job->answers, &error);
        report.seconds[PX_WRITING] += px_real_seconds() - start;
    }
    px_queue_send(job, PX_WORKER, 0, &report, sizeof report);
    if (report.failed) {
        px_queue_send(job, PX_WORKER, 0, &error, sizeof error);
    } else if (errand->piece) {
        px_queue_send(job, PX_WORKER, 0, w->rejects.data, report.rejects);
        px_queue_send(job, PX_WORKER, 0, w->held[w->held_count].data,
                      job->plan.direct ? 0 : report.answers);
        w->held_count += job->plan.direct;
    }
}

static bool lead(px_solver *solver, void *context, px_error *error) {
    (void)solver, (void)error;
    worker *w = context;
    const px_world *world = w->job->world;
    for (px_errand errand;; carry_out(w, &errand)) {
        if (world->rank == 0) {
            px_queue_recv(w->job, PX_WORKER, 0, &errand, sizeof errand);
        } else {
            px_world_recv_sleeping(world, &errand, sizeof errand, 0);
        }
        if (errand.last) {
            return true;
        }
    }
}

void *px_queue_work(void *job) {
    worker w = {.job = job};
    px_solver *solver = w.job->solver;
    solver->world->interrupt.test = must_stop;
    solver->world->interrupt.data = &w;
    px_solver_lead(solver, lead, &w, &(px_error){0});
    solver->world->interrupt.test = NULL;
    for (size_t i = 0; i < PX_HELD_PIECES; i++) {
        px_string_free(&w.held[i]);
    }
    px_string_free(&w.rejects);
    return NULL;
}
