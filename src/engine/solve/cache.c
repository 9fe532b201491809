#include "solve/cache.h"

#include "base/clock.h"
#include "choose/race.h"

/* Once a modulus has had this much work, it gets a method of its own, whose set-up is paid for. */
static const double FAMILIAR_SECONDS = 1e-3;
static const double QUICK_SECONDS = 0.05;
enum { KEPT_METHODS = 16, RECENT_MODULI = 8 };

struct px_cached_method {
    px_cached_method *next;
    px_method method; /* as it was asked for, with a copy of its cuts */
    px_work work;
    px_domain domain;
    px_finalists finalists;
    px_job *jobs[PX_MAX_FINALISTS]; /* NULL until it is needed */
    px_race race;
};

struct px_method_cache {
    px_cached_method *idle; /* a list, with the latest used first */
    struct {
        mp_limb_t fingerprint;
        double seconds;
    } recent[RECENT_MODULI];
    size_t next_recent;
};

px_method_cache *px_cache_create(void) {
    return px_alloc(1, sizeof(px_method_cache));
}

static void free_choice(px_cached_method *cached) {
    px_finalists_free(&cached->finalists);
    px_free((void *)cached->method.cuts);
    px_domain_clear(&cached->domain);
    px_free(cached);
}

static void forget(px_cached_method *cached) {
    for (int i = 0; i < cached->finalists.count; i++) {
        px_job_destroy(cached->jobs[i]);
    }
    free_choice(cached);
}

static px_cached_method *unlink_first(px_cached_method **list) {
    px_cached_method *first = *list;
    *list = first->next;
    return first;
}

static void keep_latest(px_method_cache *cache, size_t count) {
    px_cached_method **rest = &cache->idle;
    for (; *rest && count > 0; count--) {
        rest = &(*rest)->next;
    }
    while (*rest) {
        forget(unlink_first(rest));
    }
}

void px_cache_empty(px_method_cache *cache) {
    keep_latest(cache, 0);
}

void px_cache_destroy(px_method_cache *cache) {
    while (cache && cache->idle) {
        free_choice(unlink_first(&cache->idle));
    }
    px_free(cache);
}

void px_cache_give_back(px_method_cache *cache, px_cached_method *cached) {
    if (cached) {
        cached->next = cache->idle;
        cache->idle = cached;
    }
}

static bool serves_domain(const px_cached_method *cached, const px_work *work) {
    const px_domain *own = &cached->domain;
    const px_domain *other = work->domain;
    if (work->moduli == 0) {
        return px_domain_compare(own, other) == 0 && mpz_cmp(own->order, other->order) == 0;
    }
    return px_compare_sizes(own, other) == 0 && px_domain_bits(other) <= px_domain_bits(own);
}

/* A plan serves scalars a few per cent shorter than its own, and somewhat fewer of them. */
static bool serves(const px_cached_method *cached, const px_method *method, const px_work *work) {
    const px_work *own = &cached->work;
    return own->count >= work->count && own->count <= work->count + work->count / 4 &&
           own->bits >= work->bits && own->bits <= work->bits + work->bits / 16 + 8 &&
           own->moduli <= 2 * work->moduli && work->moduli <= 2 * own->moduli &&
           (own->sparsity > 0) == (work->sparsity > 0) && own->workload == work->workload &&
           own->shares_queue == work->shares_queue && own->moduli_recur == work->moduli_recur &&
           serves_domain(cached, work) && px_method_equal(&cached->method, method);
}

static px_cached_method *take_known(px_method_cache *cache, const px_method *method,
                                    const px_work *work) {
    px_cached_method **link = &cache->idle;
    while (*link && !serves(*link, method, work)) {
        link = &(*link)->next;
    }
    return *link ? unlink_first(link) : NULL;
}

static px_job *job_of(px_solver *solver, px_cached_method *cached, int finalist, px_error *error) {
    if (!cached->jobs[finalist]) {
        cached->jobs[finalist] = px_job_create(
            &solver->runner, &cached->finalists.recipes[finalist], &cached->domain, error);
    }
    return cached->jobs[finalist];
}

