#include "tune/executor.h"

#include <math.h>

#include "base/clock.h"
#include "base/stats.h"

enum { REPORT, REPLAN }; /* the actions of an order */

/* A review needs this many runs and seconds since the last, or else two runs that were long. */
enum { FEWEST_RUNS = 5 };
static const double REVIEW_SECONDS = 5e-3, LONG_REVIEW_SECONDS = 0.2;
static const double CLEAR_DRIFT = 1.04;

static void relocate(const px_candidate *candidate) {
    if (candidate->type->relocate) {
        candidate->type->relocate(candidate->recipe);
    }
}

void *px_finalists_add(px_finalists *finalists, px_candidate candidate, px_error *error) {
    const void *recipe = candidate.recipe;
    if (!(candidate.recipe = px_new(candidate.recipe_bytes, NULL, error))) {
        return NULL;
    }
    if (recipe) {
        memcpy(candidate.recipe, recipe, candidate.recipe_bytes);
        relocate(&candidate);
    }
    finalists->list[finalists->count++] = candidate;
    return candidate.recipe;
}

void px_finalists_free(px_finalists *finalists) {
    while (finalists->count > 0) {
        px_free(finalists->list[--finalists->count].recipe);
    }
}

static int places_of(const px_executor *executor) {
    return executor->candidate.ranks * executor->candidate.members;
}

/* The paces start as the meter has them. */
static bool start_timing(px_executor *e) {
    const px_meter *meter = &e->solver->meter;
    const px_processor_timing *measured =
        e->candidate.members > 1 ? &meter->threads : &meter->ranks;
    const px_pace *paces = px_paces_of(&measured->profile, places_of(e));
    e->timed = px_own(e, px_alloc((size_t)e->candidate.members, sizeof *e->timed));
    e->paces = px_own(e, px_alloc((size_t)places_of(e), sizeof *e->paces));
    for (int i = 0; e->paces && meter->world->rank == 0 && i < places_of(e); i++) {
        e->paces[i].usual = paces ? paces[i].usual : 1;
    }
    return e->timed && e->paces;
}

static bool start_threads(px_executor *e, px_error *error) {
    const int members = e->candidate.members;
    const int threads = members * e->candidate.team;
    if (threads > 1 && !(e->team = px_pool_team(&e->solver->pool, threads, error))) {
        return false;
    }
    px_cancel *cancel = &e->solver->world->cancel;
    return members == 1 ||
           (e->mesh = px_own(e, px_mesh_create(members, px_team_crowded(e->team), cancel))) ||
           px_no_memory(error);
}

static void clear(void *executor) {
    px_executor *e = executor;
    if (e->candidate.type->clear) {
        e->candidate.type->clear(e);
    }
    px_team_rest(e->team);
    px_domain_clear(&e->domain);
}

px_object *px_executor_build(const px_object *head, px_packet *description, bool *ok,
                             px_error *error) {
    const px_executor_type *type = (const px_executor_type *)head->type;
    px_executor *e = px_new(type->size, clear, error);
    if (!e) {
        return NULL;
    }
    *e = (px_executor){*head, .solver = (px_solver *)head->registry};
    px_candidate *candidate = &e->candidate;
    px_get(description, candidate, sizeof *candidate);
    candidate->type = type;
    candidate->recipe = px_own(e, px_alloc(1, candidate->recipe_bytes));
    PX_VALUE(base);
    px_domain_init(&e->domain);
    if (candidate->recipe) {
        px_get(description, candidate->recipe, candidate->recipe_bytes);
        px_get_domain(description, &e->domain);
        px_get_value(description, &base);
        relocate(candidate);
    }
    *ok = ((candidate->recipe && (!candidate->follows_paces || start_timing(e))) ||
           px_no_memory(error)) &&
          start_threads(e, error) && type->build(e, &base, error);
    return &e->object;
}

