/* What can be said of a method or a recipe without measuring anything. */
#include "solve/recipe.h"

#include <math.h>

void px_recipe_free(px_recipe *recipe) {
    px_free(recipe->plan.parts);
    recipe->plan.parts = NULL;
}

static bool check_range(const char *flag, int value, int most, px_error *error) {
    return (value >= 0 && value <= most) ||
           px_bad_input(error, "--%s must be between 1 and %d, not %d", flag, most, value);
}

static bool check_product(const px_method *method, px_error *error) {
    if (*method->schedule && strcmp(method->schedule, "serial") != 0) {
        return px_bad_input(error,
                            "--schedule %s cannot split one product; use --threads with a "
                            "threaded --kernel",
                            method->schedule);
    }
    return (!*method->recoding && !method->window) ||
           px_bad_input(error, "modmul has no exponent, so leave out --recoding and --window");
}

static bool check_recoding(const px_method *method, const px_work *work, px_error *error) {
    const px_recoding *recoding = px_recoding_find(method->recoding);
    const px_schedule *schedule = px_schedule_find(method->schedule);
    if (!recoding) {
        return true;
    }
    if (work->workload == PX_MODEXP && (recoding->is_signed || recoding->ladder)) {
        return px_bad_input(error, "--recoding %s works on curves only; use binary or window",
                            recoding->name);
    }
    if (schedule && schedule->needs_digits && !recoding->digits) {
        return px_bad_input(error,
                            "--schedule %s needs digits at bit positions, which --recoding %s "
                            "lacks; use wnaf",
                            schedule->name, recoding->name);
    }
    if (method->window && !recoding->min_window) {
        return px_bad_input(error, "--recoding %s has no width; leave out --window",
                            recoding->name);
    }
    if (method->window && method->window < recoding->min_window) {
        return px_bad_input(error, "--recoding %s needs a --window of at least %d", recoding->name,
                            recoding->min_window);
    }
    return !recoding->max_bits || work->bits <= recoding->max_bits ||
           px_bad_input(error, "--recoding %s takes scalars of at most %zu bits; use wnaf",
                        recoding->name, recoding->max_bits);
}

bool px_method_check(const px_method *method, const px_world *world, const px_work *work,
                     px_error *error) {
    if (!check_range("ranks", method->ranks, PX_MAX_RANKS, error) ||
        !check_range("threads", method->threads, PX_MAX_THREADS, error) ||
        !check_range("window", method->window, PX_MAX_WINDOW, error) ||
        !check_range("arity", method->arity, PX_MAX_ARITY, error)) {
        return false;
    }
    if (!work->pretend && method->ranks > world->size) {
        return px_bad_input(error, "--ranks %d needs `mpirun -n %d`; this launch has %d",
                            method->ranks, method->ranks, world->size);
    }
    if (world->simulated && method->threads > 1) {
        return px_bad_input(error, "--threads cannot be simulated, because SimGrid does not time "
                                   "work in threads; run it on real cores");
    }
    if (*method->coords && work->workload != PX_KP) {
        return px_bad_input(error, "--coords %s does not work on residues; it is for kp",
                            method->coords);
    }
    if (method->arity && !*method->kernel) {
        return px_bad_input(error, "--arity needs --kernel multipartite-v1 or multipartite-v2");
    }
    const px_kernel *kernel = px_kernel_find(method->kernel);
    if (kernel && (kernel->features & ~world->features)) {
        return px_bad_input(error,
                            "--kernel %s needs instructions that a rank's processor lacks; use "
                            "--kernel auto",
                            kernel->name);
    }
    return work->workload == PX_MODMUL ? check_product(method, error)
                                       : check_recoding(method, work, error);
}

int px_ranks_with_cores(const px_world *world, int ranks, int threads) {
    int most = 1;
    while (most < ranks) {
        const int middle = (most + ranks + 1) / 2;
        if (px_world_oversubscribed(world, middle, threads)) {
            ranks = middle - 1;
        } else {
            most = middle;
        }
    }
    return most;
}

double px_recipe_phi(const px_recipe *recipe) {
    const px_costs *costs = &recipe->query.costs;
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    return (schedule->needs_digits ? costs->add : costs->add_prepared) / costs->dbl;
}

px_group_config px_recipe_group(const px_recipe *recipe, px_team *team) {
    const px_method *method = &recipe->method;
    return (px_group_config){.kernel = px_kernel_find(method->kernel),
                             .field = {team, method->arity},
                             .coords = recipe->workload == PX_KP ? method->coords : NULL,
                             .generic = method->generic};
}

int px_best_ranks(const px_schedule *schedule, const px_query *query) {
    px_plan plan = {.parts = px_alloc(PX_MAX_RANKS + 1, sizeof(px_part))};
    px_query trial = *query;
    double least = INFINITY;
    int best = 1;
    /* Past twice the best count so far, more ranks only add messages. */
    for (trial.ranks = 1; plan.parts && trial.ranks <= PX_MIN(2 * best + 8, PX_MAX_RANKS);
         trial.ranks += 1 + trial.ranks / 64) {
        schedule->plan(&plan, &trial);
        if (plan.seconds < least * (1 - 1e-9)) {
            least = plan.seconds;
            best = trial.ranks;
        }
    }
    px_free(plan.parts);
    return best;
}