static px_cached_method *choose_anew(px_solver *solver, const px_method *method,
                                     const px_work *work, px_error *error) {
    keep_latest(solver->cache, KEPT_METHODS - 1);
    px_cached_method *cached = px_alloc(1, sizeof *cached);
    if (!cached) {
        (void)px_no_memory(error);
        return NULL;
    }
    px_domain_init(&cached->domain);
    size_t *cuts = px_alloc(method->cut_count, sizeof *cuts);
    for (size_t i = 0; cuts && i < method->cut_count; i++) {
        cuts[i] = method->cuts[i];
    }
    cached->method = *method;
    cached->method.cuts = cuts;
    cached->work = *work;
    px_domain_set(&cached->domain, work->domain);
    if (!(cuts || px_no_memory(error)) ||
        !px_solver_choose(&cached->finalists, solver, &cached->method, work, error)) {
        forget(cached);
        return NULL;
    }
    px_race_start(&cached->race, &cached->finalists, (double)work->count * (double)work->bits);
    /* Quick calls get every finalist's job now, so that no later call allocates. */
    const px_job *job = NULL;
    const int ready = cached->finalists.seconds[0] < QUICK_SECONDS ? cached->finalists.count : 1;
    for (int i = ready - 1; i >= 0 && (job || i == ready - 1); i--) {
        job = job_of(solver, cached, i, error);
    }
    if (!job) {
        forget(cached);
        return NULL;
    }
    px_solver_describe(solver, "plan", job);
    return cached;
}

/* The predicted seconds that recent calls have spent on this modulus. */
static double *seconds_spent_on(px_method_cache *cache, const mpz_t modulus) {
    const mp_limb_t fingerprint =
        mpz_getlimbn(modulus, 0) + 3 * mpz_getlimbn(modulus, (mp_size_t)mpz_size(modulus) - 1);
    size_t i = 0;
    while (i < RECENT_MODULI && cache->recent[i].fingerprint != fingerprint) {
        i++;
    }
    if (i == RECENT_MODULI) {
        i = cache->next_recent++ % RECENT_MODULI;
        cache->recent[i].fingerprint = fingerprint;
        cache->recent[i].seconds = 0;
    }
    return &cache->recent[i].seconds;
}

px_cached_method *px_cache_take(px_solver *solver, const px_method *method, px_work *work,
                                px_error *error) {
    px_method_cache *cache = solver->cache;
    px_cached_method *cached = NULL;
    double *spent = NULL;
    if (work->moduli == 1) {
        work->moduli = 0;
        cached = take_known(cache, method, work);
        if (!cached && work->domain->kind == PX_RESIDUES) {
            spent = seconds_spent_on(cache, work->domain->modulus);
            work->moduli = *spent < FAMILIAR_SECONDS;
        }
    }
    cached = cached ? cached : take_known(cache, method, work);
    cached = cached ? cached : choose_anew(solver, method, work, error);
    if (cached && spent) {
        *spent += cached->finalists.seconds[0];
    }
    return cached;
}

px_job *px_cached_job(px_solver *solver, px_cached_method *cached, px_error *error) {
    return job_of(solver, cached, cached->race.running, error);
}

bool px_cached_run(px_solver *solver, px_cached_method *cached, const px_work *work,
                   const px_batch *batch, px_error *error) {
    px_job *job = px_cached_job(solver, cached, error);
    const bool raced = cached->finalists.count > 1;
    const double start = raced ? px_now() : 0;
    if (!job || !px_job_run(job, batch, 1, error) || !px_solver_goes_on(solver, error)) {
        return false;
    }
    if (px_job_replan(job)) {
        px_solver_describe(solver, "new cuts", job);
    }
    if (raced &&
        px_race_report(&cached->race, px_now() - start, (double)work->count * (double)work->bits)) {
        px_solver_describe(solver, "new method", cached->jobs[cached->race.leader]);
    }
    return true;
}
