#include "ops/power/choose.h"

#include <math.h>
#include <stdlib.h>

#include "arith/recode/multiplier.h"

/* More processors must be predicted to gain this much: a second one, and further ones. */
static const double FIRST_GAIN = 1.02;
static const double FURTHER_GAIN = 1.003;
/* A second-best kernel that was timed this much slower cannot be the best. */
static const double HOPELESS = 2.2;
/* A ladder cannot be cancelled within a block of bits, so `auto` takes none that is longer. */
static const double LONGEST_LADDER_SECONDS = 0.25;
enum { MOST_RANKS_FOR_ONE_REQUEST = 32, MOST_OPTIONS = 2 * PX_MAX_TIMED_KERNELS + 16 };

/* One way to do the work. */
typedef struct {
    const px_kernel_profile *kernel;
    const px_schedule *schedule;
    bool in_lanes, on_threads;
    px_query query;
    int processors;            /* 0 until the option has a plan */
    double seconds;            /* predicted */
    double worst_case_seconds; /* if the other processors are as slow as they were ever measured */
} option;

typedef struct {
    const px_profile *profile;
    const px_method *method;
    const px_work *work;
    px_plan plan; /* scratch */
    option options[MOST_OPTIONS];
    int count;
} search;

static px_costs costs_of(const px_kernel_profile *kernel, double phi) {
    const double dbl = kernel->costs.dbl;
    const double add = phi * dbl;
    const px_costs modelled = {.dbl = dbl,
                               .add = add,
                               .add_prepared = add,
                               .table_fixed = dbl - add,
                               .table_entry = add,
                               .ladder_step = dbl + add,
                               .product = add,
                               .element_bytes = kernel->costs.element_bytes};
    return phi > 0 ? modelled : kernel->costs;
}

static const px_processors *processors_of(const search *s, const option *o) {
    return o->on_threads ? &s->profile->threads : &s->profile->ranks;
}

static bool mixes_moduli(const px_schedule *schedule) {
    return schedule->whole_requests || schedule->mixes_moduli;
}

static size_t kept_groups(const px_work *work) {
    return work->moduli_recur && work->moduli <= PX_MAX_KEPT_GROUPS ? work->moduli : 0;
}

static void make_plan(px_plan *plan, const search *s, const option *o) {
    *plan = (px_plan){.parts = plan->parts, .assignments = plan->assignments};
    o->schedule->plan(plan, &o->query);
    /* Lanes set up their moduli side by side, for next to nothing. */
    if (s->work->moduli > 0 && !o->in_lanes && kept_groups(s->work) == 0) {
        const double set_ups = (double)s->work->moduli * o->query.costs.set_up;
        plan->request_seconds += set_ups / (double)s->work->count;
        plan->seconds += mixes_moduli(o->schedule)
                             ? set_ups / fmin(plan->ranks, (double)s->work->moduli)
                             : set_ups;
    }
}

/* A core that is shared with another program gives half its time, and at any moment it may be
 * away. That halves its help to a queue, and holds up every rank of a split request. */
static double worst_case_seconds(const search *s, const option *o) {
    const px_plan *plan = &s->plan;
    double straggling = 1;
    double stall = 0;
    double shared = 0;
    for (int rank = 1; o->query.paces && rank < plan->ranks; rank++) {
        const px_pace *pace = &o->query.paces[rank];
        straggling = fmax(straggling, pace->slowest / pace->usual);
        stall = fmax(stall, pace->stall);
        shared += pace->stall > 0;
    }
    const double halved =
        o->schedule->whole_requests ? plan->ranks / (plan->ranks - shared / 2) : 2;
    const double straggled = fmax(plan->seconds, straggling * (plan->seconds - plan->slack));
    const double seconds = shared > 0 ? stall + straggled * halved : straggled;
    return plan->ranks == 1 ? seconds : seconds * (1 + processors_of(s, o)->contention);
}

/* Whether `a` is faster than `b` by enough to be worth any further processors. */
static bool beats(const option *a, const option *b) {
    const double gain = PX_MIN(a->processors, b->processors) == 1 ? FIRST_GAIN : FURTHER_GAIN;
    if (a->processors == b->processors || b->processors == 0) {
        return b->processors == 0 || a->worst_case_seconds < b->worst_case_seconds;
    }
    return a->worst_case_seconds < (a->processors > b->processors ? b->worst_case_seconds / gain
                                                                  : b->worst_case_seconds * gain);
}

