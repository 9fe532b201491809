/* A recipe made ready on one rank: its groups and all the memory that a run needs. */
#ifndef PX_JOB_H
#define PX_JOB_H

#include "comm/mesh.h"
#include "solve/recipe.h"

struct px_job {
    size_t id; /* the same on every rank; 0 if only this rank has the job */
    px_recipe recipe;
    px_domain domain;
    const px_schedule *schedule;
    px_team *team; /* for the lanes or for their group; the solver's */
    px_mesh *mesh;
    px_lane *lanes; /* one, or one per thread */
    int lane_count;
    px_job *next;
};

/* Takes over the recipe, also on failure. The solver lists the job until it is destroyed. */
px_job *px_job_create(px_solver *solver, px_recipe *recipe, const px_domain *domain,
                      px_error *error);
void px_job_destroy(px_solver *solver, px_job *job);

/* Runs the first `count` requests, `repeat` times over: each result is the next base. */
void px_job_run(px_job *job, size_t count, size_t repeat);

/* A lane over a group that it does not own. False if out of memory; clear it in any case. */
bool px_lane_init(px_lane *lane, px_group *group, const px_recipe *recipe, const px_domain *domain);
void px_lane_clear(px_lane *lane);

/* On rank 0's first lane. The request is reduced, and fits the recipe's bits and count. */
void px_lane_set(px_lane *lane, size_t index, const px_request *request);

#endif
