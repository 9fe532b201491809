/* The queue on rank 0: it sizes and hands out the pieces, puts their answers in order, and saves
 * checkpoints. It has a thread to itself, so no rank waits for rank 0's arithmetic. */
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/job/job.h"
#include "io/console.h"
#include "io/record/record.h"

/* A piece aims at the usual time, and takes up to the longest to fill the lanes or a sum's batch.
 */
static const double SHORTEST_SECONDS = 0.005, USUAL_SECONDS = 0.2, LONGEST_SECONDS = 20;
enum { FULL_LANES = 64, PIECE_ANSWERS = 4 << 20, PIECE_INPUT = 16 << 20 };
enum { FIRST_LINES = 256 }; /* at most, since the first row may be far cheaper than the others */
enum { WAITING_BYTES = 32 << 20 }; /* of the answers that wait on rank 0 for their turn */
/* Checkpoints come after half of the time so far, but within these bounds. */
static const double LEAST_INTERVAL = 0.05, MOST_INTERVAL = 10;

typedef struct {
    size_t first, end;
    int rank;
    bool finished;
    px_report report;
    px_string answers, rejects;
} piece;

typedef struct {
    px_errand next;
    int unanswered; /* errands */
    int unplaced;   /* pieces */
} member;

typedef struct {
    px_file_job *job;
    member *members;
    piece *ring;
    size_t handed, placed; /* pieces */
    size_t next;           /* position */
    int unanswered;
    size_t waiting_bytes;

    double line_seconds, line_bytes; /* of the latest pieces */
    bool measured;
    size_t lines, rows; /* that were computed */

    px_reach pending; /* becomes the checkpoint once every worker has synced */
    int unsynced;
    bool saving;
    double next_checkpoint;

    bool closed, whole; /* no more is handed out; every row is placed */
    bool broken;        /* no more checkpoints */
    size_t failed_piece;
} queue;

static piece *piece_at(const queue *q, size_t number) {
    return &q->ring[number % ((size_t)q->job->plan.workers * PX_HELD_PIECES)];
}

/* A wrong result goes before all else, then a failed write, then the earliest piece's failure. */
static void fail(queue *q, const px_error *error, size_t number, bool broken) {
    px_error *failure = &q->job->failure;
    number = broken ? 0 : number;
    if (!failure->status || error->status == PX_WRONG ||
        (failure->status != PX_WRONG && number < q->failed_piece)) {
        *failure = *error;
        q->failed_piece = number;
    }
    q->closed = true;
    q->broken |= broken || error->status == PX_WRONG;
}

/* ---- Sizing pieces ---- */

static double affordable_lines(const queue *q) {
    const px_file_job *job = q->job;
    const double elapsed = px_real_seconds() - job->queue_opened;
    const double aim = fmin(USUAL_SECONDS, fmax(4 * SHORTEST_SECONDS, elapsed / 4));
    const double longest = LONGEST_SECONDS / q->line_seconds;
    if (job->problem.operation->combines) {
        return fmin(longest, job->batch_rows ? (double)job->batch_rows : INFINITY);
    }
    const double room = job->plan.direct
                            ? PIECE_ANSWERS
                            : fmin(PIECE_ANSWERS, 0.5 * WAITING_BYTES / job->plan.workers);
    const double timed = fmin(aim / q->line_seconds, q->measured ? INFINITY : FIRST_LINES);
    return fmin(fmax(timed, fmin(FULL_LANES * job->width, longest)), room / q->line_bytes);
}

/* Pieces shrink towards the end, so that the workers finish together. Long rows tend to cost more,
 * so a piece is limited in bytes too. */