static void try_plan(search *s, option *best, option trial) {
    make_plan(&s->plan, s, &trial);
    const int others = s->plan.ranks - 1;
    const double orders =
        others > 0 ? 2 * px_element_arrival(&trial.query) + others * px_element_send(&trial.query)
                   : 0;
    trial.processors = s->plan.ranks * trial.kernel->team;
    trial.seconds = s->plan.seconds + orders;
    trial.worst_case_seconds = worst_case_seconds(s, &trial) + orders;
    if (beats(&trial, best)) {
        *best = trial;
    }
}

static bool recoding_is_open(const search *s, const option *o, size_t index) {
    const px_recoding *recoding = &px_recodings[index];
    const px_method *method = s->method;
    if (!(o->kernel->recodings >> index & 1) || (o->schedule->needs_digits && !recoding->digits)) {
        return false;
    }
    if (*method->recoding) {
        return strcmp(method->recoding, recoding->name) == 0;
    }
    /* Half-length scalars give a pipeline's workers two digits for every few doublings, and it then
     * runs far slower than its model. And the user's cuts are for a whole scalar. */
    if (recoding->splits &&
        (method->cut_count || (o->schedule->needs_digits && !*method->schedule))) {
        return false;
    }
    const double bits = (double)s->work->bits;
    return recoding->automatic && (!recoding->max_bits || s->work->bits <= recoding->max_bits) &&
           (!recoding->ladder || (bits <= PX_BLOCK_BITS &&
                                  bits * o->query.costs.ladder_step < LONGEST_LADDER_SECONDS)) &&
           (!method->window || (recoding->min_window && method->window >= recoding->min_window));
}

/* Improves *best with its kernel and schedule on this many processors, in each open recoding. */
static void try_recodings(search *s, option *best, int ranks) {
    const px_work *work = s->work;
    const px_processors *processors = processors_of(s, best);
    option trial = *best;
    trial.query = (px_query){.costs = costs_of(best->kernel, work->phi),
                             .lanes = best->in_lanes ? s->profile->lanes : (px_lanes_costs){0},
                             .only_lanes = px_lanes_find(s->method->kernel) != NULL,
                             .link = ranks > 1 ? *px_link_among(processors, ranks) : (px_link){0},
                             .paces = px_paces_of(processors, ranks),
                             .window = s->method->window,
                             .density = work->density,
                             .sparsity = work->sparsity,
                             .bits = 1,
                             .count = work->count,
                             .ranks = ranks,
                             .cuts = s->method->cuts};
    const double per_bit = trial.query.lanes.per_bit;
    for (size_t i = 0; px_recodings[i].name; i++) {
        if (recoding_is_open(s, &trial, i)) {
            trial.query.recoding = &px_recodings[i];
            trial.query.bits = px_recodings[i].splits ? best->kernel->split_bits : work->bits;
            /* Lanes take whole scalars, whatever the recoding of the requests that run singly. */
            trial.query.lanes.per_bit = per_bit * (double)work->bits / (double)trial.query.bits;
            try_plan(s, best, trial);
        }
    }
}

/* Adds the best plan on `first` to `last` processors: every count to 8, a thinning series, and the
 * last. Returns NULL if there is none. */
static const option *add_option(search *s, option best, int first, int last) {
    for (int ranks = first; ranks < last; ranks += 1 + ranks / 8) {
        try_recodings(s, &best, ranks);
    }
    if (first <= last) {
        try_recodings(s, &best, last);
    }
    if (best.processors == 0 || s->count == MOST_OPTIONS) {
        return NULL;
    }
    s->options[s->count] = best;
    return &s->options[s->count++];
}

/* A named schedule gets all that was offered. `auto` gets only processors that have a core. */
static void add_schedules(search *s, const px_kernel_profile *kernel, bool in_lanes) {
    const px_method *method = s->method;
    const bool spare_threads = kernel->team == 1 && method->threads > 1;
    option o = {kernel, px_schedule_find(method->schedule), .in_lanes = in_lanes};
    if (o.schedule) {
        o.on_threads = spare_threads && method->ranks == 1;
        int count = o.on_threads ? method->threads : method->ranks;
        count = method->cut_count ? (int)method->cut_count + 1 : count;
        count = o.schedule == &px_serial || s->work->shares_queue ? 1 : count;
        add_option(s, o, count, count);
        return;
    }
    for (size_t i = 1; (o.schedule = px_schedules[i]) != NULL; i++) {
        const size_t count = s->work->count;
        const bool whole = o.schedule->whole_requests;
        const bool groups = o.schedule->mixes_moduli;
        const size_t each = whole ? 1 : MOST_RANKS_FOR_ONE_REQUEST;
        const int most = (int)PX_MIN(whole || groups ? count * each : each, PX_MAX_RANKS);
        /* Groups help only where there are two ranks for each of several requests. */
        const int least = groups ? (int)PX_MIN(2 * count, PX_MAX_RANKS) : 2;
        if (o.schedule->automatic && (whole || !in_lanes) && (!groups || count > 1)) {
            o.on_threads = false;
            add_option(s, o, least, PX_MIN(most, PX_MIN(method->ranks, kernel->ranks_with_cores)));
            o.on_threads = true;
            add_option(s, o, least,
                       spare_threads ? PX_MIN(most, s->profile->threads_with_cores) : 1);
        }
    }
}

