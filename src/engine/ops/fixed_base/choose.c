#include "ops/fixed_base/choose.h"

#include <math.h>

/* In the order of their enumerations. */
const char *const px_table_kinds[] = {"auto", "comb", "bgmw", NULL};
const char *const px_table_splits[] = {"auto", "bits", "requests", "bits+requests", NULL};

bool px_table_choices_parse(px_table_choices *choices, const char *kind, const char *split,
                            px_error *error) {
    const int kind_index = px_find_word(kind ? kind : "auto", px_table_kinds);
    const int split_index = px_find_word(split ? split : "auto", px_table_splits);
    choices->kind = (px_table_kind)kind_index;
    choices->split = (px_table_split)split_index;
    return (kind_index >= 0 ||
            px_bad_input(error, "a table's kind is comb or bgmw, not '%.40s'", kind)) &&
           (split_index >= 0 ||
            px_bad_input(error, "a table's split is bits, requests or bits+requests, not '%.40s'",
                         split));
}

void px_table_spec_complete(px_table_spec *spec) {
    enum { USUAL_REQUESTS = 10000 };
    spec->bits = spec->bits ? spec->bits : px_scalar_bits(spec->domain);
    spec->requests = spec->requests ? spec->requests : PX_MAX(USUAL_REQUESTS, spec->batch);
    spec->batch = PX_MIN(PX_MAX(spec->batch, 1), spec->requests);
}

bool px_arg_table_spec(px_table_spec *spec, const px_args *args, px_error *error) {
    size_t teeth = 0;
    spec->memory = PX_TABLE_MEMORY;
    const bool ok =
        px_arg_mebibytes(&spec->memory, args, "table-memory", error) &&
        px_table_choices_parse(&spec->choices, px_arg(args, "table"), px_arg(args, "split"),
                               error) &&
        px_arg_size(&teeth, args, "teeth", 1, PX_MAX_TEETH, error) &&
        px_arg_size(&spec->choices.spacing, args, "spacing", 1, PX_MAX_SCALAR_BITS, error);
    spec->choices.teeth = (unsigned)teeth;
    px_table_spec_complete(spec);
    return ok;
}

const char *px_table_kind_name(const px_table_plan *plan) {
    return px_table_kinds[plan->comb.bgmw ? PX_TABLE_BGMW : PX_TABLE_COMB];
}

