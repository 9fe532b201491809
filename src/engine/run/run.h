/* Carrying out a recipe on the ranks. Rank 0 calls these, while the others serve its orders. */
#ifndef PX_RUN_H
#define PX_RUN_H

#include "base/threads/pool.h"
#include "ranks/mesh.h"
#include "ranks/world.h"
#include "run/member.h"

/* A recipe made ready on one rank: its groups and all the memory that a run needs. */
typedef struct px_job px_job;

/* One rank's jobs. */
typedef struct {
    px_world *world;
    px_team_pool *pool;
    px_job *jobs; /* a list */
    size_t last_id;
} px_runner;

struct px_job {
    px_runner *runner;
    size_t id; /* the same on every rank */
    px_recipe recipe;
    const px_schedule *schedule;
    px_team *team; /* for the members or for their group; the pool's */
    px_mesh *mesh;
    px_member *members; /* one, or one per thread */
    int member_count;
    px_job *next;

    /* On rank 0. */
    bool ordered;   /* the other ranks already wait for the next run's requests */
    px_pace *paces; /* that the plan was made for; NULL unless its schedule follows them */
    double unreviewed_seconds;
};

/* results[i] is for tasks[i], and the batch is those i that `order` lists. */
typedef struct {
    const px_request *tasks;
    px_value *results;
    const size_t *order;
    size_t count;
} px_batch;

enum { PX_MAX_QUEUED_JOBS = 16 };

/* On every rank. The runner must stay in place. */
void px_runner_init(px_runner *runner, px_world *world, px_team_pool *pool);
void px_runner_clear(px_runner *runner);

/* Makes the job on every rank that its recipe uses. For residues, it then serves any modulus of as
 * many limbs and no more bits than the domain's, of the same parity. */
px_job *px_job_create(px_runner *runner, const px_recipe *recipe, const px_domain *domain,
                      px_error *error);
void px_job_destroy(px_job *job); /* takes NULL too */

/* Computes a batch that fits the recipe's bits and count, `repeat` times over with each result as
 * the next base. The job's ranks and threads stay awake for a moment afterwards. If the world's
 * px_cancel is cancelled, the results are arbitrary. */
bool px_job_run(px_job *job, const px_batch *batch, size_t repeat, px_error *error);

/* Computes up to PX_MAX_QUEUED_JOBS batches through one queue. Their jobs were chosen for that. */
bool px_jobs_run(px_job *const *jobs, const px_batch *batches, size_t count, px_error *error);

/* These bracket a px_job_run of this count and repeat that is timed. The first returns once every
 * rank and thread is awake and waiting, and after the second they sleep. */
void px_job_wake(px_job *job, size_t count, size_t repeat);
void px_job_rest(px_job *job);

/* Between runs: now and then compares the ranks' real times with the plan's, and plans again if
 * they have drifted. Returns true if the plan has changed. */
bool px_job_replan(px_job *job);

#endif
