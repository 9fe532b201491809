#include "ops/power/schedules/split.h"

/* The arithmetic is chosen as for one rank, and every rank gets the whole scalar. */
static void plan_split(px_plan *plan, const px_query *query) {
    px_plan_whole(plan, query);
    for (; plan->ranks < query->ranks; plan->ranks++) {
        plan->assignments[plan->ranks] = (px_assignment){0};
    }
}

static size_t state_bytes(const px_worker *worker) {
    size_t places = 0;
    for (size_t i = 0; i < worker->steps.length / sizeof(px_step); i++) {
        places = PX_MAX(places, ((const px_step *)worker->steps.bytes)[i].r + (size_t)1);
    }
    return places * px_element_bytes(worker);
}

bool px_worker_take_steps(px_worker *worker, px_packet *steps, px_error *error) {
    px_packet_free(&worker->steps);
    worker->steps = *steps;
    worker->steps.position = 0;
    *steps = (px_packet){0};
    px_free(worker->state);
    worker->state = px_alloc(1, state_bytes(worker));
    return (worker->state && !worker->steps.failed) || px_no_memory(error);
}

static void run_step(px_worker *worker, const px_step *step, size_t index) {
    px_group *group = worker->group;
    const px_group_ops *ops = group->ops;
    mp_limb_t *r = px_worker_element(worker, step->r);
    const mp_limb_t *x = px_worker_element(worker, step->x);
    switch ((px_step_kind)step->kind) {
    case PX_STEP_BASE:
        ops->load(group, r, px_worker_request(worker, index));
        break;
    case PX_STEP_MULTIPLY:
        if (!step->prepared && ops->prepare) {
            px_element_copy(group, worker->base, x);
            ops->prepare(group, worker->base, 1);
            x = worker->base;
        }
        px_multiply(&worker->multiplier, r, x, step->low, step->high, step->n, step->window);
        break;
    case PX_STEP_DOUBLE:
        ops->dbl(group, r, x, step->n);
        break;
    case PX_STEP_ADD:
        (step->prepared ? ops->add_prepared : ops->add)(group, r,
                                                        px_worker_element(worker, step->y), x);
        break;
    case PX_STEP_NEGATE:
        ops->neg(group, r, x);
        break;
    case PX_STEP_IDENTITY:
        ops->identity(group, r);
        break;
    case PX_STEP_COPY:
        px_element_copy(group, r, x);
        break;
    case PX_STEP_SEND:
        px_send(&worker->comm, (int)step->n, x, px_element_bytes(worker));
        break;
    case PX_STEP_RECEIVE:
        px_worker_recv(worker, (int)step->n, r, px_element_bytes(worker));
        break;
    case PX_STEP_END:
        px_worker_finish(worker, index, x);
    }
}

/* A batch may take several runs, so the place among the steps is kept. */
static void run_split(px_worker *worker, size_t count) {
    px_packet *steps = &worker->steps;
    for (size_t i = 0; i < count; i++) {
        px_worker_scatter(worker, i, false);
        px_worker_take_scalar(worker, i);
        const px_step *step = (const px_step *)(steps->bytes + steps->position);
        do {
            run_step(worker, step, i);
        } while (step++->kind != PX_STEP_END);
        steps->position = (size_t)((const char *)step - steps->bytes) % steps->length;
    }
}

const px_schedule px_split = {
    .name = "split",
    .summary = "the steps of a user's split",
    .plan = plan_split,
    .run = run_split,
    .state_bytes = state_bytes,
};
