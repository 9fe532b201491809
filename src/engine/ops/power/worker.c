#include <math.h>

#include "ops/axes.h"
#include "ops/power/schedules/schedule.h"

static const double POLL_SECONDS = 1e-3;

/* Lanes take integers, so these are views of the worker's flat requests. */
struct px_lanes_room {
    px_lanes *lanes;
    px_request requests[PX_LANES_MAX_REQUESTS];
    px_domain domains[PX_LANES_MAX_REQUESTS];
    px_value results[PX_LANES_MAX_REQUESTS];
};

/* Replaces the buffers whose size depends on the group. A queue's state stays, since its run may be
 * in progress. */
static bool resize(px_worker *worker, px_group *group) {
    const px_recipe *recipe = worker->recipe;
    const px_recoding *recoding = px_recoding_find(recipe->method.recoding);
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    /* A later plan may take a wider window. */
    int widest = schedule->follows_paces && recoding->min_window ? PX_WIDEST_CHOSEN : 0;
    for (int i = 0; i < recipe->plan.part_count; i++) {
        widest = PX_MAX(widest, recipe->plan.parts[i].window);
    }
    px_worker former = *worker;
    const bool keeps_state = worker->state && schedule->whole_requests;
    worker->group = group;
    worker->base = px_alloc_limbs(group->limbs);
    worker->sum = px_own(worker->base, px_alloc_limbs(group->limbs));
    worker->incoming = px_own(worker->base, px_alloc_limbs(group->limbs));
    bool ok = px_multiplier_init(&worker->multiplier, group, recoding, recipe->bits, widest);
    if (!keeps_state) {
        worker->state = px_alloc(1, schedule->state_bytes ? schedule->state_bytes(worker) : 0);
    }
    ok = ok && worker->sum && worker->incoming && worker->state;
    px_worker *unused = ok ? &former : worker;
    px_multiplier_clear(&unused->multiplier);
    px_free(unused->base);
    px_free(keeps_state ? NULL : unused->state);
    if (!ok) {
        *worker = former;
    }
    worker->multiplier.cancel = worker->cancel;
    return ok;
}

static bool use_group(px_worker *worker, px_group *group, px_error *error) {
    if ((!worker->group || worker->group->limbs != group->limbs) && !resize(worker, group)) {
        return px_no_memory(error);
    }
    /* Whole requests poll between steps, so short ones need no watching however many there are. */
    const px_plan *plan = worker->plan;
    if (px_recipe_runs_long(worker->recipe) &&
        (plan->step == 0 || plan->request_seconds * (double)plan->step > PX_LONG_RUN_SECONDS)) {
        px_watch_group(&worker->watched, group, worker->cancel,
                       (size_t)ceil(POLL_SECONDS / worker->recipe->query.costs.dbl));
        group = &worker->watched.group;
    }
    worker->group = worker->multiplier.group = group;
    return true;
}

/* Uses the domain's group. If that is not kept, it takes the place of the oldest that is. */
static bool use_domain(px_worker *worker, const px_domain *domain, px_error *error) {
    for (size_t i = 0; i < PX_MAX_KEPT_GROUPS && worker->kept[i].group; i++) {
        if (mpz_cmp(domain->modulus, worker->kept[i].modulus) == 0) {
            return use_group(worker, worker->kept[i].group, error);
        }
    }
    px_group *group = px_group_create(domain, &worker->config, error);
    if (!group || !use_group(worker, group, error)) {
        px_free(group);
        return false;
    }
    const size_t place = worker->next_kept++ % PX_MAX(worker->recipe->kept_groups, 1);
    px_free(worker->kept[place].group);
    worker->kept[place].group = group;
    mpz_set(worker->kept[place].modulus, domain->modulus);
    return true;
}

bool px_worker_set_modulus(px_worker *worker, const mpz_t modulus, px_error *error) {
    if (mpz_cmp(modulus, worker->domain.modulus) != 0) {
        px_domain domain;
        px_domain_view(&domain, modulus);
        if (!use_domain(worker, &domain, error)) {
            return false;
        }
        mpz_set(worker->domain.modulus, modulus);
    }
    return true;
}