/* What was built during a stop is arbitrary, so it is not kept. */
px_executor *px_executor_create(px_solver *solver, const px_candidate *candidate,
                                const px_domain *domain, const px_value *base, px_error *error) {
    const double start = px_now();
    px_packet description = {0};
    px_put(&description, candidate, sizeof *candidate);
    px_put(&description, candidate->recipe, candidate->recipe_bytes);
    px_put_domain(&description, domain);
    if (base) {
        px_put_value(&description, base);
    }
    px_executor *executor = (px_executor *)px_object_create(
        &solver->registry, &candidate->type->object, candidate->ranks, &description, error);
    if (!executor || !px_solver_goes_on(solver, error)) {
        px_object_destroy(executor);
        return NULL;
    }
    executor->candidate.build_seconds = px_now() - start;
    return executor;
}

px_comm px_executor_comm(const px_executor *executor, int member) {
    if (executor->mesh) {
        return px_mesh_comm(executor->mesh, member);
    }
    const int ranks = executor->object.ranks;
    return ranks > 1 ? px_comm_first(&executor->solver->world->fastest, ranks)
                     : (px_comm){.size = 1};
}

/* ---- Following the processors' paces, as Lara et al. (2012) suggest for phi ---- */

void px_executor_note(px_executor *executor, int member, double seconds, double planned) {
    if (executor->timed && !px_is_cancelled(&executor->solver->world->cancel)) {
        px_timed_runs *runs = &executor->timed[member];
        runs->shares[runs->count++ % PX_TIMED_RUNS] = seconds / planned;
        if (member == 0) {
            executor->unreviewed_seconds += seconds;
        }
    }
}

/* The median of the latest runs, so that a disturbed one decides nothing. Starts a new series. */
static double take_share(px_timed_runs *runs) {
    const size_t count = PX_MIN(runs->count, PX_TIMED_RUNS);
    runs->count = 0;
    return px_median(runs->shares, count).median;
}

void px_executor_serve(px_object *object, const px_order *order) {
    px_executor *e = (px_executor *)object;
    const px_comm *comm = &e->solver->world->fastest;
    if (order->action == REPORT) {
        const double share = take_share(e->timed);
        px_send(comm, 0, &share, sizeof share);
    } else if (order->action == REPLAN) {
        px_recv(comm, 0, e->candidate.recipe, e->candidate.recipe_bytes);
        relocate(&e->candidate);
    } else {
        e->candidate.type->serve(e, order);
    }
}

/* Sets each newly measured pace in `slowest`. Returns whether any is clearly not `usual`. */
static bool collect_paces(px_executor *e) {
    const double own = take_share(e->timed);
    bool drifted = false;
    px_executor_order(e, (px_order){.action = REPORT});
    for (int i = 1; i < places_of(e); i++) {
        px_pace *pace = &e->paces[i];
        double share = 0;
        if (e->mesh) {
            share = take_share(&e->timed[i]);
        } else {
            px_recv(&e->solver->world->fastest, i, &share, sizeof share);
        }
        /* A processor that had no work has shown nothing. */
        pace->slowest = isfinite(share / own) && share > 0 ? share / own : pace->usual;
        drifted |= fabs(log(pace->slowest / pace->usual)) > log(CLEAR_DRIFT);
    }
    return drifted;
}

bool px_executor_review(px_executor *e) {
    const size_t runs = e->timed ? e->timed->count : 0;
    if (runs < 2 ||
        e->unreviewed_seconds < (runs < FEWEST_RUNS ? LONG_REVIEW_SECONDS : REVIEW_SECONDS)) {
        return false;
    }
    e->unreviewed_seconds = 0;
    if (!collect_paces(e)) {
        return false;
    }
    for (int i = 1; i < places_of(e); i++) {
        e->paces[i].usual = e->paces[i].slowest;
    }
    if (!e->candidate.type->replan) { /* rank 0 deals the work out by the paces in each call */
        return true;
    }
    if (!e->candidate.type->replan(e)) {
        return false;
    }
    px_executor_order(e, (px_order){.action = REPLAN});
    px_broadcast(&e->solver->world->fastest, e->object.ranks, e->candidate.recipe,
                 e->candidate.recipe_bytes);
    return true;
}