static double tapered_lines(const queue *q, double lines) {
    const px_input *input = &q->job->input;
    const size_t parts = 2 * (size_t)q->job->plan.workers;
    const size_t chunk = px_input_chunk_at(input, q->next);
    const size_t span =
        PX_MIN(PIECE_INPUT / input->chunk_bytes, (input->chunk_count - chunk) / parts);
    const size_t last = chunk + PX_MAX(span, 2);
    const size_t end = last < input->chunk_count ? input->chunks[last].position : input->lines;
    const size_t share = PX_MIN((input->lines - q->next) / parts, end - q->next);
    return fmin(lines, fmax((double)share, fmax(FULL_LANES, SHORTEST_SECONDS / q->line_seconds)));
}

static size_t piece_lines(const queue *q) {
    const px_file_job *job = q->job;
    const bool combines = job->problem.operation->combines;
    if (job->problem.method.cut_count > 0 || !(job->plan.scans || job->plan.resumable)) {
        const double rows = fmin(PX_BATCH_ROWS * job->width, WAITING_BYTES / q->line_bytes);
        return combines ? (size_t)1 << 40 : (size_t)fmax(rows, job->width); /* whole batches */
    }
    double lines = fmax(affordable_lines(q), job->width);
    if (!job->plan.scans) {
        return (size_t)lines;
    }
    const double share =
        fmax(1, ((double)job->input.lines - (double)job->resumed.position) / job->plan.workers);
    if (combines) { /* as many for each worker */
        return (size_t)ceil(share / ceil(share / lines));
    }
    lines = job->plan.spread ? tapered_lines(q, lines) : lines;
    /* With few sizes of batch, few plans are made. */
    return (size_t)(lines >= share ? ceil(share)
                                   : job->width * exp2(floor(log2(lines / job->width))));
}

/* A worker with short pieces has its next one at hand, and so never waits for the queue. */
static bool wants_piece(const queue *q, const member *m) {
    const px_file_job *job = q->job;
    const bool alone = job->plan.workers == 1;
    const bool ahead = job->plan.scans && q->measured &&
                       (alone || (!job->problem.operation->combines &&
                                  FULL_LANES * q->line_seconds < USUAL_SECONDS));
    return !q->closed && m->unanswered <= ahead && m->unplaced < PX_HELD_PIECES &&
           q->waiting_bytes < WAITING_BYTES;
}

/* An errand is short enough for any MPI to deliver it to a busy rank. */
static void send_errand(const queue *q, int rank, const px_errand *errand) {
    if (rank == 0) {
        px_queue_send(q->job, PX_QUEUE, 0, errand, sizeof *errand);
    } else {
        px_world_send_waking(q->job->world, rank, errand, sizeof *errand);
    }
}

static void hand_out(queue *q, int rank) {
    member *m = &q->members[rank];
    const px_file_job *job = q->job;
    if (wants_piece(q, m)) {
        m->next.first = q->next;
        q->next += piece_lines(q);
        q->closed = job->plan.scans && q->next >= job->input.lines;
        q->next = q->closed ? job->input.lines : q->next;
        m->next.piece = ++q->handed;
        m->next.end = q->next;
        *piece_at(q, q->handed) = (piece){m->next.first, q->next, .rank = rank};
        m->unplaced++;
    }
    if (m->next.piece || (m->unanswered == 0 && (m->next.placed || m->next.sync))) {
        send_errand(q, rank, &m->next);
        m->next = (px_errand){0};
        m->unanswered++;
        q->unanswered++;
    }
}

/* ---- Taking reports ---- */

/* The bytes are on their way, so without memory for them only the launcher can end the job. */
static void receive_bytes(queue *q, int rank, px_string *to, size_t bytes) {
    px_error error;
    if (bytes > 0 && !px_make_room(&to->data, &to->capacity, bytes, 1, &error)) {
        px_say("%s", error.message);
        _Exit(PX_FAILED);
    }
    px_queue_recv(q->job, PX_QUEUE, rank, to->data, bytes);
    to->length = bytes;
    q->waiting_bytes += bytes;
}

