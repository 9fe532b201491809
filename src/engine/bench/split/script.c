/* Recording a split's steps, and choosing its arithmetic and ranks. */
#include "bench/split/split.h"

enum { MOST_STEPS = 1 << 23 }; /* of a batch, on all ranks together */

static bool check_step(const px_recorder *recorder, px_given_step step, int64_t made) {
    const parexp_split *s = &recorder->shown;
    px_error *error = recorder->error;
    const bool sends = step.kind == PX_STEP_SEND;
    if (++recorder->script->step_count > MOST_STEPS) {
        return px_fail(error, PX_FAILED,
                       "it takes over %d steps; end its loop, or use a smaller --batch or exponent",
                       MOST_STEPS);
    }
    if (step.x < 1 || step.x > made || step.y < 1 || step.y > made) {
        return px_fail(error, PX_FAILED,
                       step.kind == PX_STEP_END
                           ? "it returns no element; rank 0 must return the result"
                           : "an operand is no element of this rank; use the base or a result");
    }
    if (sends || step.kind == PX_STEP_RECEIVE) {
        return (step.n >= 0 && step.n < s->ranks && step.n != s->rank) ||
               px_fail(error, PX_FAILED, "it %s rank %lld; name another rank, from 0 to ranks - 1",
                       sends ? "sends to" : "receives from", (long long)step.n);
    }
    if (step.low < 0 || step.low > step.high || step.high > s->bits) {
        return px_fail(error, PX_FAILED,
                       "it multiplies by the bits from %lld to %lld; keep 0 <= low <= high <= %ld",
                       (long long)step.low, (long long)step.high, s->bits);
    }
    if (step.n < 0 || step.n > s->bits) {
        return px_fail(error, PX_FAILED, "it doubles %lld times; give from 0 to %ld",
                       (long long)step.n, s->bits);
    }
    return step.kind != PX_STEP_NEGATE || s->can_negate ||
           px_fail(error, PX_FAILED, "it negates a residue; do that only if can_negate is true");
}

static bool is_prepared(const px_step *step) {
    return step->kind == PX_STEP_BASE ||
           (step->prepared && (step->kind == PX_STEP_NEGATE || step->kind == PX_STEP_COPY));
}

/* As in parexp's own schedules, the identity costs nothing, and an addend that is known to be
 * prepared takes the cheaper addition. */
static void simplify(px_step *step, const px_step *earlier) {
    const bool adds = step->kind == PX_STEP_ADD;
    if (adds && earlier[step->y].kind != PX_STEP_IDENTITY &&
        (earlier[step->x].kind == PX_STEP_IDENTITY || is_prepared(&earlier[step->y]))) {
        *step = (px_step){PX_STEP_ADD, .x = step->y, .y = step->x};
    }
    if (adds ? earlier[step->y].kind == PX_STEP_IDENTITY
             : step->kind == PX_STEP_DOUBLE && step->n == 0) {
        step->kind = PX_STEP_COPY;
    }
    const bool computes = step->kind != PX_STEP_SEND && step->kind != PX_STEP_END;
    if (computes && earlier[step->x].kind == PX_STEP_IDENTITY) {
        step->kind = PX_STEP_IDENTITY;
    }
    step->prepared = is_prepared(&earlier[step->x]);
}

/* Until the request is finished, the packet's position is at its BASE, and an operand is the index
 * of the step that made it. An operand that a step lacks is given as the base. */
long px_record_step(px_recorder *recorder, px_given_step given) {
    px_packet *steps = &recorder->script->steps[recorder->shown.rank];
    const int64_t made = (int64_t)((steps->length - steps->position) / sizeof(px_step));
    given.x = given.kind == PX_STEP_END && recorder->shown.rank > 0 ? 1 : given.x;
    if (!check_step(recorder, given, made)) {
        return 0;
    }
    px_step step = {given.kind, .x = given.x - 1, given.y - 1, given.low, given.high, given.n};
    if (step.kind == PX_STEP_MULTIPLY) {
        const px_recipe *recipe = recorder->script->recipe;
        int window = 0;
        px_multiply_seconds(&recipe->query, step.high - step.low, &window);
        step.window = PX_MIN(window, recipe->method.window);
    }
    simplify(&step, (const px_step *)(steps->bytes + steps->position));
    px_put(steps, &step, sizeof step);
    return !steps->failed || px_no_memory(recorder->error) ? made + 1 : 0;
}

