#include "tune/selection.h"

#include "base/clock.h"

static const double QUICK_SECONDS = 0.05;

static double units_of(double count, size_t bits) {
    return (count > 0 ? count : 1) * (double)PX_MAX(bits, 1);
}

static void describe(const px_executor *executor, const char *what) {
    const px_solver *solver = executor->solver;
    if (solver->listener) {
        char line[1024];
        executor->candidate.type->describe(executor, what, line, sizeof line);
        solver->listener(solver->listener_context, false, line);
    }
}

static bool make_ready(px_selection *s, int finalist, px_error *error) {
    if (!s->executors[finalist]) {
        s->executors[finalist] = px_executor_create(s->solver, &s->finalists.list[finalist],
                                                    &s->domain, &s->base, error);
    }
    return s->executors[finalist] != NULL;
}

static void clear(void *selection) {
    px_selection *s = selection;
    for (size_t i = 0; i < PX_MAX_FINALISTS; i++) {
        px_object_destroy(s->executors[i]);
    }
    px_finalists_free(&s->finalists);
    px_domain_clear(&s->domain);
    px_value_clear(&s->base);
}

px_selection *px_selection_create(px_solver *solver, px_finalists *finalists, const px_work *work,
                                  px_error *error) {
    px_selection *s = px_new(sizeof *s, clear, error);
    if (!s) {
        return NULL;
    }
    *s = (px_selection){solver, .finalists = *finalists};
    finalists->count = 0;
    px_domain_init(&s->domain);
    px_domain_set(&s->domain, work->domain);
    px_value_init(&s->base);
    if (work->sample) {
        px_value_set(&s->base, work->sample);
    }
    px_race_start(&s->race, &s->finalists, units_of((double)work->count, work->bits));
    s->race.steady = solver->world->simulated;
    /* Quick calls get every finalist's executor now, so that no later call allocates. */
    const px_candidate *list = s->finalists.list;
    for (int i = list->seconds < QUICK_SECONDS ? s->finalists.count - 1 : 0; i >= 0; i--) {
        if ((i == 0 || !list[i].costly) && !make_ready(s, i, error)) {
            px_free(s);
            return NULL;
        }
    }
    describe(s->executors[0], "plan");
    return s;
}

bool px_selection_run(px_selection *s, void *call, double count, size_t bits, px_error *error) {
    if (!make_ready(s, s->race.running, error)) {
        if (error->status == PX_STOPPED) {
            return false;
        }
        px_race_withdraw(&s->race); /* the leader is always ready, and needs no more memory */
    }
    const int finalist = s->race.running;
    px_executor *executor = s->executors[finalist];
    const bool raced = s->race.count > 1;
    const double start = raced ? px_now() : 0;
    if (!executor->candidate.type->run(executor, call, error) ||
        !px_solver_goes_on(s->solver, error)) {
        return false;
    }
    if (executor->timed && px_executor_review(executor)) {
        describe(executor, "new cuts");
    }
    if (raced && px_race_report(&s->race, px_now() - start, units_of(count, bits))) {
        describe(px_leader_of(s), "new method");
    }
    const px_workspace *workspace = s->solver->workspace;
    if (workspace->watch) {
        workspace->watch(workspace->context, s, finalist);
    }
    return true;
}
