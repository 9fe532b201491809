/* From a method and the size of a sum to its plan. Measurements and the last plan are kept. */
#include <math.h>

#include "choose/check.h"
#include "choose/sum_names.h"
#include "measure/adders.h"
#include "solve/solver.h"
#include "solve/sums.h"

enum { KEPT_DOMAINS = 8 };
/* Fewer terms than this gain nothing from an adder, which is then neither made nor timed. */
enum { FEWEST_BATCHED = 3 };

/* The costs on one curve, or on all moduli of one length and parity. */
typedef struct {
    px_domain domain; /* with the modulus 0 if the entry is unused */
    px_method asked;  /* only its arithmetic */
    px_sum_arithmetic arithmetic;
    px_costs costs;
    size_t split_bits;
    px_adder_costs adders[2];
} timed_domain;

struct px_sum_state {
    px_sum_runner *runner;
    timed_domain timed[KEPT_DOMAINS];
    size_t oldest;
    px_sum_choice choice;
    /* What the choice was made for. */
    const timed_domain *chosen_for;
    px_method method;
    px_sum_size size;
};

px_sum_state *px_sum_state_create(px_world *world, px_team_pool *pool) {
    px_sum_state *state = px_alloc(1, sizeof *state);
    if (!state || !(state->runner = px_sum_runner_create(world, pool))) {
        px_free(state);
        return NULL;
    }
    for (size_t i = 0; i < KEPT_DOMAINS; i++) {
        px_domain_init(&state->timed[i].domain);
    }
    return state;
}

void px_sum_state_destroy(px_sum_state *state) {
    if (state) {
        for (size_t i = 0; i < KEPT_DOMAINS; i++) {
            px_domain_clear(&state->timed[i].domain);
        }
        px_sum_runner_destroy(state->runner);
        px_free(state);
    }
}

void px_sum_state_forget(px_sum_state *state) {
    for (size_t i = 0; i < KEPT_DOMAINS; i++) {
        mpz_set_ui(state->timed[i].domain.modulus, 0);
    }
    state->chosen_for = NULL;
}

px_sum_runner *px_sum_runner_of(const px_solver *solver) {
    return solver->sums->runner;
}

px_method px_sum_label(const px_sum_arithmetic *arithmetic, const px_sum_plan *plan) {
    px_method label = {.window = plan->method.window,
                       .ranks = px_sum_ranks(plan),
                       .threads = plan->threads,
                       .generic = arithmetic->generic};
    const bool by_terms = plan->columns * plan->threads > 1;
    const px_sum_split split = plan->bit_parts == 1 ? PX_SPLIT_TERMS
                               : by_terms           ? PX_SPLIT_TILES
                                                    : PX_SPLIT_WINDOWS;
    px_name_copy(label.schedule,
                 label.ranks * label.threads == 1 ? "serial" : px_sum_schedules[split - 1].name);
    px_name_copy(label.recoding, px_sum_recodings[plan->method.algorithm].name);
    px_name_copy(label.kernel, plan->lanes ? arithmetic->lanes : arithmetic->kernel);
    px_name_copy(label.coords, *arithmetic->coords && !plan->lanes ? arithmetic->coords : "none");
    return label;
}

static bool is_serial(const px_method *method) {
    return strcmp(method->schedule, px_serial.name) == 0;
}

static bool check_method(const px_solver *solver, const px_method *method, const px_work *work,
                         px_error *error) {
    const px_kernel *kernel = px_kernel_find(method->kernel);
    const bool lanes = px_lanes_find(method->kernel) != NULL;
    px_method plain = {.ranks = work->virtual_ranks ? 0 : method->ranks,
                       .threads = method->threads};
    px_name_copy(plain.kernel, method->kernel);
    px_name_copy(plain.coords, lanes ? "" : method->coords);
    px_work real = *work;
    real.virtual_ranks = false;
    if (method->cut_count > 0 || method->arity || (kernel && kernel->takes_threads)) {
        return px_bad_input(error, "a product or sum of many terms takes no --cuts, --arity or "
                                   "threaded --kernel; use --schedule terms, windows or tiles");
    }
    const int recoding = px_choice_index(px_sum_recodings, method->recoding);
    if (*method->schedule && !is_serial(method) &&
        px_choice_index(px_sum_schedules, method->schedule) < 0) {
        return px_bad_input(
            error, "--schedule %s does not work on many terms; use serial, terms, windows or tiles",
            method->schedule);
    }
    if (*method->recoding && recoding < 0) {
        return px_bad_input(
            error,
            "--recoding %s does not work on many terms; use straus, batched-straus or pippenger",
            method->recoding);
    }
    if (lanes && recoding == PX_STRAUS) {
        return px_bad_input(error,
                            "--recoding straus does not run in --kernel %s; use batched-straus",
                            method->kernel);
    }
    return px_method_check_ranges(method, error) &&
           px_method_check(&plain, solver->world, &real, error);
}

