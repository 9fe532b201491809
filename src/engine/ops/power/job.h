/* The executor of a batch of powers. Rank 0 calls these, while the others serve its orders. */
#ifndef PX_JOB_H
#define PX_JOB_H

#include "ops/power/choose.h"
#include "ops/tasks.h"

/* For residues, it serves any modulus of as many limbs and no more bits than its domain's, of the
 * same parity. A call is a px_batch that fits the recipe's bits and count. */
typedef struct {
    px_executor executor;
    px_recipe *recipe;
    const px_schedule *schedule;
    px_worker *workers; /* one, or one per thread */
    int worker_count;
    bool ordered; /* on rank 0: the other ranks already wait for the next run's requests */
} px_job;

bool px_job_run(px_executor *executor, void *call, px_error *error);

/* Computes sorted tasks of several batches through one queue, on so many ranks. */
bool px_run_in_queue(px_solver *solver, const px_problem *problem, px_batch tasks, int ranks,
                     px_error *error);

/* For a user's split: hands each of the job's ranks or threads its packet of steps. */
bool px_job_set_steps(px_job *job, px_packet *steps, px_error *error);

/* These bracket a run of this count and repeat that is timed. The first returns once every rank and
 * thread is awake and waiting, and after the second they sleep. */
void px_job_wake(px_job *job, size_t count, size_t repeat);
void px_job_rest(px_job *job);

/* Times are seconds since rank 0 began. */
typedef void px_span_reader(void *context, int rank, const char *activity, double start,
                            double end);

/* Runs the job's latest `count` requests again, and reads out every processor's spans in order. */
bool px_trace(px_job *job, size_t count, px_span_reader *reader, void *context, px_error *error);

/* ---- Inside this folder ---- */

enum {
    PX_JOB_SET_MODULUS = PX_FIRST_OWN_ACTION,
    PX_JOB_SET_STEPS,
    PX_JOB_WAKE,
    PX_JOB_RUN,
    PX_JOB_RUN_QUEUE,
    PX_JOB_TRACE
};

static inline const px_comm *px_job_comm(const px_job *job) {
    return &job->executor.solver->world->fastest;
}

/* On each rank: wakes its threads. Rank 0 returns once every rank has done so. */
void px_job_get_ready(const px_job *job);
/* This rank's share of a run, whose requests rank 0 has set. */
void px_job_execute(px_job *job, size_t count, size_t repeat);
void px_job_serve(px_executor *executor, const px_order *order);
void px_serve_trace(px_job *job, size_t count);

#endif