/* Adds each serial kernel, or each threaded one, on one rank. Returns the fastest, or {0}. */
static option add_kernels(search *s, bool threaded) {
    option fastest = {0};
    const bool named = *s->method->schedule && !px_method_is_serial(s->method);
    for (size_t i = 0; i < s->profile->kernel_count; i++) {
        const px_kernel_profile *kernel = &s->profile->kernels[i];
        const bool has_cores = kernel->ranks_with_cores >= (named ? s->method->ranks : 1);
        const char *own_coords = kernel->kernel->own_coords;
        if (own_coords && !*s->method->kernel && strcmp(own_coords, kernel->coords) != 0) {
            continue; /* on this curve it is another kernel under a second name */
        }
        if ((kernel->kernel->takes_threads != 0) == threaded &&
            (!threaded || has_cores || *s->method->kernel)) {
            const option *o = add_option(s, (option){kernel, .schedule = &px_serial}, 1, 1);
            fastest = o && (!fastest.kernel || o->seconds < fastest.seconds) ? *o : fastest;
        }
    }
    return fastest;
}

static void list_options(search *s) {
    const px_method *method = s->method;
    const option singly = add_kernels(s, false);
    const px_kernel_profile *serial = singly.kernel, *threaded = add_kernels(s, true).kernel;
    const bool only_lanes = px_lanes_find(method->kernel) != NULL;
    /* A lane run cannot be slower than singly, since it leaves short tails out. It must gain. */
    const px_lanes_costs *lanes = &s->profile->lanes;
    bool in_lanes = serial && s->profile->lanes_kernel;
    if (in_lanes && !only_lanes) {
        double each = INFINITY;
        for (size_t n = 1; n <= PX_MIN(s->work->count, (size_t)lanes->width); n++) {
            each = fmin(each, px_lanes_seconds(lanes, n, (double)s->work->bits) / (double)n);
        }
        in_lanes = each * (double)s->work->count < singly.seconds;
    }
    if (only_lanes || *method->schedule) {
        s->count = 0;
    }
    if (in_lanes && !*method->schedule) {
        add_option(s, (option){serial, &px_serial, .in_lanes = true}, 1, 1);
    }
    if (in_lanes) {
        add_schedules(s, serial, true);
    }
    if (serial && !only_lanes) {
        add_schedules(s, serial, false);
    }
    if (threaded) {
        add_schedules(s, threaded, false);
    }
}

static bool add_finalist(px_finalists *finalists, search *s, const option *o, px_error *error) {
    const px_work *work = s->work;
    px_plan *plan = &s->plan;
    make_plan(plan, s, o);
    px_recipe recipe = {.workload = work->workload,
                        .method = *s->method,
                        .own_moduli = work->moduli > 0 && mixes_moduli(o->schedule),
                        .changes_modulus = work->moduli > 0 && !mixes_moduli(o->schedule),
                        .kept_groups = kept_groups(work),
                        .cancellable = work->cancellable,
                        .bits = work->bits,
                        .count = work->count,
                        .plan = *plan,
                        .query = o->query};
    px_method *method = &recipe.method;
    const int ranks = recipe.plan.ranks = work->shares_queue ? method->ranks : plan->ranks;
    method->window = plan->parts[0].window;
    px_name_copy(method->schedule, o->schedule->name);
    px_name_copy(method->recoding, o->query.recoding->name);
    px_name_copy(method->coords, o->kernel->coords);
    px_name_copy(method->kernel, o->kernel->kernel->name);
    px_name_copy(recipe.lanes, o->in_lanes ? s->profile->lanes_kernel->name : "");
    px_candidate candidate = {&px_power_executor,
                              *method,
                              .ranks = o->on_threads ? 1 : ranks,
                              .members = o->on_threads ? ranks : 1,
                              .team = o->kernel->team,
                              .seconds = o->seconds,
                              .follows_paces = o->schedule->follows_paces && ranks > 1,
                              .recipe_bytes = px_recipe_bytes(ranks)};
    if (o->in_lanes) { /* they stand in for its arithmetic */
        px_name_copy(candidate.label.kernel, recipe.lanes);
        px_name_copy(candidate.label.recoding, "none");
        px_name_copy(candidate.label.coords, "none");
        candidate.label.window = 0;
    }
    px_recipe *kept = px_finalists_add(finalists, candidate, error);
    if (kept) {
        *kept = recipe;
        px_recipe_relocate(kept);
        memcpy(kept->plan.parts, plan->parts, (size_t)plan->part_count * sizeof *plan->parts);
        memcpy(kept->plan.assignments, plan->assignments,
               (size_t)plan->ranks * sizeof *plan->assignments);
    }
    return kept != NULL;
}

