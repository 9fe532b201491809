#include "ops/power/member.h"

#include <math.h>

static const double LONG_SECONDS = 0.05;
static const double POLL_SECONDS = 1e-3;

/* Lanes take integers, so these are views of the worker's flat requests. */
struct px_lanes_room {
    px_lanes *lanes;
    size_t width;
    px_request requests[PX_LANES_MAX_REQUESTS];
    px_domain domains[PX_LANES_MAX_REQUESTS];
    px_value results[PX_LANES_MAX_REQUESTS];
};

static void free_elements(px_worker *worker) {
    px_multiplier_clear(&worker->multiplier);
    px_free(worker->base);
    px_free(worker->sum);
    px_free(worker->incoming);
}

/* Makes the buffers whose size depends on the group. A later plan may take a wider window. */
static bool make_elements(px_worker *worker, px_group *group, const px_recipe *recipe) {
    const px_recoding *recoding = px_recoding_find(recipe->method.recoding);
    const bool replans = px_schedule_find(recipe->method.schedule)->follows_paces;
    int widest = replans && recoding->min_window ? PX_WIDEST_CHOSEN : 0;
    for (int i = 0; i < recipe->plan.part_count; i++) {
        widest = PX_MAX(widest, recipe->plan.parts[i].window);
    }
    worker->multiplier = (px_multiplier){0};
    worker->group = group;
    worker->base = px_alloc_limbs(group->limbs);
    worker->sum = px_alloc_limbs(group->limbs);
    worker->incoming = px_alloc_limbs(group->limbs);
    const bool ok = px_multiplier_init(&worker->multiplier, group, recoding, recipe->bits, widest);
    worker->multiplier.cancel = worker->cancel;
    return ok && worker->base && worker->sum && worker->incoming;
}

static bool make_state(px_worker *worker, const px_schedule *schedule) {
    worker->state = px_alloc(1, schedule->state_bytes ? schedule->state_bytes(worker) : 0);
    return worker->state != NULL;
}

/* Other ranks than 0 touch only the requests that they are sent, so the rest takes no memory. */
static bool make_requests(px_worker *worker, const px_recipe *recipe, const px_domain *domain) {
    const size_t flat = px_flat_limbs(domain);
    *worker = (px_worker){.plan = &recipe->plan,
                          .flat_limbs = flat,
                          .scalar_limbs = px_limbs_for(recipe->bits),
                          .modulus_limbs = recipe->own_moduli ? flat : 0,
                          .compute = px_worker_compute_singly};
    worker->requests = px_alloc_limbs(recipe->count * px_request_limbs(worker));
    worker->results = px_alloc_limbs(recipe->count * flat);
    worker->staging = px_alloc_limbs(flat + PX_MIN(worker->scalar_limbs, PX_STAGED_LIMBS));
    return worker->requests && worker->results && worker->staging;
}

bool px_worker_init(px_worker *worker, px_group *group, const px_recipe *recipe,
                    const px_domain *domain) {
    return make_requests(worker, recipe, domain) && make_elements(worker, group, recipe) &&
           make_state(worker, px_schedule_find(recipe->method.schedule));
}

