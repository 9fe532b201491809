/* Batches of short sums, such as u G + v Q for signatures and g^a h^b for ballots.
 *
 * A sum of a few terms cannot fill the lanes, nor repay a table, but a batch of them can. So each
 * term becomes a power of its own. A base that many sums share gets a table where that pays, and
 * the other terms run in lanes and across the ranks. Rank 0 then adds up the results. Where sharing
 * the other terms' doublings is predicted to be faster, each sum is an MSM after all. */
#include <stdlib.h>

#include "ops/msm/msm.h"
#include "ops/power/job.h"
#include "ops/power/power.h"

enum { FEWEST_SUMS = 4, MOST_TERMS = 64, WAVE_TERMS = 1 << 14, WAVE_LIMBS = 1 << 21 };

/* Some adjacent sums of one domain. Its memory serves call after call. */
typedef struct {
    const px_problem *problem;
    size_t sums, terms;
    struct member {
        size_t sum, end; /* its index in the problem, and where its terms end in the wave */
    } * members;
    px_request *requests; /* views of the caller's numbers */
    mp_limb_t *elements;
    size_t member_room, request_room, element_room;
    px_task_list list;
    size_t decided[7]; /* the sizes for which `share_doublings` was predicted */
    bool share_doublings;
} wave;

static void clear(void *state) {
    wave *w = state;
    px_tasks_free(&w->list);
    free(w->members);
    free(w->requests);
    free(w->elements);
    *w = (wave){0};
}

/* ---- One sum at a time ---- */

px_term px_request_term(const void *requests, size_t index) {
    const px_request *request = (const px_request *)requests + index;
    return (px_term){request->k, request->base.x, request->base.y, request->base.infinity};
}

/* A sum of the problem, which starts at the problem's term `first`. */
typedef struct {
    const px_problem *problem;
    size_t index, first;
} sum;

static sum after(sum s) {
    return (sum){s.problem, s.index + 1, s.first + px_terms_of(s.problem, s.index)};
}

static px_term_source source_of(const sum *s) {
    const px_request *requests = s->problem->requests;
    px_term_source source =
        s->problem->handle
            ? *(const px_term_source *)s->problem->handle
            : (px_term_source){requests[s->first].domain, px_request_term, .terms = requests};
    source.first = s->first;
    return source;
}

static bool solve_alone(px_solver *solver, const sum *s, bool checked, px_error *error) {
    px_problem one = *s->problem;
    one.checked |= checked;
    one.terms = px_terms_of(s->problem, s->index);
    return px_msm_solve_one(solver, &one.results[s->index], &one, source_of(s), error) ||
           (error->status == PX_BAD_INPUT && one.count > 1 &&
            px_blame_member(error, "request", s->index));
}

/* ---- A wave ---- */

/* Computes the tasks whose base is one of the first sum's, if most sums have it and a table pays.
 */
static bool take_shared_bases(wave *w, px_solver *solver, px_batch *tasks, px_error *error) {
    for (size_t place = 0; place < w->members->end; place++) {
        px_batch alike = px_gather_base(*tasks, &tasks->tasks[place]);
        if (4 * alike.count >= w->sums &&
            !px_take_powers(solver, w->problem, &alike, place, error)) {
            return false;
        }
        tasks->count -= (size_t)(alike.order - tasks->order);
        tasks->order = alike.order;
    }
    return true;
}

static bool predict(double *seconds, const px_executor_type *type, px_solver *solver,
                    const px_method *method, const px_work *work, px_error *error) {
    PX_SCOPED(px_finalists, finalists);
    const bool ok = type->choose(&finalists, solver, method, work, error);
    *seconds = finalists.list->seconds;
    return ok;
}

/* Sets `share_doublings` for these tasks, and `work` to that of a sum of average length. */
static bool decide(wave *w, px_work *work, px_solver *solver, px_batch tasks, px_error *error) {
    const px_method *method = &w->problem->method;
    *work = (px_work){w->problem->workload, w->requests->domain, .bits = 1, .moduli = 1};
    for (size_t i = 0; i < tasks.count; i++) {
        const size_t bits = px_bit_length(tasks.tasks[tasks.order[i]].k);
        work->bits = PX_MAX(work->bits, bits);
        work->mean_bits += (double)bits / (double)tasks.count;
    }
    work->count = PX_MAX((tasks.count + w->sums / 2) / w->sums, 1);
    const size_t sizes[] = {work->domain->kind + 4 * mpz_odd_p(work->domain->modulus),
                            px_domain_bits(work->domain),
                            px_limbs_for(work->bits),
                            work->count,
                            w->sums,
                            (size_t)method->ranks,
                            (size_t)method->threads};
    _Static_assert(sizeof sizes == sizeof w->decided, "one is a copy of the other");
    if (memcmp(sizes, w->decided, sizeof sizes) == 0) {
        return true;
    }
    double each = 0, apart = 0;
    px_work all = *work;
    all.count = tasks.count;
    all.sample = &w->list.tasks->base;
    if (work->count > 1 && !(predict(&each, &px_msm_executor, solver, method, work, error) &&
                             predict(&apart, &px_power_executor, solver, method, &all, error))) {
        return false;
    }
    memcpy(w->decided, sizes, sizeof sizes);
    w->share_doublings = each * (double)w->sums < apart;
    return true;
}

