/* Planning again from the times of real requests, as Lara et al. (2012) suggest for phi. A rank's
 * pace is its time of computing over the plan's time for it, as a share of the same for rank 0. */
#include <math.h>

#include "base/rng.h"
#include "base/stats.h"
#include "run/job.h"

/* A review needs this many runs and seconds since the last, or else two runs that were long. */
enum { FEWEST_RUNS = 5 };
static const double REVIEW_SECONDS = 5e-3;
static const double LONG_REVIEW_SECONDS = 0.2;
static const double CLEAR_DRIFT = 1.04;

/* The median of the latest runs, so that a disturbed one decides nothing. Starts a new series. */
static double take_busy_seconds(px_member *member) {
    const size_t count = PX_MIN(member->timed_runs, PX_TIMED_RUNS);
    member->timed_runs = 0;
    return px_median(member->busy, count).median;
}

void px_serve_report(px_job *job) {
    const double seconds = take_busy_seconds(job->members);
    px_send(&job->members->worker.comm, 0, &seconds, sizeof seconds);
}

void px_serve_replan(px_job *job) {
    const px_comm *comm = &job->members->worker.comm;
    px_plan *plan = &job->recipe.plan;
    px_recv(comm, 0, &plan->part_count, sizeof plan->part_count);
    px_recv(comm, 0, plan->parts, (size_t)plan->part_count * sizeof *plan->parts);
    px_recv(comm, 0, plan->assignments, (size_t)plan->ranks * sizeof *plan->assignments);
}

static void send_plan(const px_job *job) {
    const px_comm *comm = &job->members->worker.comm;
    const px_plan *plan = &job->recipe.plan;
    px_job_order(job, PX_JOB_REPLAN, (px_order){0});
    for (int rank = 1; rank < px_recipe_mpi_ranks(&job->recipe); rank++) {
        px_send(comm, rank, &plan->part_count, sizeof plan->part_count);
        px_send(comm, rank, plan->parts, (size_t)plan->part_count * sizeof *plan->parts);
        px_send(comm, rank, plan->assignments, (size_t)plan->ranks * sizeof *plan->assignments);
    }
}

/* Sets each rank's newly measured pace in `slowest`. Returns whether any is clearly not `usual`. */
static bool collect_paces(px_job *job) {
    const px_plan *plan = &job->recipe.plan;
    const double own = take_busy_seconds(job->members) / plan->assignments[0].seconds;
    bool drifted = false;
    px_job_order(job, PX_JOB_REPORT, (px_order){0});
    for (int rank = 1; rank < plan->ranks; rank++) {
        px_pace *pace = &job->paces[rank];
        double busy = 0;
        if (job->recipe.on_threads) {
            busy = take_busy_seconds(&job->members[rank]);
        } else {
            px_recv(&job->members->worker.comm, rank, &busy, sizeof busy);
        }
        const double measured = busy / plan->assignments[rank].seconds / own;
        /* A rank whose part was empty has shown nothing. */
        pace->slowest = isfinite(measured) && measured > 0 ? measured : pace->usual;
        drifted |= fabs(log(pace->slowest / pace->usual)) > log(CLEAR_DRIFT);
    }
    return drifted;
}

/* A number that changes with any cut, window or assignment. */
static uint64_t fingerprint(const px_plan *plan) {
    uint64_t sum = 0;
    for (int i = 0; i < plan->part_count; i++) {
        const px_part *part = &plan->parts[i];
        sum = px_rng_make(sum, part->end << 24 ^ (uint64_t)part->rank << 4 ^ (uint64_t)part->window)
                  .state;
    }
    return sum;
}

bool px_job_replan(px_job *job) {
    px_recipe *recipe = &job->recipe;
    const size_t runs = job->members->timed_runs;
    if (runs < 2 ||
        job->unreviewed_seconds < (runs < FEWEST_RUNS ? LONG_REVIEW_SECONDS : REVIEW_SECONDS)) {
        return false;
    }
    job->unreviewed_seconds = 0;
    if (!collect_paces(job)) {
        return false;
    }
    for (int rank = 1; rank < recipe->plan.ranks; rank++) {
        job->paces[rank].usual = job->paces[rank].slowest;
    }
    px_query query = recipe->query;
    query.paces = job->paces;
    query.ranks = recipe->plan.ranks;
    query.keep_empty_parts = true;
    const uint64_t former = fingerprint(&recipe->plan);
    job->schedule->plan(&recipe->plan, &query);
    if (fingerprint(&recipe->plan) == former) {
        return false;
    }
    send_plan(job);
    return true;
}