void px_worker_clear(px_worker *worker) {
    free_elements(worker);
    px_free(worker->requests);
    px_free(worker->results);
    px_free(worker->staging);
    px_free(worker->state);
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

bool px_recipe_runs_long(const px_recipe *recipe) {
    return recipe->cancellable && recipe->plan.seconds > LONG_SECONDS;
}

/* Whole requests poll between steps, so short ones need no watching however many there are. */
static bool needs_watching(const px_recipe *recipe) {
    const double step = recipe->plan.request_seconds * (double)recipe->plan.step;
    return px_recipe_runs_long(recipe) && (recipe->plan.step == 0 || step > LONG_SECONDS);
}

/* Replaces the buffers by ones for a group with elements of another size. A queue's state stays,
 * since its run is in progress. */
static bool resize(px_worker *worker, px_group *group, const px_recipe *recipe) {
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    const bool keeps_state = worker->state && schedule->whole_requests;
    px_worker resized = *worker;
    const bool ok =
        make_elements(&resized, group, recipe) && (keeps_state || make_state(&resized, schedule));
    free_elements(ok ? worker : &resized);
    if (ok) {
        px_free(keeps_state ? NULL : worker->state);
        *worker = resized;
    }
    return ok;
}

static bool use_group(px_member *member, px_group *group) {
    px_worker *worker = &member->worker;
    if ((!member->group || member->group->limbs != group->limbs) &&
        !resize(worker, group, member->recipe)) {
        return false;
    }
    member->group = group;
    if (needs_watching(member->recipe)) {
        px_watch_group(&member->watched, group, worker->cancel,
                       (size_t)ceil(POLL_SECONDS / member->recipe->query.costs.dbl));
        group = &member->watched.group;
    }
    worker->group = worker->multiplier.group = group;
    return true;
}

/* Makes and uses the domain's group, which takes the place of the oldest that is kept. */
static bool use_new_group(px_member *member, const px_domain *domain, px_error *error) {
    px_group *group = px_group_create(domain, &member->config, error);
    if (!group || !(use_group(member, group) || px_no_memory(error))) {
        px_group_destroy(group);
        return false;
    }
    const size_t place = member->next_kept++ % PX_MAX(member->recipe->kept_groups, 1);
    px_group_destroy(member->kept[place].group);
    member->kept[place].group = group;
    mpz_set(member->kept[place].modulus, domain->modulus);
    return true;
}

bool px_member_set_modulus(px_member *member, const mpz_t modulus, px_error *error) {
    if (mpz_cmp(modulus, member->domain.modulus) == 0) {
        return true;
    }
    px_group *kept = NULL;
    for (size_t i = 0; i < PX_MAX_KEPT_GROUPS && member->kept[i].group; i++) {
        kept = mpz_cmp(modulus, member->kept[i].modulus) == 0 ? member->kept[i].group : kept;
    }
    px_domain domain;
    px_domain_view(&domain, modulus);
    const bool ok = kept ? use_group(member, kept) || px_no_memory(error)
                         : use_new_group(member, &domain, error);
    if (ok) {
        mpz_set(member->domain.modulus, modulus);
    }
    return ok;
}

static mpz_srcptr own_modulus(mpz_t view, const px_worker *worker, size_t index) {
    const mp_limb_t *limbs =
        px_worker_request(worker, index) + worker->flat_limbs + worker->scalar_limbs;
    return mpz_roinit_n(view, limbs, (mp_size_t)worker->modulus_limbs);
}

static void take_modulus(px_worker *worker, size_t index) {
    mpz_t modulus;
    px_error error;
    worker->failed |=
        !px_member_set_modulus((px_member *)worker, own_modulus(modulus, worker, index), &error);
}

static void compute_one(px_member *member, size_t index) {
    px_worker *worker = &member->worker;
    if (worker->modulus_limbs > 0) {
        take_modulus(worker, index);
    }
    px_worker_compute_singly(worker, index, 1);
}

static void view_request(px_member *member, size_t slot, size_t index) {
    const px_worker *worker = &member->worker;
    px_request *view = &member->lanes->requests[slot];
    const mp_limb_t *flat = px_worker_request(worker, index);
    const bool point = member->domain.kind != PX_RESIDUES;
    const size_t n = point ? worker->flat_limbs / 2 : worker->flat_limbs;
    view->domain = &member->domain;
    if (worker->modulus_limbs > 0) {
        own_modulus(member->lanes->domains[slot].modulus, worker, index);
        view->domain = &member->lanes->domains[slot];
    }
    mpz_roinit_n(view->base.x, flat, (mp_size_t)n);
    mpz_roinit_n(view->base.y, flat + n, point ? (mp_size_t)n : 0);
    view->base.infinity = point && flat[2 * n] != 0;
    mpz_roinit_n(view->k, flat + worker->flat_limbs, (mp_size_t)worker->scalar_limbs);
}

static void compute_in_lanes(px_member *member, size_t first, size_t count) {
    px_worker *worker = &member->worker;
    px_lanes_room *room = member->lanes;
    const px_request *requests[PX_LANES_MAX_REQUESTS] = {0};
    px_value *results[PX_LANES_MAX_REQUESTS] = {0};
    for (size_t i = 0; i < count; i++) {
        view_request(member, i, first + i);
        requests[i] = &room->requests[i];
        results[i] = &room->results[i];
    }
    const uint64_t left_out = px_lanes_run(room->lanes, results, requests, count);
    for (size_t i = 0; i < count; i++) {
        if (left_out >> i & 1) {
            compute_one(member, first + i);
        } else {
            px_flatten(px_worker_result(worker, first + i), requests[i]->domain, results[i]);
        }
    }
    px_worker_stamp(worker, first, count);
}

static void compute(px_worker *worker, size_t first, size_t count) {
    px_member *member = (px_member *)worker;
    const px_plan *plan = worker->plan;
    const bool full_lanes =
        member->lanes && PX_LANES_MAX_REQUESTS * plan->request_seconds < LONG_SECONDS;
    const size_t most =
        full_lanes ? PX_LANES_MAX_REQUESTS : PX_MIN(plan->step, PX_LANES_MAX_REQUESTS);
    for (const size_t end = first + count; first < end; first += most) {
        if (member->recipe->count > 1 && px_cancel_poll(worker->cancel)) {
            return;
        }
        const size_t step = PX_MIN(most, end - first);
        const size_t tail = member->lanes ? step % member->lanes->width : 0;
        const size_t together =
            !member->lanes ? 0 : step - (tail < plan->fewest_for_lanes ? tail : 0);
        if (together > 0) {
            compute_in_lanes(member, first, together);
        }
        for (size_t i = together; i < step; i++) {
            compute_one(member, first + i);
        }
    }
}

static bool make_lanes(px_member *member, const px_lanes_kernel *kernel, px_error *error) {
    px_lanes_room *room = member->lanes = px_alloc(1, sizeof *room);
    if (!room) {
        return px_no_memory(error);
    }
    const size_t bits = px_domain_bits(&member->domain) + 4 * (size_t)GMP_NUMB_BITS;
    for (size_t i = 0; i < PX_LANES_MAX_REQUESTS; i++) {
        px_domain_view(&room->domains[i], member->domain.modulus);
        mpz_init2(room->results[i].x, bits);
        mpz_init2(room->results[i].y, member->domain.kind == PX_RESIDUES ? 1 : bits);
    }
    room->width = (size_t)kernel->width;
    room->lanes = px_lanes_create(kernel, &member->domain, error);
    if (room->lanes) {
        px_lanes_watch(room->lanes, member->worker.cancel);
    }
    return room->lanes != NULL;
}

bool px_member_init(px_member *member, const px_recipe *recipe, const px_domain *domain,
                    px_team *team, px_cancel *cancel, px_error *error) {
    *member = (px_member){.recipe = recipe, .config = px_recipe_group(recipe, team)};
    for (size_t i = 0; i < PX_MAX_KEPT_GROUPS; i++) {
        mpz_init(member->kept[i].modulus);
    }
    px_domain_init(&member->domain);
    px_domain_set(&member->domain, domain);
    if (!make_requests(&member->worker, recipe, domain)) {
        return px_no_memory(error);
    }
    member->worker.compute = compute;
    member->worker.take_modulus = take_modulus;
    member->worker.cancel = recipe->cancellable ? cancel : NULL;
    return use_new_group(member, domain, error) &&
           (!*recipe->lanes || make_lanes(member, px_lanes_find(recipe->lanes), error));
}

void px_member_clear(px_member *member) {
    for (size_t i = 0; member->lanes && i < PX_LANES_MAX_REQUESTS; i++) {
        px_value_clear(&member->lanes->results[i]);
    }
    if (member->lanes) {
        px_lanes_destroy(member->lanes->lanes);
    }
    px_free(member->lanes);
    px_worker_clear(&member->worker);
    for (size_t i = 0; i < PX_MAX_KEPT_GROUPS; i++) {
        px_group_destroy(member->kept[i].group);
        mpz_clear(member->kept[i].modulus);
    }
    px_domain_clear(&member->domain);
}
