/* Rank 0 leads, and the other ranks serve its orders. A rank without an order sleeps. */
#ifndef PX_CREW_H
#define PX_CREW_H

#include "comm/orders.h"
#include "solve/job.h"

enum {
    PX_ORDER_ECHO,
    PX_ORDER_CREATE,
    PX_ORDER_RUN,
    PX_ORDER_TIMELINE,
    PX_ORDER_DESTROY,
    PX_ORDER_DEAL
};

void px_crew_order(px_solver *solver, int rank, px_order order);

/* On the other ranks: serves until px_crew_dismiss, and returns its verdict and error. */
bool px_crew_serve(px_solver *solver, px_error *error);
bool px_crew_dismiss(px_solver *solver, bool ok, px_error *error);

/* Makes the job on every rank that its recipe uses. Takes over the recipe. */
px_job *px_crew_create(px_solver *solver, px_recipe *recipe, const px_domain *domain,
                       px_error *error);
void px_crew_destroy(px_solver *solver, px_job *job); /* takes NULL too */

/* Runs the requests that were set. The job's ranks and threads stay awake for a moment. */
void px_crew_run(px_solver *solver, px_job *job, size_t count, size_t repeat);

/* The same, once every rank and thread is awake and waiting; afterwards they sleep. Returns the
 * seconds until rank 0 held the results, and sets *start to when that began. */
double px_crew_time(px_solver *solver, px_job *job, size_t count, size_t repeat, double *start);

#endif
