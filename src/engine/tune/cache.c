#include "tune/cache.h"

#include <math.h>

/* Once a modulus has had this much work, it gets a method of its own, whose set-up is paid for. */
static const double FAMILIAR_SECONDS = 1e-3;
enum { KEPT_SELECTIONS = 16, RECENT_MODULI = 8 };

typedef struct {
    px_cached *idle; /* a list, with the latest used first */
    struct {
        mp_limb_t fingerprint;
        double seconds;
    } recent[RECENT_MODULI];
    size_t next_recent;
} cache;

static px_cached *unlink_first(px_cached **list) {
    px_cached *first = *list;
    *list = first->next;
    return first;
}

static void keep_latest(px_cached **list, size_t count) {
    for (; *list && count > 0; count--) {
        list = &(*list)->next;
    }
    while (*list) {
        px_free(unlink_first(list));
    }
}

static void clear(void *state) {
    keep_latest(&((cache *)state)->idle, 0);
}

void px_cache_give_back(px_cached *cached) {
    if (cached) {
        cached->next = *cached->home;
        *cached->home = cached;
    }
}

static bool serves_domain(const px_domain *own, const px_work *work) {
    const px_domain *other = work->domain;
    if (work->moduli == 0) {
        return px_compare_groups(own, other) == 0;
    }
    return px_compare_sizes(own, other) == 0 && px_domain_bits(other) <= px_domain_bits(own);
}

/* A plan serves scalars a few per cent shorter than its own, and somewhat fewer of them. */
static bool serves(const px_cached *cached, const px_method *method, const px_work *work) {
    const px_work *own = &cached->work;
    return own->count >= work->count && own->count <= work->count + work->count / 4 &&
           own->bits >= work->bits && own->bits <= work->bits + work->bits / 16 + 8 &&
           own->moduli <= 2 * work->moduli && work->moduli <= 2 * own->moduli &&
           (own->sparsity > 0) == (work->sparsity > 0) && own->density == work->density &&
           fabs(own->mean_bits - work->mean_bits) <= work->mean_bits / 8 &&
           own->workload == work->workload && own->shares_queue == work->shares_queue &&
           own->moduli_recur == work->moduli_recur &&
           serves_domain(&cached->selection->domain, work) &&
           px_method_equal(&cached->method, method);
}

static px_cached *take_known(cache *c, const px_executor_type *type, const px_method *method,
                             const px_work *work) {
    px_cached **link = &c->idle;
    while (*link && !((*link)->type == type && serves(*link, method, work))) {
        link = &(*link)->next;
    }
    return *link ? unlink_first(link) : NULL;
}

static px_cached *choose_anew(cache *c, px_solver *solver, const px_executor_type *type,
                              const px_method *method, const px_work *work, px_error *error) {
    keep_latest(&c->idle, KEPT_SELECTIONS - 1);
    px_cached *cached = px_new(sizeof *cached + method->cut_count * sizeof(size_t), NULL, error);
    if (!cached) {
        return NULL;
    }
    *cached = (px_cached){.home = &c->idle, type, *method, *work};
    for (size_t i = 0; i < method->cut_count; i++) {
        cached->cuts[i] = method->cuts[i];
    }
    cached->method.cuts = cached->cuts;
    PX_SCOPED(px_finalists, finalists);
    const bool chosen = type->choose(&finalists, solver, &cached->method, work, error);
    cached->selection =
        px_own(cached, chosen ? px_selection_create(solver, &finalists, work, error) : NULL);
    return px_if_complete(cached);
}

/* The predicted seconds that recent calls have spent on this modulus. */
static double *seconds_spent_on(cache *c, const mpz_t modulus) {
    const mp_limb_t fingerprint =
        mpz_getlimbn(modulus, 0) + 3 * mpz_getlimbn(modulus, (mp_size_t)mpz_size(modulus) - 1);
    size_t i = 0;
    while (i < RECENT_MODULI && c->recent[i].fingerprint != fingerprint) {
        i++;
    }
    if (i == RECENT_MODULI) {
        i = c->next_recent++ % RECENT_MODULI;
        c->recent[i].fingerprint = fingerprint;
        c->recent[i].seconds = 0;
    }
    return &c->recent[i].seconds;
}

px_cached *px_cache_take(px_solver *solver, const px_executor_type *type, const px_method *method,
                         px_work *work, px_error *error) {
    cache *c = px_kept_state(solver, sizeof *c, clear, error);
    if (!c) {
        return NULL;
    }
    px_cached *cached = NULL;
    double *spent = NULL;
    if (work->moduli == 1) {
        work->moduli = 0;
        cached = take_known(c, type, method, work);
        if (!cached && work->domain->kind == PX_RESIDUES) {
            spent = seconds_spent_on(c, work->domain->modulus);
            work->moduli = *spent < FAMILIAR_SECONDS;
        }
    }
    cached = cached ? cached : take_known(c, type, method, work);
    cached = cached ? cached : choose_anew(c, solver, type, method, work, error);
    if (cached && spent) {
        *spent += cached->selection->finalists.list->seconds;
    }
    return cached;
}

bool px_cache_run(px_solver *solver, const px_executor_type *type, const px_method *method,
                  px_work *work, void *call, px_error *error) {
    px_cached *cached = px_cache_take(solver, type, method, work, error);
    const bool ok =
        cached && px_selection_run(cached->selection, call, (double)work->count, work->bits, error);
    px_cache_give_back(cached);
    return ok;
}