static bool record(px_script *script, mpz_srcptr scalar, px_error *error) {
    const px_recipe *recipe = script->recipe;
    const px_query *query = &recipe->query;
    px_recorder recorder = {{.ranks = query->ranks,
                             .bits = (long)query->bits,
                             .phi = px_recipe_phi(recipe),
                             .density = px_density(query, recipe->method.window),
                             .can_negate = recipe->workload->on_curves,
                             .base = {1}},
                            px_library_find(recipe->method.split),
                            script,
                            scalar,
                            error};
    for (int rank = 0; rank < query->ranks; rank++) {
        recorder.shown.rank = rank;
        px_put(&script->steps[rank], &(px_step){.kind = PX_STEP_BASE}, sizeof(px_step));
        if (script->steps[rank].failed) {
            return px_no_memory(error);
        }
        if (!(recorder.split->python ? px_record_in_python : px_record_in_c)(&recorder)) {
            return px_blame(error, "rank %d", rank);
        }
    }
    return px_script_finish_request(script, error) &&
           (script->ranks <= recipe->plan.ranks ||
            px_fail(error, PX_FAILED,
                    "it uses more ranks than it did before; decide by nothing but its argument"));
}

bool px_script_add(px_script *script, mpz_srcptr scalar, px_error *error) {
    const int ranks = script->recipe->query.ranks;
    if (script->steps && !script->reads_scalar) {
        return true;
    }
    if (!script->steps && !(script->steps = px_alloc((size_t)ranks, sizeof(px_packet)))) {
        return px_no_memory(error);
    }
    return record(script, scalar, error) ||
           px_blame(error, "contender %s on %d rank%s", script->recipe->method.split, ranks,
                    ranks > 1 ? "s" : "");
}

void px_script_free(px_script *script) {
    for (int rank = 0; script->steps && rank < script->recipe->query.ranks; rank++) {
        px_packet_free(&script->steps[rank]);
    }
    px_free(script->steps);
}

/* Ranks that take no part then sleep, and the records count them as unused. */
static void keep_first_ranks(px_candidate *candidate, int ranks) {
    px_recipe *recipe = candidate->recipe;
    const px_part whole = *recipe->plan.parts;
    recipe->plan.ranks = *(candidate->members > 1 ? &candidate->members : &candidate->ranks) =
        ranks;
    px_recipe_relocate(recipe);
    *recipe->plan.parts = whole;
}

bool px_split_choose(px_finalists *finalists, px_solver *solver, px_method method,
                     const px_work *work, px_error *error) {
    bool ok = px_power_executor.choose(finalists, solver, &method, work, error);
    if (!ok || !method.split) {
        return ok;
    }
    px_script trial = {.recipe = finalists->list->recipe};
    PX_INTEGERS(scalar);
    mpz_setbit(scalar, trial.recipe->query.bits - 1);
    ok = px_script_add(&trial, scalar, error);
    px_script_free(&trial);
    if (ok && !trial.reads_scalar) {
        keep_first_ranks(finalists->list, trial.ranks);
    } else if (ok && trial.recipe->query.recoding->splits) {
        if (*method.recoding) {
            return px_bad_input(error,
                                "contender %s reads the scalar, which --recoding %s replaces by "
                                "two; use wnaf",
                                method.split, method.recoding);
        }
        px_finalists_free(finalists);
        px_name_copy(method.recoding, "wnaf");
        return px_split_choose(finalists, solver, method, work, error);
    }
    return ok;
}
