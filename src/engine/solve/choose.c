/* `auto`: time the kernels, then take the recoding, schedule and rank count that the cost model
 * predicts to be fastest. */
#include <math.h>

#include "solve/bursts.h"
#include "solve/calibrate.h"

/* More processors must be predicted to gain this much: a second one, and further ones. */
static const double FIRST_GAIN = 1.02;
static const double FURTHER_GAIN = 1.003;
static const double STRAGGLING = 4.0 / 3;
enum { MOST_RANKS_FOR_ONE_REQUEST = 32 };

typedef struct {
    px_solver *solver;
    px_method method; /* with `ranks` and `threads` at least 1 */
    const px_work *work;
    px_recipe *best; /* its plan has no ranks until there is one */
    px_plan trial;
    px_error *error;
} search;

static bool has_cores(const search *s, int ranks, int threads) {
    const px_world *world = s->solver->world;
    /* A rank that was dealt a hand knows only its own place; its leader has counted the cores. */
    return s->work->pretend || world->rank != 0 || !px_world_oversubscribed(world, ranks, threads);
}

static bool is_candidate(const search *s, const px_kernel *kernel, int team) {
    const size_t bits = px_domain_bits(s->work->domain);
    const bool fits_team =
        kernel->takes_threads ? team > 1 && kernel->takes_threads(team) : team == 1;
    return fits_team && (kernel->kinds & s->work->domain->kind) &&
           !(kernel->features & ~s->solver->world->features) && bits >= kernel->auto_min_bits &&
           bits <= kernel->auto_max_bits && (!kernel->max_bits || bits <= kernel->max_bits);
}

static double typical_step(const search *s, const px_calibration *calibration) {
    const px_costs *costs = &calibration->costs;
    return s->work->workload == PX_MODMUL ? costs->product : costs->dbl + costs->add_prepared / 6;
}

/* Improves *best, which may be NULL, with the candidates for a team of this size. */
static bool time_kernels(const search *s, int team, const px_calibration **best) {
    const px_kernel *rivals[PX_MOST_RIVALS];
    const px_calibration *timed[PX_MOST_RIVALS];
    for (size_t next = 0; px_kernel_at(next);) {
        size_t count = 0;
        for (; px_kernel_at(next) && count < PX_MOST_RIVALS; next++) {
            rivals[count] = px_kernel_at(next);
            count += is_candidate(s, rivals[count], team);
        }
        if (!px_calibrate_rivals(timed, s->solver, &s->method, s->work, rivals, count, team,
                                 s->error)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            *best = !*best || typical_step(s, timed[i]) < typical_step(s, *best) ? timed[i] : *best;
        }
    }
    return true;
}

static px_costs costs_of(const px_calibration *calibration, double phi) {
    const double dbl = calibration->costs.dbl;
    const double add = phi * dbl;
    const px_costs modelled = {.dbl = dbl,
                               .add = add,
                               .add_prepared = add,
                               .table_fixed = dbl - add,
                               .table_entry = add,
                               .ladder_step = dbl + add,
                               .product = add,
                               .element_bytes = calibration->costs.element_bytes};
    return phi > 0 ? modelled : calibration->costs;
}

/* Cores differ, by their load, their clocks and their siblings. So a plan is judged as if the
 * ranks beside the first were somewhat slower, which favours plans that leave them slack. A
 * threaded kernel needs no such allowance: it was timed on its own cores. */
static double wary_seconds(const px_plan *plan, const px_costs *costs) {
    const double straggler = STRAGGLING * (plan->seconds - plan->slack);
    return plan->ranks == 1 ? plan->seconds
                            : (1 + costs->contention) * fmax(plan->seconds, straggler);
}

