/* Inside run/: what one rank does with a job, and the orders that make it do so. */
#ifndef PX_JOB_H
#define PX_JOB_H

#include "ranks/orders.h"
#include "run/run.h"

typedef enum {
    PX_JOB_CREATE,
    PX_JOB_SET_MODULUS,
    PX_JOB_WAKE,
    PX_JOB_RUN,
    PX_JOB_RUN_QUEUE,
    PX_JOB_REST,
    PX_JOB_REPORT,
    PX_JOB_REPLAN,
    PX_JOB_TRACE,
    PX_JOB_DESTROY
} px_job_action;

/* Sends the order to each of the job's ranks but 0. */
void px_job_order(const px_job *job, px_job_action action, px_order order);

/* Makes the job on this rank, and lists it in the runner. */
px_job *px_job_build(px_runner *runner, size_t id, const px_recipe *recipe, const px_domain *domain,
                     px_error *error);
void px_job_free(px_job *job);

/* This rank's share of a run, whose requests rank 0 has set. */
void px_job_execute(px_job *job, size_t count, size_t repeat);

/* What the other ranks do on the orders of px_job_replan and px_trace. */
void px_serve_report(px_job *job);
void px_serve_replan(px_job *job);
void px_serve_trace(px_job *job, size_t count);

#endif