static mpz_srcptr own_modulus(mpz_t view, const px_worker *worker, size_t index) {
    const mp_limb_t *limbs =
        px_worker_request(worker, index) + worker->flat_limbs + worker->scalar_limbs;
    return mpz_roinit_n(view, limbs, (mp_size_t)worker->modulus_limbs);
}

void px_worker_take_modulus(px_worker *worker, size_t index) {
    mpz_t modulus;
    px_error error;
    worker->failed |= worker->modulus_limbs > 0 &&
                      !px_worker_set_modulus(worker, own_modulus(modulus, worker, index), &error);
}

void px_worker_set(px_worker *worker, size_t index, const px_request *task) {
    mp_limb_t *flat = px_worker_request(worker, index);
    mp_limb_t *scalar = flat + worker->flat_limbs;
    px_flatten(flat, task->domain, &task->base);
    px_limbs_from_mpz(scalar, worker->scalar_limbs, task->k);
    if (worker->modulus_limbs > 0) {
        px_limbs_from_mpz(scalar + worker->scalar_limbs, worker->modulus_limbs,
                          task->domain->modulus);
    }
}

static void compute_one(px_worker *worker, size_t index) {
    px_worker_take_modulus(worker, index);
    px_worker_begin(worker, index);
    px_worker_multiply(worker, worker->sum, 0);
    worker->group->ops->store(worker->group, px_worker_result(worker, index), worker->sum);
    px_worker_stamp(worker, index, 1);
}

static void view_request(px_worker *worker, size_t slot, size_t index) {
    px_request *view = &worker->lanes->requests[slot];
    const mp_limb_t *flat = px_worker_request(worker, index);
    const bool point = worker->domain.kind != PX_RESIDUES;
    const size_t n = point ? worker->flat_limbs / 2 : worker->flat_limbs;
    view->domain = &worker->domain;
    if (worker->modulus_limbs > 0) {
        own_modulus(worker->lanes->domains[slot].modulus, worker, index);
        view->domain = &worker->lanes->domains[slot];
    }
    mpz_roinit_n(view->base.x, flat, (mp_size_t)n);
    mpz_roinit_n(view->base.y, flat + n, point ? (mp_size_t)n : 0);
    view->base.infinity = point && flat[2 * n] != 0;
    mpz_roinit_n(view->k, flat + worker->flat_limbs, (mp_size_t)worker->scalar_limbs);
}

static void compute_in_lanes(px_worker *worker, size_t first, size_t count) {
    struct px_lanes_room *room = worker->lanes;
    const px_request *requests[PX_LANES_MAX_REQUESTS] = {0};
    px_value *results[PX_LANES_MAX_REQUESTS] = {0};
    for (size_t i = 0; i < count; i++) {
        view_request(worker, i, first + i);
        requests[i] = &room->requests[i];
        results[i] = &room->results[i];
    }
    const uint64_t left_out = px_lanes_run(room->lanes, results, requests, count);
    for (size_t i = 0; i < count; i++) {
        if (left_out >> i & 1) {
            compute_one(worker, first + i);
        } else {
            px_flatten(px_worker_result(worker, first + i), requests[i]->domain, results[i]);
        }
    }
    px_worker_stamp(worker, first, count);
}

