/* Seeded work with --prepared or --local: what a user's ranks would hold is put there first. */
#include "ops/local.h"
#include "ops/msm/msm.h"
#include "ops/tasks.h"

enum { PLACE, SOLVE }; /* the actions of an order */

/* One rank's own terms of every request. */
typedef struct {
    px_object object;
    px_local local;
    px_domain domain;
    px_term_source handle;
    px_problem problem;
    px_prepared_spec spec; /* with no memory unless the terms are to be prepared */
    px_task_list terms;    /* with room for the results */
    bool lacks_memory;
} holder;

static void clear(void *object) {
    holder *h = object;
    px_tasks_free(&h->terms);
    px_free(h->handle.prepared);
    px_solver_close(h->local.alone);
    px_domain_clear(&h->domain);
}

static px_object *build(const px_object *head, px_packet *description, bool *ok, px_error *error) {
    holder *h = px_new(sizeof *h, clear, error);
    if ((*ok = h != NULL)) {
        h->object = *head;
        px_domain_init(&h->domain);
        px_get_domain(description, &h->domain);
        h->handle = (px_term_source){&h->domain, .at = px_request_term};
        h->problem = (px_problem){&px_msm, h->domain.kind == PX_RESIDUES ? &px_modexp : &px_kp,
                                  .handle = &h->handle};
        px_get(description, &h->problem.method, sizeof h->problem.method);
        px_get(description, &h->spec, sizeof h->spec);
        h->problem.method.ranks = 1;
    }
    return (px_object *)h;
}

static void put_terms(px_packet *packet, const px_problem *problem, size_t rank, size_t ranks) {
    const size_t first = px_ceil_div(problem->terms * rank, ranks);
    const size_t terms = px_ceil_div(problem->terms * (rank + 1), ranks) - first;
    px_put(packet, (size_t[]){problem->count, terms}, 2 * sizeof terms);
    for (size_t i = 0; i < problem->count * terms; i++) {
        const px_request *term = &problem->requests[i / terms * problem->terms + first + i % terms];
        px_put_value(packet, &term->base);
        px_put_number(packet, term->k);
    }
}

static void get_terms(holder *h, px_packet *packet) {
    px_problem *problem = &h->problem;
    px_get(packet, &problem->count, sizeof problem->count);
    px_get(packet, &problem->terms, sizeof problem->terms);
    const size_t all_terms = problem->count * problem->terms;
    h->lacks_memory =
        packet->failed || !px_tasks_reserve(&h->terms, PX_MAX(all_terms, problem->count));
    for (size_t i = 0; !h->lacks_memory && i < all_terms; i++) {
        px_get_value(packet, &h->terms.tasks[i].base);
        px_get_number(packet, h->terms.tasks[i].k);
    }
    h->handle.terms = h->terms.tasks;
    problem->results = h->terms.results;
    px_packet_free(packet);
}

/* With the bases of the first request, unless that has been done. */
static bool prepare(px_solver *solver, px_problem *problem, const px_prepared_spec *spec,
                    px_error *error) {
    px_term_source *handle = problem->handle;
    if (!handle->prepared) {
        handle->prepared = px_prepared_open(solver, problem, *handle, spec, error);
    }
    if (handle->prepared) {
        px_prepared_serve(handle->prepared, problem);
    }
    return handle->prepared != NULL;
}

static bool place_alone(px_solver *alone, void *object, px_error *error) {
    holder *h = object;
    h->local = (px_local){alone, .domain = &h->domain};
    return h->lacks_memory ? px_no_memory(error)
                           : !h->spec.memory || prepare(alone, &h->problem, &h->spec, error);
}

static bool solve_alone(px_solver *alone, void *object, px_error *error) {
    holder *h = object;
    h->local = (px_local){alone, &h->domain, h->problem.results, .count = h->problem.count};
    return px_msm_solve(alone, &h->problem, error);
}

static bool take_part(holder *h, px_leader *leader, px_error *error) {
    return px_local_run(&h->local, (px_solver *)h->object.registry, h->object.ranks, leader, h,
                        error);
}

static void serve(px_object *object, const px_order *order) {
    if (order->action == PLACE) {
        px_packet packet;
        px_packet_recv(&packet, &object->registry->world->fastest, 0);
        get_terms((holder *)object, &packet);
    }
    take_part((holder *)object, order->action == PLACE ? place_alone : solve_alone, &(px_error){0});
}

const px_object_type px_local_terms = {build, serve};

bool px_solve_placed(px_object *object, const px_problem *problem, px_error *error) {
    holder *h = (holder *)object;
    px_object_order(object, 1, object->ranks, (px_order){.action = SOLVE});
    const bool ok = take_part(h, solve_alone, error);
    for (size_t i = 0; ok && i < problem->count; i++) {
        px_value_swap(&problem->results[i], &h->problem.results[i]);
    }
    return ok;
}

static bool place_terms(px_object *object, const px_problem *problem, px_error *error) {
    px_object_order(object, 1, object->ranks, (px_order){.action = PLACE});
    for (int rank = object->ranks - 1; rank >= 0; rank--) {
        PX_SCOPED(px_packet, packet);
        put_terms(&packet, problem, (size_t)rank, (size_t)object->ranks);
        if (rank > 0) {
            px_packet_send(&packet, &object->registry->world->fastest, rank);
        } else {
            get_terms((holder *)object, &packet);
        }
    }
    return take_part((holder *)object, place_alone, error);
}

static void clear_handle(void *handle) {
    px_free(((px_term_source *)handle)->prepared);
    px_object_destroy(((px_term_source *)handle)->placed);
}

bool px_msm_place(px_problem *problem, px_solver *solver, const px_sample *sample,
                  px_error *error) {
    const px_method *method = &problem->method;
    const px_work work = {sample->workload, &sample->domain, .bits = sample->bits};
    const px_prepared_spec spec = {sample->bits, .memory = sample->prepared * PX_TABLE_MEMORY};
    if (!sample->prepared && !sample->local) {
        return true;
    }
    px_term_source *handle = problem->handle =
        problem->handle ? problem->handle : px_new(sizeof *handle, clear_handle, error);
    if (!handle) {
        return false;
    }
    handle->domain = &sample->domain;
    handle->at = px_request_term;
    handle->terms = problem->requests;
    if (!sample->local) {
        return prepare(solver, problem, &spec, error);
    }
    if (!handle->placed && px_msm_check_method(solver, method, &work, true, error)) {
        px_packet description = {0};
        px_put_domain(&description, &sample->domain);
        px_put(&description, method, sizeof *method);
        px_put(&description, &spec, sizeof spec);
        const int ranks = px_method_is_serial(method) ? 1
                          : method->ranks             ? method->ranks
                                                      : solver->world->size;
        handle->placed =
            px_object_create(&solver->registry, &px_local_terms, ranks, &description, error);
    }
    return handle->placed && place_terms(handle->placed, problem, error);
}