static int compare_seconds(const void *left, const void *right) {
    const double a = ((const option *)left)->seconds;
    const double b = ((const option *)right)->seconds;
    return (a > b) - (a < b);
}

/* Of the sorted options, the first queue if a slow rank holds it back; or NULL. That rank's pace
 * was timed at one moment, and may since have recovered. */
static const option *held_back_queue(const search *s) {
    for (const option *o = s->options; o < s->options + s->count; o++) {
        if (o->schedule->whole_requests && o->processors > o->kernel->team) {
            const bool hopeful = o->seconds < HOPELESS * s->options->seconds;
            return hopeful && px_pace_of(&o->query, 1) > 1 ? o : NULL;
        }
    }
    return NULL;
}

/* The best two on one processor, and the best two on more that are predicted to beat those. The
 * best threaded kernel stays too, since its speed depends on where the system has put the threads
 * at the moment. */
static bool add_rivals(px_finalists *finalists, search *s, const option *chosen, px_error *error) {
    qsort(s->options, (size_t)s->count, sizeof *s->options, compare_seconds);
    double serial_seconds = INFINITY;
    bool has_threaded = false;
    const option *queue = held_back_queue(s);
    int taken[2] = {0, queue != NULL}; /* on one processor, and on more */
    for (const option *o = s->options; o < s->options + s->count; o++) {
        const bool parallel = o->processors > 1;
        const bool is_chosen = o->kernel == chosen->kernel && o->schedule == chosen->schedule &&
                               o->in_lanes == chosen->in_lanes &&
                               o->on_threads == chosen->on_threads;
        const bool hopeful = parallel ? taken[0] == 0 : o->seconds < HOPELESS * serial_seconds;
        const bool threaded =
            o->kernel->team > 1 && !has_threaded && o->seconds < HOPELESS * s->options->seconds;
        has_threaded |= o->kernel->team > 1;
        if ((threaded || o == queue ||
             (hopeful && (parallel || o->schedule == &px_serial) && taken[parallel]++ < 2)) &&
            !is_chosen && !add_finalist(finalists, s, o, error)) {
            return false;
        }
        serial_seconds = parallel ? serial_seconds : fmin(serial_seconds, o->seconds);
    }
    return true;
}

bool px_choose(px_finalists *finalists, const px_profile *profile, const px_method *method,
               const px_work *work, px_error *error) {
    search s = {profile, method, work, .count = 0};
    bool ok = px_plan_init(&s.plan, PX_MAX(method->ranks, method->threads)) || px_no_memory(error);
    if (ok) {
        list_options(&s);
    }
    option chosen = {0};
    for (int i = 0; i < s.count; i++) {
        chosen = beats(&s.options[i], &chosen) ? s.options[i] : chosen;
    }
    ok = ok &&
         (chosen.processors > 0 ||
          px_bad_input(error,
                       "--recoding %s does not work on this curve with this kernel, "
                       "coordinates and formulas; use wnaf%s",
                       method->recoding,
                       strcmp(method->recoding, "glv") == 0 && !px_in_subgroup(work->domain) &&
                               mpz_sgn(work->domain->a) == 0
                           ? ", or add --subgroup"
                           : "")) &&
         px_cuts_check(method, chosen.query.bits, error) &&
         add_finalist(finalists, &s, &chosen, error) &&
         (*method->schedule || add_rivals(finalists, &s, &chosen, error));
    px_free(s.plan.parts);
    return ok;
}