static bool has_same_costs(const px_domain *a, const px_domain *b) {
    if (a->kind == PX_RESIDUES) {
        return px_domain_bits(a) == px_domain_bits(b) && px_compare_sizes(a, b) == 0;
    }
    return px_domain_compare(a, b) == 0 && mpz_cmp(a->order, b->order) == 0;
}

static const char *lanes_name(const px_method *method, const px_domain *domain, unsigned features) {
    if (*method->kernel) {
        return px_lanes_find(method->kernel) ? method->kernel : "";
    }
    const px_lanes_kernel *const *kernel = px_lanes_kernels;
    while (*kernel && ((*kernel)->features & ~features || !(*kernel)->takes(domain))) {
        kernel++;
    }
    return *kernel ? (*kernel)->name : "";
}

/* The group's kernel is the one that `auto` takes for a single long request. */
static bool time_domain(timed_domain *timed, px_solver *solver, const px_work *work,
                        px_error *error) {
    px_method single = timed->asked;
    single.ranks = 1;
    px_name_copy(single.schedule, "serial");
    px_name_copy(single.recoding, "window");
    if (px_lanes_find(single.kernel)) {
        px_name_copy(single.kernel, "");
    }
    px_finalists finalists;
    bool ok = px_solver_choose(&finalists, solver, &single, work, error);
    if (ok) {
        const px_recipe *recipe = finalists.recipes;
        const px_group_config config = px_recipe_group(recipe, NULL);
        px_sum_arithmetic *names = &timed->arithmetic;
        px_name_copy(names->kernel, config.kernel->name);
        px_name_copy(names->coords, config.coords ? config.coords : "");
        px_name_copy(names->lanes,
                     lanes_name(&timed->asked, work->domain, solver->world->features));
        names->generic = config.generic;
        timed->costs = recipe->query.costs;
        timed->adders[0] = timed->adders[1] = (px_adder_costs){0};
        const px_adder *adder =
            px_sum_runner_adder(px_sum_runner_of(solver), work->domain, names, false, error);
        ok = adder != NULL;
        /* With a cofactor, a point of the curve need not be in the subgroup that the split is for.
         */
        timed->split_bits =
            ok && mpz_cmp_ui(work->domain->cofactor, 1) == 0 ? adder->group->split_bits : 0;
    }
    px_finalists_free(&finalists);
    return ok;
}

static timed_domain *find_timed(px_solver *solver, const px_method *method, const px_work *work,
                                px_error *error) {
    px_sum_state *state = solver->sums;
    px_method asked = {.generic = method->generic};
    px_name_copy(asked.kernel, method->kernel);
    px_name_copy(asked.coords, method->coords);
    for (timed_domain *each = state->timed; each < state->timed + KEPT_DOMAINS; each++) {
        if (has_same_costs(&each->domain, work->domain) && px_method_equal(&each->asked, &asked)) {
            return each;
        }
    }
    timed_domain *timed = &state->timed[state->oldest++ % KEPT_DOMAINS];
    state->chosen_for = NULL;
    timed->asked = asked;
    mpz_set_ui(timed->domain.modulus, 0);
    if (!time_domain(timed, solver, work, error)) {
        return NULL;
    }
    px_domain_set(&timed->domain, work->domain);
    return timed;
}

static bool time_adders(px_solver *solver, timed_domain *timed, const px_domain *domain,
                        px_error *error) {
    for (int lanes = 0; lanes <= (*timed->arithmetic.lanes != 0); lanes++) {
        if (timed->adders[lanes].row_bytes) {
            continue;
        }
        px_adder *adder =
            px_sum_runner_adder(px_sum_runner_of(solver), domain, &timed->arithmetic, lanes, error);
        if (adder && domain->kind == PX_RESIDUES && !lanes) { /* it only calls the group */
            timed->adders[0] = (px_adder_costs){.add = timed->costs.add,
                                                .load = timed->costs.convert / 2,
                                                .row_bytes = timed->costs.element_bytes,
                                                .batch = adder->batch};
        } else if (!adder ||
                   !(px_time_adder(&timed->adders[lanes], adder, domain) || px_no_memory(error))) {
            return false;
        }
    }
    return true;
}

static px_link_costs link_of(const px_message_costs *path) {
    return (px_link_costs){path->latency, fmax(path->latency_per_byte, path->send_per_byte)};
}

