/* For fewer requests than ranks, such as the parts of a power by CRT: the ranks form equal groups,
 * and each group runs the pipeline on whole requests of its own. */
#include <math.h>

#include "ops/power/schedules/schedule.h"

/* The ranks of one group, numbered from its first. */
typedef struct {
    px_comm all;
    int first;
} group_of_ranks;

static void group_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    const group_of_ranks *group = comm->state;
    px_send(&group->all, group->first + to, data, bytes);
}

static void group_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    const group_of_ranks *group = comm->state;
    px_recv(&group->all, group->first + from, data, bytes);
}

/* Rank 0 fails if any rank has. */
static void gather_failures(px_worker *worker) {
    worker->failed = !px_verdict(&worker->comm, worker->comm.size, !worker->failed, &(px_error){0});
}

/* Whether every rank of the group has the modulus. One that does not has elements of another size.
 */
static bool all_are_ready(px_worker *worker) {
    gather_failures(worker);
    px_broadcast(&worker->comm, worker->comm.size, &worker->failed, sizeof worker->failed);
    return !worker->failed;
}

/* Runs the pipeline on one request, which the first rank of this rank's group holds. */
static void run_in_group(px_worker *worker, size_t index) {
    const int size = worker->plan->group_size;
    group_of_ranks group = {worker->comm, worker->comm.rank / size * size};
    worker->comm =
        (px_comm){group.all.rank - group.first, size, group_send, group_recv, .state = &group};
    if (worker->modulus_limbs == 0 || all_are_ready(worker)) {
        px_pipeline_run_one(worker, index);
    }
    worker->comm = group.all;
}

/* A group's first rank needs the whole request, and the others only its modulus, if it has one. */
static void pass_request(px_worker *worker, size_t index, int rank) {
    const bool first = rank % worker->plan->group_size == 0;
    const size_t limbs = first ? px_request_limbs(worker) : worker->modulus_limbs;
    mp_limb_t *data = px_worker_request(worker, index + 1) - limbs;
    if (limbs > 0 && worker->comm.rank == 0) {
        px_send(&worker->comm, rank, data, limbs * sizeof *data);
    } else if (limbs > 0) {
        px_recv(&worker->comm, 0, data, limbs * sizeof *data);
    }
}

static void run_grouped(px_worker *worker, size_t count) {
    const px_comm *comm = &worker->comm;
    const int size = worker->plan->group_size;
    const size_t groups = (size_t)(comm->size / size);
    const size_t result_bytes = worker->flat_limbs * sizeof(mp_limb_t);
    for (size_t first = 0; first + (size_t)(comm->rank / size) < count; first += groups) {
        const size_t own = first + (size_t)(comm->rank / size);
        const int busy_ranks = size * (int)PX_MIN(groups, count - first);
        for (int rank = busy_ranks - 1; comm->rank == 0 && rank > 0; rank--) {
            pass_request(worker, first + (size_t)(rank / size), rank);
        }
        if (comm->rank > 0) {
            pass_request(worker, own, comm->rank);
        }
        px_worker_take_modulus(worker, own);
        run_in_group(worker, own);
        if (comm->rank > 0 && comm->rank % size == 0) {
            px_send(comm, 0, px_worker_result(worker, own), result_bytes);
        }
        for (int rank = size; comm->rank == 0 && rank < busy_ranks; rank += size) {
            px_recv(comm, rank, px_worker_result(worker, first + (size_t)(rank / size)),
                    result_bytes);
        }
        px_worker_stamp(worker, first, comm->rank == 0 ? (size_t)(busy_ranks / size) : 0);
    }
    if (worker->modulus_limbs > 0) { /* a group that could not set one up has sent no true result */
        gather_failures(worker);
    }
}

static void plan_grouped(px_plan *plan, const px_query *query) {
    const int groups = (int)PX_MIN(query->count, (size_t)PX_MAX(query->ranks / 2, 1));
    px_query one = *query;
    one.count = 1;
    one.ranks = query->ranks / groups;
    one.paces = NULL;
    px_pipeline.plan(plan, &one);
    plan->group_size = plan->ranks;
    plan->ranks *= groups;
    double slowest = 1;
    for (int rank = 0; rank < plan->ranks; rank += plan->group_size) {
        slowest = fmax(slowest, px_pace_of(query, rank));
    }
    const double passing =
        groups > 1 ? 2 * px_element_arrival(query) + plan->ranks * px_element_send(query) : 0;
    plan->seconds =
        (double)px_ceil_div(query->count, (size_t)groups) * (slowest * plan->seconds + passing);
    plan->slack = groups > 1 ? 0 : plan->slack;
}

const px_schedule px_grouped = {
    .name = "grouped",
    .summary = "few requests: groups of ranks, each a pipeline on requests of its own",
    .needs_digits = true,
    .automatic = true,
    .special = true,
    .mixes_moduli = true,
    .plan = plan_grouped,
    .run = run_grouped,
    .state_bytes = px_pipeline_state_bytes,
};