static void measure(queue *q, const piece *p) {
    const px_report *report = &p->report;
    const double lines = (double)(p->end - p->first);
    if (report->tally.rows > 0) {
        const double seconds = report->seconds[PX_READING] + report->seconds[PX_COMPUTING] +
                               report->seconds[PX_VERIFYING];
        q->line_seconds = fmax(seconds / lines, q->line_seconds / 8);
        q->line_bytes = 1 + (double)(report->answers + report->rejects) / lines;
        q->measured = true;
    }
    q->lines += p->end - p->first;
    q->rows += report->tally.rows;
}

static void take_report(queue *q, int rank, const px_report *report) {
    px_file_job *job = q->job;
    q->members[rank].unanswered--;
    q->unanswered--;
    for (int phase = 0; phase < PX_PHASES; phase++) {
        job->seconds[phase] += report->seconds[phase];
    }
    px_error error = {0};
    if (report->failed) {
        px_queue_recv(job, PX_QUEUE, rank, &error, sizeof error);
        fail(q, &error, report->piece, report->broken);
    } else if (report->piece) {
        piece *p = piece_at(q, report->piece);
        p->report = *report;
        p->finished = true;
        receive_bytes(q, rank, &p->rejects, report->rejects);
        receive_bytes(q, rank, &p->answers, job->plan.direct ? 0 : report->answers);
        q->closed |= report->ended;
        measure(q, p);
    }
    q->unsynced -= report->synced;
}

/* Returns whether there was one. The wait is short, since it cannot also watch MPI. */
static bool receive_report(queue *q, bool waits) {
    const px_file_job *job = q->job;
    const px_comm *comm = &job->world->fastest;
    px_report report;
    int rank = job->plan.spread ? comm->recv_any(comm, &report, sizeof report, false) : -1;
    struct pollfd local = {job->sockets[PX_QUEUE], .events = POLLIN};
    if (rank < 0 && poll(&local, 1, !waits ? 0 : job->plan.spread ? 1 : 100) > 0) {
        px_queue_recv(job, PX_QUEUE, rank = 0, &report, sizeof report);
    }
    if (rank >= 0) {
        take_report(q, rank, &report);
    }
    return rank >= 0;
}

/* ---- Putting answers in order ---- */

static bool write_headers(px_file_job *job, px_error *error) {
    px_reach *reach = &job->reach;
    px_string *header = &job->keep.header;
    bool ok = true;
    if (job->keep.count && reach->position == 0) {
        const char *answer = px_has_two_cells(job) ? "x,y\n" : "result\n";
        ok = px_string_add(header, answer, strlen(answer), error) &&
             px_output_write(job->answers, header, 0, error);
        reach->answers = header->length;
    }
    if (ok && job->rejects.flag && reach->tally.rejected == 0) {
        char names[] = "file,line,cause\n";
        reach->rejects = strlen(names);
        ok =
            px_output_write(&job->rejects, &(px_string){names, .length = reach->rejects}, 0, error);
    }
    return ok;
}

static bool place(queue *q, const piece *p, px_error *error) {
    px_file_job *job = q->job;
    px_reach *reach = &job->reach;
    const px_report *report = &p->report;
    member *m = &q->members[p->rank];
    const bool combines = job->problem.operation->combines;
    if (job->plan.direct) {
        m->next.offsets[m->next.placed++] = reach->answers;
    }
    const bool ok = px_output_write(&job->rejects, &p->rejects, reach->rejects, error) &&
                    (combines ? px_add_sums(&reach->sum, &p->answers, &job->requests.first, error)
                              : px_output_write(job->answers, &p->answers, reach->answers, error));
    m->unplaced--;
    reach->position = p->end;
    reach->answers += combines ? 0 : report->answers;
    reach->rejects += report->rejects;
    reach->digest = report->digest;
    reach->tally.rows += report->tally.rows;
    reach->tally.rejected += report->tally.rejected;
    reach->tally.verified += report->tally.verified;
    q->whole |= report->ended;
    return ok;
}

