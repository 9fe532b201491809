/* From a method and the size of an MSM to its candidates. */
#include "ops/msm/msm.h"
#include "tune/measure/arithmetic.h"

/* Fewer terms than this gain nothing from an adder, which is then neither made nor timed. */
enum { FEWEST_BATCHED = 3 };
/* What a prepared set is taken to serve, unless it is told. */
enum { USUAL_REQUESTS = 1000 };

#define FOR_MSM(name, summary)                                                                     \
    {                                                                                              \
        name, "for an MSM or a multi-exponentiation, " summary, PX_EVERY_KIND, true, NULL, true,   \
            "many terms; add --product, --sum or --terms"                                          \
    }

/* By px_msm_split less one, and by px_msm_algorithm. */
static const px_choice schedules[] = {
    FOR_MSM("terms", "each rank takes some of the terms"),
    FOR_MSM("windows", "each rank takes some bit positions of every term"),
    FOR_MSM("tiles", "each rank takes some bit positions of some terms"),
    {0},
};

static const px_choice recodings[] = {
    FOR_MSM("straus", "sliding windows that share their doublings"),
    FOR_MSM("batched-straus", "fixed windows whose additions run in batches"),
    FOR_MSM("pippenger", "buckets whose additions run in batches"),
    {0},
};

px_choice px_msm_choice_at(px_axis axis, size_t index) {
    return (axis == PX_AXIS_SCHEDULE ? schedules : recodings)[index];
}