/* Keeps the trial plan if it beats the best so far by enough to be worth its processors. */
static void offer(search *s, const px_calibration *core, const px_schedule *schedule,
                  const px_query *query, bool on_threads) {
    px_recipe *best = s->best;
    const int held = px_recipe_processors(best);
    const int wanted = s->trial.ranks * core->team;
    const double gain = PX_MIN(held, wanted) == 1 ? FIRST_GAIN : FURTHER_GAIN;
    double bar = wary_seconds(&best->plan, &best->query.costs);
    if (wanted != held) {
        bar = wanted > held ? bar / gain : bar * gain;
    }
    if (held > 0 && wary_seconds(&s->trial, &query->costs) >= bar) {
        return;
    }
    const px_plan beaten = best->plan;
    best->plan = s->trial;
    s->trial = beaten;
    best->query = *query;
    best->team = core->team;
    best->on_threads = on_threads && best->plan.ranks > 1;
    best->method.window = best->plan.parts[0].window;
    px_name_copy(best->method.schedule, schedule->name);
    px_name_copy(best->method.recoding, query->recoding ? query->recoding->name : "none");
    px_name_copy(best->method.kernel, core->kernel->name);
    px_name_copy(best->method.coords, core->coords);
}

static bool recoding_is_open(const search *s, const px_calibration *core, size_t index) {
    const px_recoding *recoding = &px_recodings[index];
    const int window = s->method.window;
    if (!(core->recodings >> index & 1)) {
        return false;
    }
    if (*s->method.recoding) {
        return strcmp(s->method.recoding, recoding->name) == 0;
    }
    return recoding->automatic &&
           (!window || (recoding->min_window && window >= recoding->min_window));
}

/* Half-length scalars give a pipeline's workers two digits for every few doublings. They are then
 * the bottleneck, and it runs far slower than its model, often slower than one core. */
static bool suits(const search *s, const px_schedule *schedule, const px_recoding *recoding) {
    return !schedule->needs_digits ||
           (recoding->digits && (!recoding->splits || *s->method.schedule));
}

static void try_recodings(search *s, const px_calibration *core, const px_schedule *schedule,
                          px_query query, bool on_threads) {
    for (size_t i = 0; px_recodings[i].name; i++) {
        query.recoding = &px_recodings[i];
        if (recoding_is_open(s, core, i) && suits(s, schedule, query.recoding)) {
            query.bits = query.recoding->splits ? core->split_bits : s->work->bits;
            s->trial = (px_plan){.parts = s->trial.parts};
            schedule->plan(&s->trial, &query);
            offer(s, core, schedule, &query, on_threads);
        }
    }
}

static bool try_schedules(search *s, const px_calibration *core, int ranks, bool on_threads) {
    const px_work *work = s->work;
    px_query query = {.costs = costs_of(core, work->phi),
                      .window = s->method.window,
                      .density = work->density,
                      .count = work->count,
                      .ranks = ranks};
    const int reach = on_threads ? s->method.threads : ranks;
    if (ranks > 1 && !work->pretend &&
        !px_calibrate_messages(&query.costs, s->solver, core->costs.element_bytes, reach,
                               on_threads, s->error)) {
        return false;
    }
    for (const px_schedule *const *schedule = px_schedules; *schedule; schedule++) {
        const bool open = (*schedule)->automatic && (ranks > 1) != (*schedule == px_schedules[0]);
        if (*s->method.schedule ? strcmp(s->method.schedule, (*schedule)->name) == 0 : open) {
            try_recodings(s, core, *schedule, query, on_threads);
        }
    }
    return true;
}

/* Every count to 8, a thinning series, and the last. */
static bool try_counts(search *s, const px_calibration *core, int first, int last,
                       bool on_threads) {
    last = (int)PX_MIN((size_t)last, MOST_RANKS_FOR_ONE_REQUEST * s->work->count);
    for (int ranks = first; ranks < last; ranks += 1 + ranks / 8) {
        if (!try_schedules(s, core, ranks, on_threads)) {
            return false;
        }
    }
    return first > last || try_schedules(s, core, last, on_threads);
}

static void try_product(search *s, const px_calibration *core) {
    const px_query query = {.costs = core->costs, .bits = 1, .count = s->work->count, .ranks = 1};
    s->trial = (px_plan){.ranks = 1, .part_count = 1, .parts = s->trial.parts};
    s->trial.parts[0] = (px_part){0};
    s->trial.seconds = (double)query.count * core->costs.product;
    offer(s, core, px_schedules[0], &query, false);
}

