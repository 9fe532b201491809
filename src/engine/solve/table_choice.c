#include "solve/table_choice.h"

#include <math.h>
#include <strings.h>

#include "choose/check.h"
#include "solve/solver.h"

/* In the order of their enumerations. */
const char *const px_table_kinds[] = {"auto", "comb", "bgmw", NULL};
const char *const px_table_splits[] = {"auto", "bits", "requests", "bits+requests", NULL};

/* The name's index, or -1. `known` is the list in words. */
static int find_name(const char *const *names, const char *name, const char *known,
                     px_error *error) {
    for (int i = 0; names[i]; i++) {
        if (!name || strcasecmp(name, names[i]) == 0) {
            return i;
        }
    }
    px_error_set(error, PX_BAD_INPUT, "a table's %s, not '%.40s'", known, name);
    return -1;
}

bool px_table_kind_parse(px_table_kind *kind, const char *name, px_error *error) {
    const int found = find_name(px_table_kinds, name, "kind is comb or bgmw", error);
    *kind = (px_table_kind)PX_MAX(found, 0);
    return found >= 0;
}

bool px_table_split_parse(px_table_split *split, const char *name, px_error *error) {
    const int found =
        find_name(px_table_splits, name, "split is bits, requests or bits+requests", error);
    *split = (px_table_split)PX_MAX(found, 0);
    return found >= 0;
}

void px_table_wish_complete(px_table_wish *wish) {
    enum { USUAL_REQUESTS = 10000 };
    wish->bits = wish->bits ? wish->bits : px_scalar_bits(wish->domain);
    wish->requests = wish->requests ? wish->requests : PX_MAX(USUAL_REQUESTS, wish->batch);
    wish->batch = PX_MIN(PX_MAX(wish->batch, 1), wish->requests);
}

const char *px_table_kernel_name(const px_table_recipe *recipe) {
    return *recipe->lanes ? recipe->lanes : recipe->kernel;
}

const char *px_table_kind_name(const px_table_plan *plan) {
    return px_table_kinds[plan->comb.bgmw ? PX_TABLE_BGMW : PX_TABLE_COMB];
}

const char *px_table_split_name(const px_table_plan *plan) {
    const int split =
        (plan->slices > 1 ? PX_SPLIT_BITS : 0) + (plan->copies > 1 ? PX_SPLIT_REQUESTS : 0);
    return split ? px_table_splits[split] : "serial";
}

static bool check_wish(const px_table_wish *wish, const px_world *world, const px_work *work,
                       px_error *error) {
    const px_table_choices *choices = &wish->choices;
    const px_kernel *kernel = px_kernel_find(wish->method.kernel);
    px_method method = wish->method;
    if (*method.schedule || *method.recoding || method.window || method.cut_count ||
        method.generic) {
        return px_bad_input(error, "a table has its own digits and parts; leave out --schedule, "
                                   "--recoding, --window, --cuts and --formulas");
    }
    if (kernel && kernel->takes_threads) {
        return px_bad_input(error,
                            "--kernel %s splits each product, but a table's threads split the "
                            "exponent or the batch; use --kernel auto",
                            kernel->name);
    }
    if (wish->bits > PX_MAX_SCALAR_BITS || choices->spacing > PX_MAX_SCALAR_BITS) {
        return px_bad_input(error, "a table's exponent bits and spacing are at most %zu",
                            PX_MAX_SCALAR_BITS);
    }
    if (choices->teeth > PX_MAX_TEETH) {
        return px_bad_input(error, "teeth is not within the limits; give 1 to %d, or leave it open",
                            PX_MAX_TEETH);
    }
    if (choices->kind == PX_TABLE_BGMW && (choices->spacing > 1 || px_lanes_find(method.kernel))) {
        return px_bad_input(error, "bgmw has no spacing and does not run in the lanes; use comb");
    }
    const bool in_range = px_method_check_ranges(&method, error);
    method.ranks = wish->virtual_ranks ? 0 : method.ranks;
    return in_range && px_method_check(&method, world, work, error);
}

static px_link link_of(const px_message_costs *costs) {
    return (px_link){costs->latency, costs->send, costs->latency_per_byte};
}

/* Offers the ranks, or else the threads of a lone rank. Only a named split uses more of them than
 * have cores. */
static bool offer_processors(px_table_choice *choice, px_solver *solver, const px_table_wish *wish,
                             px_error *error) {
    const px_world *world = solver->world;
    px_meter *meter = &solver->meter;
    px_table_query *query = &choice->query;
    const bool all = wish->virtual_ranks || wish->choices.split != PX_SPLIT_ANY;
    const int offered = wish->method.ranks ? wish->method.ranks : world->size;
    const int ranks = all ? offered : px_ranks_with_cores(world, offered, 1);
    int threads = PX_MAX(wish->method.threads, 1);
    while (!all && threads > 1 && px_world_oversubscribed(world, 1, threads)) {
        threads--;
    }
    const bool on_threads = choice->recipe.on_threads = threads > ranks;
    query->ranks = query->near_ranks = on_threads ? threads : ranks;
    choice->processors = PX_MAX(
        query->ranks, px_ranks_with_cores(world, PX_MIN(offered, world->size), threads) * threads);
    if (wish->message_seconds) {
        query->near = (px_link){*wish->message_seconds, *wish->message_seconds / 4, 0};
        return true;
    }
    if (on_threads && !meter->threads.has_local &&
        !px_measure_processors(meter, true, threads, 0, error)) {
        return false;
    }
    if (!on_threads && ranks > 1 && world->size > 1) {
        px_measure_messages(&query->costs, meter);
    }
    const px_processors *measured = on_threads ? &meter->threads.profile : &meter->ranks.profile;
    query->near = link_of(&measured->local);
    query->far = link_of(&measured->remote);
    query->near_ranks = measured->first_remote ? measured->first_remote : query->ranks;
    return true;
}