/* The sums of a block share one inversion. */
static bool add_up(wave *w, px_solver *solver, px_group *group, px_error *error) {
    const px_domain *domain = w->requests->domain;
    const size_t limbs = group->limbs;
    if (!px_make_room(&w->elements, &w->element_room,
                      (PX_PREPARE_BATCH + 1) * limbs + px_flat_limbs(domain), sizeof(mp_limb_t),
                      error)) {
        return false;
    }
    mp_limb_t *term = w->elements + PX_PREPARE_BATCH * limbs, *flat = term + limbs;
    for (size_t first = 0, task = 0; first < w->sums; first += PX_PREPARE_BATCH) {
        const size_t count = PX_MIN(w->sums - first, PX_PREPARE_BATCH);
        for (size_t i = 0; i < count; i++) {
            mp_limb_t *total = w->elements + i * limbs;
            group->ops->identity(group, total);
            for (; task < w->members[first + i].end; task++) {
                px_flatten(flat, domain, &w->list.results[task]);
                group->ops->load(group, term, flat);
                group->ops->add_prepared(group, total, total, term);
            }
        }
        if (group->ops->prepare) {
            group->ops->prepare(group, w->elements, count);
        }
        for (size_t i = 0; i < count; i++) {
            group->ops->store(group, flat, w->elements + i * limbs);
            px_unflatten(&w->problem->results[w->members[first + i].sum], domain, flat);
        }
        px_cancel_poll(&solver->world->cancel);
    }
    return px_solver_goes_on(solver, error);
}

/* For px_solve, once it has checked the wave's terms as if they were powers. If it finds
 * that they should share their doublings, it leaves the sums unsolved. */
static bool solve_terms(px_solver *solver, const px_problem *powers, px_error *error) {
    wave *w = powers->handle;
    if (!px_tasks_split(&w->list, solver, powers, error)) {
        return false;
    }
    px_batch tasks = {w->list.tasks, w->list.results, w->list.order, .count = w->list.count};
    px_work work = {.domain = w->requests->domain};
    px_msm_query query;
    px_msm_recipe recipe;
    bool ok = take_shared_bases(w, solver, &tasks, error) && decide(w, &work, solver, tasks, error);
    if (!ok || w->share_doublings) {
        return ok;
    }
    ok = px_run_plain_powers(solver, powers, tasks, error);
    work.count = 1;
    px_method adding = powers->method;
    if (work.domain->kind == PX_PRIME_CURVE) {
        px_name_copy(adding.coords, "jacobian"); /* whose points can share an inversion */
    }
    const px_adder *adder = ok && px_msm_ask(&query, &recipe, solver, &adding, &work, NULL, error)
                                ? px_msm_adder(solver, work.domain, &recipe, false, error)
                                : NULL;
    return adder && add_up(w, solver, adder->group, error);
}

/* The sum's terms if it is short, and otherwise 0. */
static size_t short_length(const sum *s) {
    const size_t length = px_terms_of(s->problem, s->index);
    return length <= MOST_TERMS ? length : 0;
}

/* Takes the short sums from `*next` on, and moves that past them. */
static bool fill(wave *w, sum *next, px_error *error) {
    const px_domain *domain = source_of(next).domain;
    size_t limbs = w->sums = w->terms = 0;
    w->problem = next->problem;
    for (; next->index < w->problem->count && w->terms < WAVE_TERMS && limbs < WAVE_LIMBS &&
           source_of(next).domain == domain;
         *next = after(*next)) {
        const px_term_source source = source_of(next);
        const size_t length = short_length(next);
        if (!px_make_room(&w->members, &w->member_room, w->sums + 1, sizeof *w->members, error) ||
            !px_make_room(&w->requests, &w->request_room, w->terms + length, sizeof *w->requests,
                          error)) {
            return false;
        }
        for (size_t i = 0; i < length; i++) {
            w->requests[w->terms] = px_view_term(&source, i);
            limbs += mpz_size(w->requests[w->terms++].k) + 2 * mpz_size(domain->modulus);
        }
        w->members[w->sums] = (struct member){next->index, w->terms};
        w->sums += length > 0;
    }
    return true;
}

/* Solves the sums from `*next` on, at least one, and moves that past them. After bad input they
 * are solved one by one, which finds the first bad term. */
static bool solve_some(wave *w, px_solver *solver, sum *next, px_error *error) {
    static const px_operation as_powers = {.solve = solve_terms};
    const px_problem *problem = next->problem;
    sum s = *next;
    if (!w) {
        *next = after(s);
    } else if (!fill(w, next, error)) {
        return false;
    }
    bool checked = false;
    if (w && w->sums >= FEWEST_SUMS) {
        const px_problem powers = {&as_powers, problem->workload, problem->method,
                                   w,          w->requests,       .count = w->terms};
        if (!(checked = px_solve(solver, &powers, error)) && error->status != PX_BAD_INPUT) {
            return false;
        }
    }
    bool ok = true;
    for (; ok && s.index < next->index; s = after(s)) {
        const bool in_wave = checked && short_length(&s) > 0;
        ok = (in_wave && !w->share_doublings) || solve_alone(solver, &s, in_wave, error);
    }
    return ok;
}

bool px_msm_solve(px_solver *solver, const px_problem *problem, px_error *error) {
    const px_term_source *given = problem->handle;
    if (given && given->placed) {
        return px_solve_placed(given->placed, problem, error);
    }
    const bool in_waves =
        problem->count >= FEWEST_SUMS && px_method_is_open(&problem->method) &&
        (!given || !given->prepared || px_prepared_is_short(given->prepared, problem));
    wave *w = in_waves ? px_kept_state(solver, sizeof *w, clear, error) : NULL;
    bool ok = w || !in_waves;
    for (sum next = {.problem = problem}; ok && next.index < problem->count;) {
        ok = solve_some(w, solver, &next, error);
    }
    if (w && px_count_of(w->list.tasks) >= WAVE_TERMS) {
        clear(w);
    }
    return ok;
}