static void release(queue *q, piece *p) {
    q->waiting_bytes -= p->answers.length + p->rejects.length;
    px_string_free(&p->answers);
    px_string_free(&p->rejects);
}

static void place_finished(queue *q) {
    while (!q->broken && q->placed < q->handed && piece_at(q, q->placed + 1)->finished) {
        piece *p = piece_at(q, ++q->placed);
        px_error error;
        if (!place(q, p, &error)) {
            fail(q, &error, 0, true);
        }
        release(q, p);
    }
}

/* Every piece that is placed by now will be written before its worker syncs. */
static void start_checkpoint(queue *q) {
    const px_file_job *job = q->job;
    const double now = px_real_seconds();
    const bool over = q->closed && q->unanswered == 0;
    if (!job->plan.resumable || q->broken || q->saving ||
        job->reach.position == q->pending.position ||
        (!over && (q->whole || now < q->next_checkpoint))) {
        return;
    }
    q->next_checkpoint =
        now + fmin(MOST_INTERVAL, fmax(LEAST_INTERVAL, (now - job->queue_opened) / 2));
    px_string sum = q->pending.sum;
    px_error error;
    sum.length = 0;
    if (!px_add_sums(&sum, &job->reach.sum, &job->requests.first, &error)) {
        fail(q, &error, 0, true);
    }
    q->pending = job->reach;
    q->pending.sum = sum;
    q->saving = true;
    for (; q->unsynced < job->plan.workers; q->unsynced++) {
        q->members[q->unsynced].next.sync = true;
    }
}

static void finish_checkpoint(queue *q) {
    px_error error;
    if (q->saving && q->unsynced == 0) {
        q->saving = false;
        if (!q->broken && !q->whole && !px_checkpoint_save(q->job, &q->pending, false, &error)) {
            fail(q, &error, 0, true);
        }
    }
}

static void hand_out_all(queue *q) {
    start_checkpoint(q);
    for (int rank = 0; rank < q->job->plan.workers; rank++) {
        hand_out(q, rank);
    }
}

static void serve(queue *q) {
    do {
        for (bool waits = q->unanswered > 0; receive_report(q, waits);) {
            waits = false;
        }
        if (!q->closed && px_stop_requested()) {
            fail(q, &(px_error){.status = PX_STOPPED}, SIZE_MAX, false);
        }
        place_finished(q);
        hand_out_all(q);
        finish_checkpoint(q); /* it waits for the disk, so the workers are served first */
        if (q->unanswered == 0) {
            hand_out_all(q);
        }
        px_show_progress(q->job, q->lines, q->rows);
    } while (q->unanswered > 0);
}

void *px_queue_serve(void *argument) {
    px_file_job *job = argument;
    const int workers = job->plan.workers;
    queue q = {job, .next = job->reach.position, .pending.position = job->reach.position};
    q.line_seconds = job->row_seconds > 0 ? job->row_seconds : LONGEST_SECONDS;
    q.line_bytes =
        job->requests.has_first ? 40.0 * (double)mpz_size(job->requests.first.modulus) : 1;
    q.next_checkpoint = job->queue_opened + LEAST_INTERVAL;
    q.members = px_alloc((size_t)workers, sizeof *q.members);
    q.ring = px_own(q.members, px_alloc((size_t)workers * PX_HELD_PIECES, sizeof *q.ring));
    if (q.ring ? write_headers(job, &job->failure) : px_no_memory(&job->failure)) {
        serve(&q);
    }
    for (int rank = 0; rank < workers; rank++) {
        send_errand(&q, rank, &(px_errand){.last = true});
    }
    px_progress_clear();
    while (q.placed < q.handed) {
        release(&q, piece_at(&q, ++q.placed));
    }
    px_string_free(&q.pending.sum);
    px_free(q.members);
    job->answered = q.whole && !q.broken;
    return NULL;
}