static bool measure_arithmetic(px_profile *profile, px_table_choice *choice, px_solver *solver,
                               const px_table_wish *wish, const px_work *work, px_error *error) {
    px_table_query *query = &choice->query;
    px_method method = wish->method;
    method.threads = 1;
    px_profile_list_kernels(profile, &method, work, solver->world->features);
    if (!px_measure_kernels(profile, &solver->meter, &method, work, error)) {
        return false;
    }
    px_name_copy(choice->recipe.coords, method.coords);
    if (profile->lanes_kernel) {
        query->lanes = profile->lanes;
        query->lane_entry_bytes =
            sizeof(mp_limb_t) * (query->on_curve ? px_lane_point_words : px_lane_residue_words)(
                                    profile->lanes_kernel, wish->domain);
        query->choices.in_lanes = *method.kernel;
        px_name_copy(choice->recipe.lanes, profile->lanes_kernel->name);
    }
    return true;
}

/* The kernel that is fastest for its set-up and so many doublings and additions. */
static const px_kernel_profile *fastest(const px_profile *profile, double doublings,
                                        double additions) {
    const px_kernel_profile *best = profile->kernels;
    double least = INFINITY;
    for (size_t i = 0; i < profile->kernel_count; i++) {
        const px_costs *c = &profile->kernels[i].costs;
        const double seconds = c->set_up + doublings * c->dbl + additions * c->add_prepared;
        best = seconds < least ? &profile->kernels[i] : best;
        least = fmin(least, seconds);
    }
    return best;
}

static bool plan_on(px_table_choice *choice, const px_kernel_profile *kernel) {
    choice->query.costs = kernel->costs;
    choice->query.split_bits = kernel->split_bits;
    px_name_copy(choice->recipe.kernel, kernel->kernel->name);
    return px_plan_table(&choice->recipe.plan, &choice->query);
}

/* Beside the lanes, a kernel only doubles its way to the teeth, and another may be best at that. */
static bool plan_on_best(px_table_choice *choice, const px_profile *profile) {
    const double bits = (double)choice->query.bits;
    const px_kernel_profile *adding =
        fastest(profile, bits, (double)choice->query.requests * bits / 8);
    const px_kernel_profile *doubling = fastest(profile, bits, 0);
    const bool planned = plan_on(choice, adding);
    px_table_choice other = *choice;
    if (planned && px_table_in_lanes(&choice->recipe.plan) && doubling != adding &&
        plan_on(&other, doubling) &&
        other.recipe.plan.total_seconds < choice->recipe.plan.total_seconds) {
        choice->recipe = other.recipe; /* the query keeps what requests without a table cost */
    }
    return planned;
}

bool px_table_choose(px_table_choice *choice, px_solver *solver, const px_table_wish *wish,
                     px_error *error) {
    const bool on_curve = wish->domain->kind != PX_RESIDUES;
    /* One request can fill the lanes by itself. */
    const px_work work = {wish->workload, wish->domain, .bits = wish->bits,
                          .count = PX_MAX(wish->batch, 2)};
    *choice = (px_table_choice){.query = {.on_curve = on_curve,
                                          .bits = wish->bits,
                                          .requests = wish->requests,
                                          .batch = wish->batch,
                                          .memory = wish->memory,
                                          .choices = wish->choices}};
    px_table_recipe *recipe = &choice->recipe;
    px_profile profile;
    if (!check_wish(wish, solver->world, &work, error) ||
        !measure_arithmetic(&profile, choice, solver, wish, &work, error) ||
        !offer_processors(choice, solver, wish, error)) {
        return false;
    }
    choice->query.memory /= recipe->on_threads ? (size_t)choice->query.ranks : 1;
    if (!plan_on_best(choice, &profile)) {
        return px_bad_input(error, "no such table fits %zu bytes of memory; allow it more%s",
                            wish->memory,
                            wish->choices.kind || wish->choices.teeth || wish->choices.spacing
                                ? ", or leave its kind, teeth and spacing open"
                                : "");
    }
    if (!px_table_in_lanes(&recipe->plan)) {
        *recipe->lanes = '\0';
    }
    return true;
}

double px_table_repaid_after(const px_table_choice *choice, double build_seconds) {
    const size_t batch = choice->query.batch;
    const double saved = px_seconds_without_table(&choice->query, batch, choice->processors) -
                         px_table_call_seconds(&choice->recipe.plan, batch) / (double)batch;
    return saved > 0 ? ceil(build_seconds / saved) : INFINITY;
}