/* A named schedule gets all that was offered. `auto` gets only processors that have a core. */
static bool try_core(search *s, const px_calibration *core) {
    const px_method *method = &s->method;
    if (s->work->workload == PX_MODMUL) {
        try_product(s, core);
        return true;
    }
    const bool spare_threads = core->team == 1 && method->threads > 1;
    if (*method->schedule) {
        const bool on_threads = spare_threads && method->ranks == 1;
        const bool serial = strcmp(method->schedule, px_schedules[0]->name) == 0;
        const int ranks = on_threads ? method->threads : method->ranks;
        return try_schedules(s, core, serial ? 1 : ranks, on_threads);
    }
    const int ranks = s->work->pretend
                          ? method->ranks
                          : px_ranks_with_cores(s->solver->world, method->ranks, core->team);
    int threads = spare_threads ? method->threads : 1;
    while (threads > 1 && !has_cores(s, 1, threads)) {
        threads--;
    }
    return try_counts(s, core, 1, ranks, false) && try_counts(s, core, 2, threads, true);
}

static bool try_kernel(search *s, const px_kernel *kernel) {
    const px_recoding *recoding = px_recoding_find(s->method.recoding);
    int team = kernel->takes_threads ? s->method.threads : 1;
    if (!kernel->takes_threads && recoding && recoding->ladder) {
        team = PX_MIN(s->method.threads, 2);
    }
    const px_calibration *core =
        px_calibrate(s->solver, &s->method, s->work, kernel, team, s->error);
    return core && try_core(s, core);
}

static bool try_kernels(search *s) {
    const px_method *method = &s->method;
    if (*method->kernel) {
        return try_kernel(s, px_kernel_find(method->kernel));
    }
    const px_calibration *serial = NULL;
    if (!time_kernels(s, 1, &serial) ||
        !try_kernel(s, serial ? serial->kernel : px_kernel_find("plain"))) {
        return false;
    }
    /* A named schedule on one rank has asked for the threads itself. */
    const bool named = *method->schedule && strcmp(method->schedule, px_schedules[0]->name) != 0;
    const px_calibration *threaded = NULL;
    for (int team = method->threads; team > 1 && !(named && method->ranks == 1); team /= 2) {
        if (has_cores(s, named ? method->ranks : 1, team) && !time_kernels(s, team, &threaded)) {
            return false;
        }
    }
    return !threaded || try_core(s, threaded);
}

static void warn_of_binding(px_solver *solver, int threads) {
    const px_place *place = &solver->world->place;
    const int cpus = px_place_cpu_count(place);
    if (threads > cpus && cpus < place->machine_cpus && !solver->warned_of_binding) {
        solver->warned_of_binding = true;
        px_solver_say(solver, true,
                      "this rank is bound to %d core%s but has %d threads. Give mpirun `--bind-to "
                      "none` or `--map-by slot:PE=%d`, or srun `--cpus-per-task=%d`",
                      cpus, cpus == 1 ? "" : "s", threads, threads, threads);
    }
}

bool px_recipe_choose(px_recipe *recipe, px_solver *solver, const px_method *method,
                      const px_work *work, px_error *error) {
    *recipe = (px_recipe){.workload = work->workload, .bits = work->bits, .count = work->count};
    if (!px_method_check(method, solver->world, work, error)) {
        return false;
    }
    search s = {.solver = solver, .method = *method, .work = work, .best = recipe, .error = error};
    s.method.ranks = method->ranks ? method->ranks : solver->world->size;
    s.method.threads = PX_MAX(method->threads, 1);
    s.method.generic = method->generic && work->workload == PX_KP;
    if (!work->pretend) {
        warn_of_binding(solver, s.method.threads);
    }
    const size_t room = (size_t)PX_MAX(s.method.ranks, s.method.threads) + 1;
    recipe->method = s.method;
    recipe->plan.parts = px_alloc(room, sizeof(px_part));
    s.trial.parts = px_alloc(room, sizeof(px_part));
    const bool ok =
        ((recipe->plan.parts && s.trial.parts) || px_no_memory(error)) && try_kernels(&s);
    px_free(s.trial.parts);
    return ok && (recipe->plan.ranks > 0 ||
                  px_bad_input(error,
                               "--recoding %s does not work on this curve with this kernel, "
                               "coordinates and formulas; use wnaf",
                               method->recoding));
}
