/* Fixed bases: tables as handles. */
#include "api/api.h"
#include "ops/fixed_base/demand.h"

typedef struct {
    px_api_opening head;
    const px_workload *workload;
    mpz_srcptr base, modulus;
    const parexp_curve *curve;
    const parexp_point *point;
    const parexp_table_options *options;
} opening;

static bool read_options(px_table_spec *spec, parexp_context *context,
                         const parexp_table_options *options, px_error *error) {
    spec->bits = options->exponent_bits;
    spec->batch = options->batch;
    spec->requests = options->requests;
    px_table_spec_complete(spec);
    spec->memory = options->memory ? options->memory : PX_TABLE_MEMORY;
    spec->choices.teeth = (unsigned)options->teeth;
    spec->choices.spacing = options->spacing;
    spec->method.ranks = options->ranks;
    spec->method.threads = px_api_threads(context, options->threads);
    return px_table_choices_parse(&spec->choices, options->kind, options->split, error) &&
           px_method_set(&spec->method, PX_AXIS_KERNEL, options->kernel, error);
}

/* Sets a view of the base, and the spec's domain, which is `residues` unless the base is a point.
 */
static bool read_base(px_value *base, px_table_spec *spec, px_domain *residues, const opening *o,
                      px_error *error) {
    if (o->workload == &px_modexp) {
        if (!px_api_given(o->base && o->modulus, "base or the modulus", error)) {
            return false;
        }
        px_domain_view(residues, o->modulus);
        spec->domain = residues;
        *base = (px_value){{*o->base}, {*residues->a}, false};
        return true;
    }
    if (!px_api_given(o->curve, "curve", error)) {
        return false;
    }
    spec->domain = &o->curve->domain;
    return px_api_view_point(base, spec->domain, o->point, error);
}

static void describe(parexp_table *table) {
    const px_executor *built = px_leader_of(px_fixed_base_table(table->held, 1));
    const px_table_recipe *recipe = built->candidate.recipe;
    const px_table_plan *plan = &recipe->plan;
    table->label = built->candidate.label;
    table->info = (parexp_table_info){
        .kind = px_table_kind_name(plan),
        .split = table->label.schedule,
        .kernel = table->label.kernel,
        .teeth = (int)plan->comb.teeth,
        .spacing = plan->comb.spacing,
        .exponent_bits = plan->bits,
        .slices = plan->slices,
        .copies = plan->copies,
        .bytes = plan->bytes * (size_t)built->candidate.members,
        .build_seconds = built->candidate.build_seconds,
        .predicted_seconds = built->candidate.seconds,
        .repaid_after = px_table_repaid_after(recipe, built->candidate.build_seconds)};
}

static bool lead_opening(px_solver *solver, void *argument, px_error *error) {
    const opening *o = argument;
    parexp_table *table = o->head.table;
    table->workload = o->workload;
    px_domain residues;
    px_table_spec spec = {.workload = o->workload};
    px_value base;
    if (read_base(&base, &spec, &residues, o, error) &&
        read_options(&spec, table->context, o->options ? o->options : &(parexp_table_options){0},
                     error) &&
        (table->held = px_own(table, px_fixed_base_open(solver, &spec, &base, error))) != NULL) {
        describe(table);
    }
    return table->held != NULL;
}

parexp_table *parexp_table_open(parexp_context *context, mpz_srcptr base, mpz_srcptr modulus,
                                const parexp_table_options *options, parexp_error *error) {
    opening o = {{.build = lead_opening}, &px_modexp, base, modulus, .options = options};
    return px_api_open_table(context, &o.head, error);
}

parexp_table *parexp_table_open_point(parexp_context *context, const parexp_curve *curve,
                                      const parexp_point *point,
                                      const parexp_table_options *options, parexp_error *error) {
    opening o = {{.build = lead_opening}, &px_kp, .curve = curve, point, options};
    return px_api_open_table(context, &o.head, error);
}

/* The caller's arguments, with its results as one of the two public types. */
typedef struct {
    px_api_work work;
    parexp_table *table;
    const mpz_ptr *powers;
    parexp_point *points;
    const mpz_srcptr *scalars;
} call;

static bool view(const px_api_work *work, px_api_views *views, size_t index, px_error *error) {
    const call *c = (const call *)work;
    const px_fixed_base *fixed = c->table->held;
    if (!px_api_table_serves(c->table, work->workload, false, error) ||
        !px_api_given(c->scalars && (c->powers || c->points), "batch", error) ||
        !px_api_given(c->scalars[index] && (!c->powers || c->powers[index]),
                      "result or the exponent", error)) {
        return false;
    }
    views->requests[index] = (px_request){&fixed->domain, fixed->base, {*c->scalars[index]}};
    return true;
}

static bool find_table(px_api_work *work, px_problem *problem, px_error *error) {
    const parexp_table *table = ((call *)work)->table;
    if (!px_api_table_serves(table, work->workload, false, error)) {
        return false;
    }
    const px_fixed_base *fixed = problem->handle = table->held;
    problem->method = fixed->spec.method;
    return true;
}

static void deliver(const px_api_work *work, size_t index, px_value *result) {
    const call *c = (const call *)work;
    if (c->powers) {
        mpz_swap(c->powers[index], result->x);
    } else {
        px_api_point_out(&c->points[index], result);
    }
}

static parexp_status make_call(call c, const px_workload *workload, size_t count,
                               parexp_error *error) {
    c.work =
        (px_api_work){NULL, &px_fixed_base_power, workload, count, NULL, view, find_table, deliver};
    return px_api_solve_on(c.table, &c.work, error);
}

parexp_status parexp_table_powmod_batch(parexp_table *table, const mpz_ptr *results,
                                        const mpz_srcptr *exponents, size_t count,
                                        parexp_error *error) {
    return make_call((call){.table = table, results, NULL, exponents}, &px_modexp, count, error);
}

parexp_status parexp_table_powmod(parexp_table *table, mpz_ptr result, mpz_srcptr exponent,
                                  parexp_error *error) {
    return parexp_table_powmod_batch(table, &result, &exponent, 1, error);
}

parexp_status parexp_table_scalar_mult_batch(parexp_table *table, parexp_point *results,
                                             const mpz_srcptr *scalars, size_t count,
                                             parexp_error *error) {
    return make_call((call){.table = table, NULL, results, scalars}, &px_kp, count, error);
}

parexp_status parexp_table_scalar_mult(parexp_table *table, parexp_point *result, mpz_srcptr scalar,
                                       parexp_error *error) {
    return parexp_table_scalar_mult_batch(table, result, &scalar, 1, error);
}

void parexp_set_table_memory(parexp_context *context, size_t bytes) {
    if (context) {
        context->solver->table_memory = bytes;
    }
}
