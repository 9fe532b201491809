#include "ops/subgroup.h"

#include "arith/curve/curve.h"
#include "ops/power/power.h"

enum { WAVE_POINTS = 1 << 12 };

typedef struct {
    px_workspace workspace; /* keeps these methods apart from those of the work itself */
    mpz_t k;
    size_t used;                   /* results that are initialised */
    px_request tasks[WAVE_POINTS]; /* views */
    px_value results[WAVE_POINTS];
    size_t order[WAVE_POINTS];
} checker;

static void clear(void *state) {
    checker *c = state;
    px_workspace_clear(&c->workspace);
    for (size_t i = 0; i < c->used; i++) {
        px_value_clear(&c->results[i]);
    }
    mpz_clear(c->k);
}

static px_request request_at(const px_point_list *points, size_t index) {
    return points->at ? points->at(points->list, index) : ((const px_request *)points->list)[index];
}

static bool needs_test(const px_request *view) {
    const px_domain *curve = view->domain;
    return px_checks_subgroup(curve) && !view->base.infinity &&
           !(curve->has_generator && mpz_cmp(view->base.x, curve->gx) == 0);
}

/* Checks the points from *next on, up to a wave's worth or to one on another curve than this. */
static bool check_wave(checker *c, px_solver *solver, const px_problem *problem,
                       const px_point_list *points, const px_domain *curve, size_t *next,
                       px_error *error) {
    px_domain whole = *curve;
    whole.subgroup = PX_ANY_POINTS;
    px_subgroup_scalar(c->k, curve);
    const size_t first = *next;
    size_t count = 0;
    for (; *next < points->count && count < WAVE_POINTS; ++*next) {
        const px_request view = request_at(points, *next);
        if (!needs_test(&view)) {
            continue;
        }
        if (view.domain != curve && px_compare_groups(view.domain, curve) != 0) {
            break;
        }
        if (count == 0 || !px_value_equal(&view.base, &c->tasks[count - 1].base)) {
            c->order[count] = count;
            c->tasks[count++] = (px_request){&whole, view.base, {*c->k}};
        }
    }
    for (; c->used < count; c->used++) {
        px_value_init(&c->results[c->used]);
    }
    px_workspace *const usual = solver->workspace;
    solver->workspace = &c->workspace;
    bool ok = px_run_plain_powers(
        solver, problem, (px_batch){c->tasks, c->results, c->order, .count = count}, error);
    solver->workspace = usual;
    for (size_t i = first, task = 0; ok && i < *next; i++) {
        const px_request view = request_at(points, i);
        if (needs_test(&view)) {
            task += !px_value_equal(&view.base, &c->tasks[task].base);
            ok = px_subgroup_holds(curve, c->k, &view.base, &c->results[task], error) ||
                 (points->refuse ? points->refuse(points->context, i, error)
                                 : px_blame_member(error, points->unit, i));
        }
    }
    return ok;
}

bool px_check_subgroup(px_solver *solver, const px_method *method, const px_point_list *points,
                       px_error *error) {
    bool ok = true;
    for (size_t next = 0; ok && next < points->count;) {
        const px_request view = request_at(points, next);
        if (!needs_test(&view)) {
            next++;
            continue;
        }
        const bool serial = px_method_is_serial(method);
        const px_problem problem = {&px_power, &px_kp,
                                    .method = {.ranks = serial ? 1 : method->ranks,
                                               .threads = serial ? 1 : method->threads},
                                    .count = points->count};
        checker *c = px_kept_state(solver, sizeof *c, clear, error);
        if (c && c->used == 0) {
            mpz_init(c->k);
        }
        ok = c && check_wave(c, solver, &problem, points, view.domain, &next, error);
    }
    return ok;
}
