/* A command that computes, from one request to billions of rows.
 *
 * *Workers* take *pieces*, which are ranges of positions, from a queue on rank 0. A worker reads,
 * checks, computes and formats its piece, a batch at a time, and reports the length of the answers.
 * Once all earlier lengths are known, the queue tells it where in the draft to write them. So the
 * draft grows in order, and all that a later launch needs is one checkpoint: so many lines have
 * given so many bytes. Only rejects, partial sums and answers for a stream go to rank 0.
 *
 * In a job that is *spread*, every rank is a worker with a solver of its own. Otherwise rank 0 is
 * the only one, and leads the others through each batch. That suits few rows, a named schedule,
 * and input that only rank 0 can read. */
#ifndef PX_FILE_JOB_H
#define PX_FILE_JOB_H

#include "cli/job/input.h"
#include "io/csv/requests.h"
#include "io/output.h"
#include "ops/verify.h"

typedef enum { PX_READING, PX_COMPUTING, PX_VERIFYING, PX_WRITING, PX_PHASES } px_phase;

typedef struct {
    size_t rows, rejected, verified;
} px_row_counts;

/* How far a job has come. */
typedef struct {
    size_t position;
    size_t answers, rejects; /* bytes */
    px_row_counts tally;
    uint64_t digest; /* of the input before the position; kept up only without a scan */
    px_string sum;   /* of the rows so far, in flat form; empty before the first */
} px_reach;

/* The columns of --keep. The line reader fills `verbatim`. */
typedef struct {
    px_string verbatim;
    px_string names;  /* each terminated */
    px_string header; /* the names as cells, each followed by a comma */
    size_t count;
    struct px_span *spans;
    size_t capacity;
} px_keep;

typedef struct px_rows px_rows;

/* Sets the members down to `args` on every rank. The others start as 0. */
typedef struct {
    px_problem problem; /* the operation, the workload and the method */
    px_requests requests;
    px_verifier verifier;
    bool verifies_by_time;
    px_output *answers; /* on rank 0 */
    const px_args *args;

    px_input input;
    px_keep keep;
    px_output rejects;
    const px_world *world;
    px_solver *solver; /* the worker's */
    px_rows *rows;
    struct {
        bool resumable; /* the answers go to a draft */
        bool scans, spread;
        bool direct; /* the workers write into the draft */
        int workers;
    } plan;    /* sent between ranks by memcpy */
    int width; /* the ranks that compute one worker's batches */

    /* What the first row suggests, until pieces have been measured; 0 if it was not seen. */
    double row_seconds;
    size_t batch_rows;

    /* On rank 0. */
    px_reach reach, resumed; /* the latter has no sum */
    double started, queue_opened;
    bool on_terminal;
    int sockets[2];            /* the queue's end and the worker's, which are two threads */
    bool answered;             /* every row was */
    px_error failure;          /* otherwise, of the earliest piece */
    double seconds[PX_PHASES]; /* of all workers */
} px_file_job;

/* Collective. Frees the job. */
bool px_file_job_run(px_file_job *job, px_solver *solver, px_error *error);

/* ---- Kept columns: keep.c ---- */

bool px_keep_open(px_keep *keep, const px_args *args, px_error *error);
/* Adds the cells of the current row, each followed by a comma. */
bool px_keep_row(px_string *out, px_keep *keep, const px_csv *csv, px_error *error);
void px_keep_free(px_keep *keep);

/* Whether --keep gives an answer the columns x and y. */
static inline bool px_has_two_cells(const px_file_job *job) {
    return job->keep.count && job->problem.workload->on_curves && job->requests.format < PX_SEC1;
}

/* ---- Pieces: batch.c ---- */

/* From a worker to the queue. The bytes that the queue takes, and any error, follow it. */
typedef struct {
    size_t piece; /* its number, from 1; 0 if the worker had none */
    size_t answers, rejects;
    px_row_counts tally;
    uint64_t digest;
    double seconds[PX_PHASES];
    bool ended; /* no row follows */
    bool synced;
    bool failed, broken; /* the latter if a write failed, so that the draft has a gap */
} px_report;

enum { PX_BATCH_ROWS = 4096 }; /* at most, for each rank */

/* A worker's memory, which px_free releases. */
px_rows *px_rows_create(px_file_job *job, px_error *error);
/* Reads the first sound row before the position `end`, which decides the curve or modulus of a sum,
 * the operation's handle and the first estimates. */
bool px_rows_begin(px_rows *rows, size_t end, px_error *error);
/* Inside a leader. The answers are text, or a partial sum in flat form. */
bool px_rows_compute(px_rows *rows, size_t first, size_t end, px_report *report, px_string *answers,
                     px_string *rejects, px_error *error);
/* Adds one flat value to another. Either may be empty. */
bool px_add_sums(px_string *sum, const px_string *part, const px_domain *domain, px_error *error);

/* ---- The queue: queue.c and worker.c ---- */

enum { PX_HELD_PIECES = 8 }; /* the most that a worker has taken and not yet written */

/* From the queue to a worker, which answers all but the last with a px_report. */
typedef struct {
    size_t piece, first, end;
    size_t placed, offsets[PX_HELD_PIECES]; /* for the earliest pieces that the worker holds */
    bool sync;                              /* then get all that it has written onto the disk */
    bool last;
} px_errand;

/* Messages between the queue and a worker. `rank` is the other side's. */
typedef enum { PX_QUEUE, PX_WORKER } px_side;
void px_queue_send(const px_file_job *job, px_side from, int rank, const void *data, size_t bytes);
void px_queue_recv(const px_file_job *job, px_side to, int rank, void *data, size_t bytes);

/* The two sides, as the functions of threads. The worker carries out errands until the last, and
 * its failures go to the queue. That returns once the workers are dismissed. */
void *px_queue_work(void *job);
void *px_queue_serve(void *job);

/* ---- On rank 0: checkpoint.c and progress.c ---- */

/* Sets the job's reach from the checkpoint, or else starts new drafts. */
bool px_checkpoint_load(px_file_job *job, px_error *error);
/* The drafts are on the disk as far as `reach`. If the input is `mendable`, a later launch compares
 * only the part that is done. */
bool px_checkpoint_save(px_file_job *job, const px_reach *reach, bool mendable, px_error *error);
/* After this, a failure discards the drafts. */
void px_checkpoint_remove(px_file_job *job);

/* A number with commas: `px_with_commas(n).text`. */
px_figure px_with_commas(size_t number);

/* Call often. So many lines and rows have been computed, in any order, since the queue opened. */
void px_show_progress(const px_file_job *job, size_t lines, size_t rows);
void px_show_summary(const px_file_job *job);

#endif