static void offer_processors(px_sum_query *q, px_solver *solver, const px_method *method,
                             bool virtual_ranks) {
    const px_world *world = solver->world;
    q->split = (px_sum_split)(1 + px_choice_index(px_sum_schedules, method->schedule));
    q->ranks = is_serial(method) ? 1 : method->ranks ? method->ranks : world->size;
    q->threads = is_serial(method) ? 1 : PX_MAX(method->threads, 1);
    if (!*method->schedule && !virtual_ranks) {
        while (q->threads > 1 && px_world_oversubscribed(world, 1, q->threads)) {
            q->threads--;
        }
        q->ranks = px_ranks_with_cores(world, q->ranks, q->threads);
    }
    if ((q->ranks > 1 || virtual_ranks) && world->size > 1) {
        px_costs unused = q->group;
        px_measure_messages(&unused, &solver->meter);
        const px_processors *paths = &solver->meter.ranks.profile;
        q->local = link_of(&paths->local);
        q->remote = link_of(&paths->remote);
        q->first_remote = paths->first_remote;
    }
}

static void describe(const px_solver *solver, const px_domain *domain) {
    const px_sum_choice *c = &solver->sums->choice;
    const px_method label = px_sum_label(&c->arithmetic, &c->plan);
    char line[512];
    snprintf(line, sizeof line,
             "plan for a %s of %zu terms on %zu bits: schedule %s, recoding %s, window %d, kernel "
             "%s; %d ranks x %d, as %d parts of the terms by %d of the bits; predicted %.1f us",
             c->query.on_curve ? "sum" : "product", c->query.count, px_domain_bits(domain),
             label.schedule, label.recoding, label.window, label.kernel, label.ranks, label.threads,
             c->plan.columns, c->plan.bit_parts, 1e6 * c->plan.seconds);
    solver->listener(solver->listener_context, false, line);
}

static bool is_like(const px_sum_size *a, const px_sum_size *b) {
    return a->count == b->count && a->scalar_limbs == b->scalar_limbs && a->bits <= b->bits &&
           a->bits + 4 >= b->bits && fabs(a->mean_bits - b->mean_bits) <= b->mean_bits / 8;
}

const px_sum_choice *px_choose_sum(px_solver *solver, const px_domain *domain,
                                   const px_method *method, const px_sum_size *size,
                                   bool virtual_ranks, px_error *error) {
    px_sum_state *state = solver->sums;
    const bool on_curve = domain->kind != PX_RESIDUES;
    const px_work work = {.workload = on_curve ? &px_kp : &px_modexp,
                          .domain = domain,
                          .bits = PX_MAX(px_scalar_bits(domain), 1024),
                          .count = 1};
    px_work offered = work;
    offered.virtual_ranks = virtual_ranks;
    timed_domain *timed = check_method(solver, method, &offered, error)
                              ? find_timed(solver, method, &work, error)
                              : NULL;
    if (!timed || (!virtual_ranks && timed == state->chosen_for && is_like(size, &state->size) &&
                   px_method_equal(method, &state->method))) {
        return timed ? &state->choice : NULL;
    }
    const int recoding = px_choice_index(px_sum_recodings, method->recoding);
    const bool in_lanes = px_lanes_find(method->kernel) != NULL;
    const bool batches = in_lanes || recoding > PX_STRAUS || size->count >= FEWEST_BATCHED;
    if (batches && !time_adders(solver, timed, domain, error)) {
        return NULL;
    }
    px_sum_query *q = &state->choice.query;
    *q = (px_sum_query){
        .group = timed->costs,
        .adders = {in_lanes ? (px_adder_costs){0} : timed->adders[0], timed->adders[1]},
        .on_curve = on_curve,
        .split_bits = timed->split_bits,
        .record_bytes = (px_flat_limbs(domain) + size->scalar_limbs + 1) * sizeof(mp_limb_t),
        .count = size->count,
        .bits = size->bits,
        .mean_bits = size->mean_bits,
        .algorithms = recoding >= 0 ? 1U << recoding
                      : in_lanes    ? ~(1U << PX_STRAUS)
                      : batches     ? ~0U
                                    : 1U << PX_STRAUS,
        .window = method->window};
    offer_processors(q, solver, method, virtual_ranks);
    state->choice.arithmetic = timed->arithmetic;
    state->choice.plan = px_plan_sum(q);
    state->chosen_for = virtual_ranks ? NULL : timed;
    state->method = *method;
    state->size = *size;
    if (solver->listener && !virtual_ranks) {
        describe(solver, domain);
    }
    return &state->choice;
}