/* -1 if the name is not in the list. */
static int index_of(const px_choice *choices, const char *name) {
    for (int i = 0; choices[i].name; i++) {
        if (strcmp(choices[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

/* The method as records and messages name it, with the ranks and threads that it uses. */
static px_method label_of(const px_msm_recipe *recipe) {
    const px_msm_plan *plan = &recipe->plan;
    px_method label = recipe->arithmetic;
    label.window = plan->method.window;
    label.ranks = px_msm_ranks(plan);
    label.threads = plan->threads;
    const bool by_terms = plan->columns * plan->threads > 1;
    const px_msm_split split = plan->bit_parts == 1 ? PX_SPLIT_TERMS
                               : by_terms           ? PX_SPLIT_TILES
                                                    : PX_SPLIT_WINDOWS;
    px_name_copy(label.schedule,
                 label.ranks * label.threads == 1 ? "serial" : schedules[split - 1].name);
    px_name_copy(label.recoding, recodings[plan->method.algorithm].name);
    px_name_copy(label.kernel, plan->lanes ? recipe->lanes : label.kernel);
    px_name_copy(label.coords, plan->lanes ? "none" : label.coords);
    return label;
}

bool px_msm_check_method(const px_solver *solver, const px_method *method, const px_work *work,
                         bool held, px_error *error) {
    const px_kernel *kernel = px_kernel_find(method->kernel);
    if (method->cut_count > 0 || method->arity || (kernel && kernel->takes_threads)) {
        return px_bad_input(error, "an MSM or a multi-exponentiation takes no --cuts, --arity or "
                                   "threaded --kernel; use --schedule terms, windows or tiles");
    }
    const int recoding = index_of(recodings, method->recoding);
    if (*method->schedule && !px_method_is_serial(method) &&
        index_of(schedules, method->schedule) < 0) {
        return px_bad_input(
            error, "--schedule %s does not work on many terms; use serial, terms, windows or tiles",
            method->schedule);
    }
    if (held && index_of(schedules, method->schedule) > 0) {
        return px_bad_input(error,
                            "--schedule %s does not work on prepared or local terms; use terms",
                            method->schedule);
    }
    if (*method->recoding && recoding < 0) {
        return px_bad_input(
            error,
            "--recoding %s does not work on many terms; use straus, batched-straus or pippenger",
            method->recoding);
    }
    if (px_lanes_find(method->kernel) && recoding == PX_STRAUS) {
        return px_bad_input(error,
                            "--recoding straus does not run in --kernel %s; use batched-straus",
                            method->kernel);
    }
    return px_method_check(method, solver->world, work, error);
}

/* The group's kernel is the fastest for a long request. A named recoding keeps the usual formulas.
 */
static bool time_group(px_msm_query *q, px_msm_recipe *recipe, px_profile *profile,
                       px_solver *solver, const px_method *method, const px_work *work,
                       px_error *error) {
    const double long_run = 1e9;
    const px_domain *domain = work->domain;
    px_method single = {"serial", .ranks = 1, .threads = 1,
                        .generic = method->generic && q->on_curve};
    px_name_copy(single.kernel, px_lanes_find(method->kernel) ? "" : method->kernel);
    px_name_copy(single.recoding, *method->recoding ? "window" : "");
    px_name_copy(single.coords, method->coords);
    if (!px_measure_kernels(profile, &solver->meter, &single, work, NULL, error)) {
        return false;
    }
    const px_kernel_profile *kernel = px_fastest_kernel(profile, long_run, long_run / 6);
    const px_lanes_kernel *lanes = px_lanes_for(method, domain, solver->world);
    recipe->arithmetic = (px_method){.generic = single.generic};
    px_name_copy(recipe->arithmetic.kernel, kernel->kernel->name);
    px_name_copy(recipe->arithmetic.coords, kernel->coords);
    px_name_copy(recipe->lanes, lanes ? lanes->name : "");
    q->group = kernel->costs;
    /* With a cofactor, a point of the curve need not be in the subgroup that the split is for. */
    q->split_bits = px_in_subgroup(domain) ? kernel->split_bits : 0;
    return true;
}

static bool time_adder(px_msm_query *q, const px_msm_recipe *recipe, bool lanes, px_solver *solver,
                       const px_domain *domain, px_error *error) {
    const px_method *names = &recipe->arithmetic;
    /* A team of 0 tells an adder's timing from that of its kernel. */
    const px_timing_key key = {lanes ? (const void *)px_lanes_find(recipe->lanes)->arithmetic
                                     : px_kernel_find(names->kernel),
                               .generic = names->generic, .coords = names->coords};
    const px_adder_costs *known = px_timing_find(&solver->meter, domain, key);
    px_adder_costs *costs = &q->adders[lanes];
    if (known) {
        *costs = *known;
        return true;
    }
    px_adder *adder = px_msm_adder(solver, domain, recipe, lanes, error);
    if (adder && !q->on_curve && !lanes) { /* it only calls the group */
        *costs = (px_adder_costs){.add = q->group.add,
                                  .load = q->group.convert / 2,
                                  .row_bytes = q->group.element_bytes,
                                  .batch = adder->batch};
    } else if (!adder || !(px_time_adder(costs, adder, domain) || px_no_memory(error))) {
        return false;
    }
    return px_timing_keep(&solver->meter, domain, key, costs, sizeof *costs, error);
}

static bool offer_processors(px_msm_query *q, px_profile *profile, px_solver *solver,
                             const px_method *method, const px_work *work, px_error *error) {
    const px_world *world = solver->world;
    const bool serial = px_method_is_serial(method);
    q->split = (px_msm_split)(1 + index_of(schedules, method->schedule));
    q->ranks = serial ? 1 : method->ranks ? method->ranks : world->size;
    q->threads = serial ? 1 : PX_MAX(method->threads, 1);
    if (!*method->schedule && !work->virtual_ranks) {
        q->threads = px_threads_with_cores(world, method);
        q->ranks = px_ranks_with_cores(world, q->ranks, q->threads);
    }
    const double additions = (double)work->count * work->mean_bits / PX_MAX_MSM_WINDOW;
    const bool ok =
        px_measure_processors(profile, &solver->meter, work->virtual_ranks ? world->size : q->ranks,
                              1, additions * q->group.add / q->ranks, error);
    q->processors = profile->ranks;
    return ok;
}

bool px_msm_ask(px_msm_query *q, px_msm_recipe *recipe, px_solver *solver, const px_method *method,
                const px_work *work, const px_prepared_spec *spec, px_error *error) {
    const px_domain *domain = work->domain;
    const int named = index_of(recodings, method->recoding);
    const int recoding = spec ? PX_PIPPENGER : named;
    if (named >= 0 && named != recoding) {
        return px_bad_input(error, "--recoding %s does not work on prepared terms; use pippenger",
                            method->recoding);
    }
    const bool in_lanes = px_lanes_find(method->kernel) != NULL;
    const bool batches = in_lanes || recoding > PX_STRAUS || work->count >= FEWEST_BATCHED;
    *q = (px_msm_query){.on_curve = domain->kind != PX_RESIDUES,
                        .record_bytes =
                            (px_flat_limbs(domain) + px_limbs_for(PX_MAX(work->bits, 1)) + 1) *
                            sizeof(mp_limb_t),
                        .count = work->count,
                        .bits = work->bits,
                        .mean_bits = work->mean_bits,
                        .algorithms = recoding >= 0 ? 1U << recoding
                                      : in_lanes    ? ~(1U << PX_STRAUS)
                                      : batches     ? ~0U
                                                    : 1U << PX_STRAUS,
                        .window = method->window};
    px_profile profile;
    const bool ok =
        px_msm_check_method(solver, method, work, spec != NULL, error) &&
        time_group(q, recipe, &profile, solver, method, work, error) &&
        (!batches || in_lanes || time_adder(q, recipe, false, solver, domain, error)) &&
        (!batches || !*recipe->lanes || time_adder(q, recipe, true, solver, domain, error)) &&
        offer_processors(q, &profile, solver, method, work, error);
    if (spec) {
        q->requests = spec->requests ? (double)spec->requests : USUAL_REQUESTS;
        q->memory = (double)(spec->memory ? spec->memory : PX_TABLE_MEMORY);
        q->split_bits = work->bits >= px_bit_length(domain->order) ? q->split_bits : 0;
    }
    return ok;
}

px_candidate px_msm_candidate(px_msm_recipe *recipe, const px_msm_query *q) {
    const px_msm_plan plan = recipe->plan = px_plan_msm(q);
    px_msm_query unprepared = *q;
    unprepared.requests = unprepared.window = 0;
    unprepared.algorithms = ~0U;
    recipe->plain_seconds = plan.method.copies ? px_plan_msm(&unprepared).seconds : plan.seconds;
    return (px_candidate){&px_msm_executor,
                          label_of(recipe),
                          .ranks = px_msm_ranks(&plan),
                          .members = 1,
                          .team = plan.threads,
                          .seconds = plan.seconds,
                          .build_seconds = plan.build_seconds,
                          .follows_paces = plan.columns > 1 && !plan.method.copies,
                          .recipe = recipe,
                          .recipe_bytes = sizeof *recipe};
}

static bool add_finalist(px_finalists *finalists, px_msm_recipe *recipe, const px_msm_query *q,
                         const px_method *method, px_error *error) {
    px_candidate candidate = px_msm_candidate(recipe, q);
    candidate.label.ranks = method->ranks;
    candidate.label.threads = method->threads;
    return px_finalists_add(finalists, candidate, error) != NULL;
}

/* The rivals are for a machine whose ranks prove unequal: a split of the terms alone, which can
 * follow their paces, and one processor. Prepared terms have none, since a rival would need copies
 * of its own. */
bool px_msm_choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                   const px_work *work, const px_prepared_spec *spec, px_error *error) {
    px_msm_query q;
    px_msm_recipe recipe;
    const bool ok = px_msm_ask(&q, &recipe, solver, method, work, spec, error) &&
                    add_finalist(finalists, &recipe, &q, method, error);
    if (!ok || spec || *method->schedule || px_processors_of(finalists->list) == 1) {
        return ok;
    }
    q.split = PX_SPLIT_TERMS;
    q.ranks = px_msm_ranks(&recipe.plan);
    q.threads = recipe.plan.threads;
    if (recipe.plan.bit_parts > 1 && !add_finalist(finalists, &recipe, &q, method, error)) {
        return false;
    }
    q.ranks = q.threads = 1;
    return add_finalist(finalists, &recipe, &q, method, error);
}