static bool check_spec(const px_table_spec *spec, const px_world *world, px_work work,
                       px_error *error) {
    const px_table_choices *choices = &spec->choices;
    const px_kernel *kernel = px_kernel_find(spec->method.kernel);
    const px_method method = spec->method;
    if (*method.schedule || *method.recoding || method.window || method.cut_count ||
        method.generic) {
        return px_bad_input(error, "a table has its own digits and parts; leave out --schedule, "
                                   "--recoding, --window, --cuts and --formulas");
    }
    if (kernel && kernel->takes_threads) {
        return px_bad_input(
            error,
            "--kernel %s splits each multiplication, but a table's threads split the "
            "exponent or the batch; use --kernel auto",
            kernel->name);
    }
    if (spec->bits > PX_MAX_SCALAR_BITS || choices->spacing > PX_MAX_SCALAR_BITS) {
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
    work.virtual_ranks = spec->virtual_ranks;
    return px_method_check(&method, world, &work, error);
}

/* Offers the ranks, or else the threads of a lone rank. Only a named split uses more of them than
 * have cores. */
static bool offer_processors(px_table_recipe *recipe, px_profile *profile, px_solver *solver,
                             const px_table_spec *spec, px_error *error) {
    const px_world *world = solver->world;
    px_table_query *query = &recipe->query;
    const bool all = spec->virtual_ranks || spec->choices.split != PX_SPLIT_ANY;
    const int offered = spec->method.ranks ? spec->method.ranks : world->size;
    const int ranks = all ? offered : px_ranks_with_cores(world, offered, 1);
    const int threads =
        all ? PX_MAX(spec->method.threads, 1) : px_threads_with_cores(world, &spec->method);
    const bool on_threads = recipe->on_threads = threads > ranks;
    query->ranks = on_threads ? threads : ranks;
    query->memory /= on_threads ? (size_t)threads : 1;
    query->untabled_processors = PX_MAX(
        query->ranks, px_ranks_with_cores(world, PX_MIN(offered, world->size), threads) * threads);
    if (spec->message_seconds) {
        query->processors.local =
            (px_link){.latency = *spec->message_seconds, .send = *spec->message_seconds / 4};
        return true;
    }
    const bool ok = px_measure_processors(profile, &solver->meter, on_threads ? 1 : ranks,
                                          on_threads ? threads : 1, 0, error);
    query->processors = on_threads ? profile->threads : profile->ranks;
    return ok;
}

static bool measure_arithmetic(px_table_recipe *recipe, px_profile *profile, px_solver *solver,
                               const px_table_spec *spec, const px_work *work, px_error *error) {
    px_table_query *query = &recipe->query;
    px_method method = spec->method;
    method.ranks = method.threads = 1;
    const px_lanes_kernel *lanes = *method.coords && !*method.kernel
                                       ? NULL
                                       : px_lanes_for(&method, spec->domain, solver->world);
    if (!px_measure_kernels(profile, &solver->meter, &method, work, lanes, error)) {
        return false;
    }
    if (lanes) {
        query->lanes = profile->lanes;
        query->lane_entry_bytes =
            sizeof(mp_limb_t) *
            (query->on_curve ? px_lane_point_words : px_lane_residue_words)(lanes, spec->domain);
        query->choices.in_lanes = *method.kernel;
        px_name_copy(recipe->lanes, lanes->name);
    }
    return true;
}

static bool plan_on(px_table_recipe *recipe, const px_kernel_profile *kernel) {
    recipe->query.costs = kernel->costs;
    recipe->query.split_bits = kernel->split_bits;
    px_name_copy(recipe->arithmetic.kernel, kernel->kernel->name);
    px_name_copy(recipe->arithmetic.coords, kernel->coords);
    return px_plan_table(&recipe->plan, &recipe->query);
}

/* Beside the lanes, a kernel only doubles its way to the teeth, and another may be best at that. */
static bool plan_on_best(px_table_recipe *recipe, const px_profile *profile) {
    const double bits = (double)recipe->query.bits;
    const px_kernel_profile *adding =
        px_fastest_kernel(profile, bits, (double)recipe->query.requests * bits / 8);
    const px_kernel_profile *doubling = px_fastest_kernel(profile, bits, 0);
    const bool planned = plan_on(recipe, adding);
    px_table_recipe other = *recipe;
    if (planned && px_table_in_lanes(&recipe->plan) && doubling != adding &&
        plan_on(&other, doubling) && other.plan.total_seconds < recipe->plan.total_seconds) {
        other.query = recipe->query; /* it keeps what requests without a table cost */
        *recipe = other;
    }
    return planned;
}

bool px_table_share_out(px_table_recipe *recipe, const px_pace *paces) {
    enum { WEIGHT = 1024 };
    const px_table_plan *plan = &recipe->plan;
    uint32_t *ends = px_share_ends(recipe);
    uint32_t end = 0;
    bool changed = false;
    for (int copy = 0; copy < plan->copies; copy++) {
        end += (uint32_t)(WEIGHT / px_group_pace(paces, copy, plan->slices));
        changed |= ends[copy] != end;
        ends[copy] = end;
    }
    return changed;
}

/* In its label, the schedule is the split, the recoding the kind of table and the window its teeth.
 */
static bool add_finalist(px_finalists *finalists, px_table_recipe recipe, const px_table_spec *spec,
                         px_error *error) {
    const px_table_plan *plan = &recipe.plan;
    const int count = px_table_ranks(plan);
    const int split =
        (plan->slices > 1 ? PX_SPLIT_BITS : 0) + (plan->copies > 1 ? PX_SPLIT_REQUESTS : 0);
    const bool in_lanes = px_table_in_lanes(plan);
    px_candidate candidate = {&px_table_executor,
                              {.window = (int)plan->comb.teeth,
                               .ranks = spec->method.ranks,
                               .threads = spec->method.threads},
                              .ranks = recipe.on_threads ? 1 : count,
                              .members = recipe.on_threads ? count : 1,
                              .team = 1,
                              .seconds = px_table_call_seconds(plan, spec->batch),
                              .build_seconds = plan->build_seconds,
                              .costly = finalists->count > 0,
                              .follows_paces = plan->copies > 1,
                              .recipe_bytes =
                                  sizeof recipe + (size_t)plan->copies * sizeof(uint32_t)};
    px_method *label = &candidate.label;
    px_name_copy(label->schedule, split ? px_table_splits[split] : "serial");
    px_name_copy(label->recoding, px_table_kind_name(plan));
    if (plan->comb.spacing > 1) {
        snprintf(label->recoding, sizeof label->recoding, "comb-spacing-%zu", plan->comb.spacing);
    }
    px_name_copy(label->kernel, in_lanes ? recipe.lanes : recipe.arithmetic.kernel);
    px_name_copy(label->coords, in_lanes ? "none" : recipe.arithmetic.coords);
    px_name_copy(recipe.lanes, in_lanes ? recipe.lanes : "");
    px_table_recipe *kept = px_finalists_add(finalists, candidate, error);
    if (kept) {
        *kept = recipe;
        px_table_share_out(kept, px_paces_of(&recipe.query.processors, count));
    }
    return kept != NULL;
}

bool px_table_choose(px_finalists *finalists, px_solver *solver, const px_table_spec *spec,
                     px_error *error) {
    const px_work work = {spec->workload, spec->domain, .bits = spec->bits, .count = spec->batch};
    px_table_recipe recipe = {.query = {.on_curve = spec->domain->kind != PX_RESIDUES,
                                        .bits = spec->bits,
                                        .requests = spec->requests,
                                        .batch = spec->batch,
                                        .memory = spec->memory,
                                        .choices = spec->choices}};
    px_profile profile;
    if (!check_spec(spec, solver->world, work, error) ||
        !measure_arithmetic(&recipe, &profile, solver, spec, &work, error) ||
        !offer_processors(&recipe, &profile, solver, spec, error)) {
        return false;
    }
    if (!plan_on_best(&recipe, &profile)) {
        return px_bad_input(error, "no such table fits %zu bytes of memory; allow it more%s",
                            spec->memory,
                            spec->choices.kind || spec->choices.teeth || spec->choices.spacing
                                ? ", or leave its kind, teeth and spacing open"
                                : "");
    }
    if (!add_finalist(finalists, recipe, spec, error)) {
        return false;
    }
    if (px_table_ranks(&recipe.plan) == 1 || spec->choices.split != PX_SPLIT_ANY) {
        return true;
    }
    recipe.query.ranks = 1;
    recipe.query.memory = spec->memory - recipe.plan.bytes * (size_t)finalists->list->members;
    return !plan_on_best(&recipe, &profile) || add_finalist(finalists, recipe, spec, error);
}

double px_table_repaid_after(const px_table_recipe *recipe, double build_seconds) {
    const size_t batch = recipe->query.batch;
    const double saved = px_seconds_without_table(&recipe->query, batch) -
                         px_table_call_seconds(&recipe->plan, batch) / (double)batch;
    return saved > 0 ? ceil(build_seconds / saved) : INFINITY;
}