void px_worker_compute(px_worker *worker, size_t first, size_t count) {
    const px_plan *plan = worker->plan;
    const bool full_lanes =
        worker->lanes && PX_LANES_MAX_REQUESTS * plan->request_seconds < PX_LONG_RUN_SECONDS;
    const size_t most =
        full_lanes ? PX_LANES_MAX_REQUESTS : PX_MIN(plan->step, PX_LANES_MAX_REQUESTS);
    for (const size_t end = first + count; first < end;) {
        if (worker->recipe->count > 1 && px_cancel_poll(worker->cancel)) {
            return;
        }
        const size_t step = PX_MIN(most, end - first);
        const size_t tail = worker->lanes ? step % plan->lane_width : 0;
        const size_t together = worker->lanes ? step - tail + plan->tails[tail].together : 0;
        if (together > 0) {
            compute_in_lanes(worker, first, together);
            first += together;
        }
        for (size_t singly = worker->lanes ? together == 0 : step; singly > 0; singly--) {
            compute_one(worker, first++);
        }
    }
}

static bool make_lanes(px_worker *worker, const px_lanes_kernel *kernel, px_error *error) {
    struct px_lanes_room *room = worker->lanes = px_alloc(1, sizeof *room);
    if (!room) {
        return px_no_memory(error);
    }
    const size_t bits = px_domain_bits(&worker->domain) + 4 * (size_t)GMP_NUMB_BITS;
    for (size_t i = 0; i < PX_LANES_MAX_REQUESTS; i++) {
        px_domain_view(&room->domains[i], worker->domain.modulus);
        mpz_init2(room->results[i].x, bits);
        mpz_init2(room->results[i].y, worker->domain.kind == PX_RESIDUES ? 1 : bits);
    }
    room->lanes = px_own(room, px_lanes_create(kernel, &worker->domain, worker->cancel, error));
    return room->lanes != NULL;
}

/* Other ranks than 0 touch only the requests that they are sent, so the rest takes no memory. */
static bool make_requests(px_worker *worker, const px_recipe *recipe, const px_domain *domain,
                          bool own_moduli) {
    const size_t flat = px_flat_limbs(domain);
    *worker = (px_worker){.plan = &recipe->plan,
                          .flat_limbs = flat,
                          .scalar_limbs = px_limbs_for(recipe->bits),
                          .modulus_limbs = own_moduli ? flat : 0,
                          .recipe = recipe};
    for (size_t i = 0; i < PX_MAX_KEPT_GROUPS; i++) {
        mpz_init(worker->kept[i].modulus);
    }
    px_domain_init(&worker->domain);
    px_domain_set(&worker->domain, domain);
    worker->requests = px_alloc_limbs(recipe->count * px_request_limbs(worker));
    worker->results = px_own(worker->requests, px_alloc_limbs(recipe->count * flat));
    worker->staging = px_own(worker->requests,
                             px_alloc_limbs(flat + PX_MIN(worker->scalar_limbs, PX_STAGED_LIMBS)));
    return worker->results && worker->staging;
}

bool px_worker_init(px_worker *worker, px_group *group, const px_recipe *recipe,
                    const px_domain *domain) {
    return make_requests(worker, recipe, domain, false) && resize(worker, group);
}

bool px_worker_open(px_worker *worker, const px_recipe *recipe, const px_domain *domain,
                    px_team *team, px_cancel *cancel, px_error *error) {
    const bool ok =
        make_requests(worker, recipe, domain, recipe->own_moduli) || px_no_memory(error);
    worker->config = px_method_group(&recipe->method, team);
    worker->cancel = recipe->cancellable ? cancel : NULL;
    return ok && use_domain(worker, domain, error) &&
           (!*recipe->lanes || make_lanes(worker, px_lanes_find(recipe->lanes), error));
}

void px_worker_clear(px_worker *worker) {
    for (size_t i = 0; worker->lanes && i < PX_LANES_MAX_REQUESTS; i++) {
        px_value_clear(&worker->lanes->results[i]);
    }
    px_multiplier_clear(&worker->multiplier);
    for (size_t i = 0; i < PX_MAX_KEPT_GROUPS; i++) {
        px_free(worker->kept[i].group);
        mpz_clear(worker->kept[i].modulus);
    }
    px_domain_clear(&worker->domain);
    px_packet_free(&worker->steps);
    px_free(worker->lanes);
    px_free(worker->requests);
    px_free(worker->base);
    px_free(worker->state);
}
