#include "solve/crew.h"

#include "base/clock.h"
#include "curve/packing.h"
#include "solve/calibrate.h"
#include "solve/trace.h"

void px_crew_order(px_solver *solver, int rank, px_order order) {
    order.kind = PX_ORDER_JOB;
    px_order_send(solver->world, rank, order);
}

static void order_all(px_solver *solver, const px_job *job, px_order order) {
    order.job = job->id;
    for (int rank = 1; rank < px_recipe_mpi_ranks(&job->recipe); rank++) {
        px_crew_order(solver, rank, order);
    }
}

px_job *px_crew_create(px_solver *solver, px_recipe *recipe, const px_domain *domain,
                       px_error *error) {
    const px_comm *comm = &solver->world->fastest;
    const int ranks = px_recipe_mpi_ranks(recipe);
    if (ranks == 1) {
        return px_job_create(solver, recipe, domain, error);
    }
    const size_t id = ++solver->last_job_id;
    px_packet packet = {0};
    px_put(&packet, recipe, sizeof *recipe);
    px_put(&packet, recipe->plan.parts, (size_t)recipe->plan.part_count * sizeof(px_part));
    px_put_domain(&packet, domain);
    for (int rank = 1; rank < ranks; rank++) {
        px_crew_order(solver, rank, (px_order){.action = PX_ORDER_CREATE, .job = id});
        px_packet_send(&packet, comm, rank);
    }
    px_packet_free(&packet);

    px_job *job = px_job_create(solver, recipe, domain, error);
    bool ok = job != NULL;
    for (int rank = 1; rank < ranks; rank++) {
        px_error reply;
        px_recv(comm, rank, &reply, sizeof reply);
        if (ok && reply.status != PX_OK) {
            ok = px_fail(error, reply.status, "rank %d: %s", rank, reply.message);
        }
    }
    for (int rank = 1; !ok && rank < ranks; rank++) {
        px_crew_order(solver, rank, (px_order){.action = PX_ORDER_DESTROY, .job = id});
    }
    if (ok) {
        job->id = id;
    } else if (job) {
        px_job_destroy(solver, job);
    }
    return ok ? job : NULL;
}

static void serve_create(px_solver *solver, size_t id) {
    const px_comm *comm = &solver->world->fastest;
    px_error reply = {0};
    px_packet packet;
    px_recipe recipe;
    px_domain domain;
    px_domain_init(&domain);
    px_packet_recv(&packet, comm, 0);
    px_get(&packet, &recipe, sizeof recipe);
    recipe.query = (px_query){0};
    recipe.plan.parts = px_alloc((size_t)recipe.plan.part_count, sizeof(px_part));
    if (packet.failed || !recipe.plan.parts) {
        px_recipe_free(&recipe);
        (void)px_no_memory(&reply);
    } else {
        px_get(&packet, recipe.plan.parts, (size_t)recipe.plan.part_count * sizeof(px_part));
        px_get_domain(&packet, &domain);
        px_job *job = px_job_create(solver, &recipe, &domain, &reply);
        if (job) {
            job->id = id;
        }
    }
    px_send(comm, 0, &reply, sizeof reply);
    px_domain_clear(&domain);
    px_packet_free(&packet);
}

void px_crew_destroy(px_solver *solver, px_job *job) {
    if (job) {
        order_all(solver, job, (px_order){.action = PX_ORDER_DESTROY});
        px_job_destroy(solver, job);
    }
}

void px_crew_run(px_solver *solver, px_job *job, size_t count, size_t repeat) {
    order_all(solver, job, (px_order){.action = PX_ORDER_RUN, .count = count, .repeat = repeat});
    px_job_run(job, count, repeat);
}

static void get_ready(const px_solver *solver, const px_job *job) {
    const px_comm *comm = &solver->world->fastest;
    char ready = 1;
    if (job->team) {
        px_team_wake(job->team);
    }
    if (comm->rank != 0) {
        px_send(comm, 0, &ready, sizeof ready);
        return;
    }
    for (int rank = 1; rank < px_recipe_mpi_ranks(&job->recipe); rank++) {
        px_recv(comm, rank, &ready, sizeof ready);
    }
}

double px_crew_time(px_solver *solver, px_job *job, size_t count, size_t repeat, double *start) {
    order_all(solver, job,
              (px_order){.action = PX_ORDER_RUN, .timed = true, .count = count, .repeat = repeat});
    get_ready(solver, job);
    *start = px_now();
    px_job_run(job, count, repeat);
    const double seconds = px_now() - *start;
    px_solver_rest(solver);
    return seconds;
}

static void serve_job(px_solver *solver, const px_order *order) {
    px_job *job = solver->jobs;
    while (job && job->id != order->job) {
        job = job->next;
    }
    if (!job) {
        return; /* only an order to destroy a job that this rank failed to make */
    }
    if (order->action == PX_ORDER_DESTROY) {
        px_job_destroy(solver, job);
    } else if (order->action == PX_ORDER_TIMELINE) {
        px_trace_serve(solver, job, order->count);
    } else {
        if (order->timed) {
            get_ready(solver, job);
        }
        px_job_run(job, order->count, order->repeat);
    }
}

static void carry_out(void *context, const px_order *order) {
    px_solver *solver = context;
    if (order->action == PX_ORDER_ECHO) {
        px_echo(&solver->world->fastest, order->count);
    } else if (order->action == PX_ORDER_CREATE) {
        serve_create(solver, order->job);
    } else if (order->action == PX_ORDER_DEAL) {
        px_deal_serve(solver);
    } else {
        serve_job(solver, order);
    }
    if (order->timed || order->action != PX_ORDER_RUN) {
        px_solver_rest(solver);
    }
}

bool px_crew_serve(px_solver *solver, px_error *error) {
    px_orders_handle(solver->world, PX_ORDER_JOB, carry_out, solver);
    const bool ok = px_orders_serve(solver->world, error);
    px_solver_rest(solver);
    return ok;
}

bool px_crew_dismiss(px_solver *solver, bool ok, px_error *error) {
    px_solver_rest(solver);
    return px_orders_end(solver->world, ok, error);
}
