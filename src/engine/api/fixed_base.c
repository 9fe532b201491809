/* Fixed bases: tables as handles. */
#include "api/api.h"
#include "ops/fixed_base/demand.h"

/* Every rank has the handle, in its context's list. Only rank 0's has a base. */
struct parexp_table {
    parexp_context *context;
    parexp_table *next;
    atomic_bool abandoned;
    px_fixed_base *fixed; /* its own */
    px_method label;      /* that the names of `info` point into */
    parexp_table_info info;
};

void px_api_tables_sweep(parexp_context *context) {
    context->has_abandoned = false;
    for (parexp_table **link = &context->tables; *link;) {
        parexp_table *table = *link;
        if (table->abandoned || context->solver->registry.closing) {
            *link = table->next;
            px_free(table);
        } else {
            link = &table->next;
        }
    }
}

void parexp_table_abandon(parexp_table *table) {
    if (table) {
        parexp_context *context = table->context; /* another thread may free the handle at once */
        table->abandoned = true;
        context->has_abandoned = true;
    }
}

void parexp_table_close(parexp_table *table) {
    if (table) {
        parexp_table_abandon(table);
        px_api_lead(table->context, NULL, NULL, NULL);
    }
}

typedef struct {
    parexp_table *table;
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
    const px_executor *built = px_leader_of(px_fixed_base_table(table->fixed, 1));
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
    parexp_table *table = o->table;
    px_domain residues;
    px_table_spec spec = {.workload = o->workload};
    px_value base;
    if (read_base(&base, &spec, &residues, o, error) &&
        read_options(&spec, table->context, o->options ? o->options : &(parexp_table_options){0},
                     error) &&
        (table->fixed = px_own(table, px_fixed_base_open(solver, &spec, &base, error))) != NULL) {
        describe(table);
    }
    return table->fixed != NULL;
}

static parexp_table *open_table(parexp_context *context, opening o, parexp_error *error) {
    px_api_call entry;
    px_error *cause = &entry.cause;
    const bool ok = px_api_begin(&entry, context) && px_api_given(context, "context", cause);
    parexp_table *table = o.table = ok ? px_new(sizeof *table, NULL, cause) : NULL;
    const bool made = ok && px_world_agree(context->world, table != NULL, cause) && table;
    if (made) {
        table->context = context;
        px_api_tables_sweep(context);
    }
    if (made && px_solver_lead(context->solver, lead_opening, &o, cause)) {
        table->next = context->tables;
        context->tables = table;
    } else {
        px_free(table);
        table = NULL;
    }
    px_api_end(&entry, table, error);
    return table;
}

parexp_table *parexp_table_open(parexp_context *context, mpz_srcptr base, mpz_srcptr modulus,
                                const parexp_table_options *options, parexp_error *error) {
    return open_table(
        context,
        (opening){.workload = &px_modexp, .base = base, .modulus = modulus, .options = options},
        error);
}

parexp_table *parexp_table_open_point(parexp_context *context, const parexp_curve *curve,
                                      const parexp_point *point,
                                      const parexp_table_options *options, parexp_error *error) {
    return open_table(
        context, (opening){.workload = &px_kp, .curve = curve, .point = point, .options = options},
        error);
}

void parexp_table_describe(parexp_table_info *info, const parexp_table *table) {
    *info = table->info;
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
    const px_fixed_base *fixed = c->table->fixed;
    if (!px_api_given(c->scalars && (c->powers || c->points), "batch", error) ||
        !px_api_given(c->scalars[index] && (!c->powers || c->powers[index]),
                      "result or the exponent", error)) {
        return false;
    }
    views->requests[index] = (px_request){&fixed->domain, fixed->base, {*c->scalars[index]}};
    return true;
}

static bool find_table(px_api_work *work, px_problem *problem, px_error *error) {
    px_fixed_base *fixed = problem->handle = ((call *)work)->table->fixed;
    problem->method = fixed->spec.method;
    return fixed->spec.workload == work->workload ||
           px_bad_input(error, "this table is for %s; call parexp_table_%s",
                        work->workload == &px_kp ? "powers" : "a point",
                        work->workload == &px_kp ? "powmod" : "scalar_mult");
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
    if (c.table) {
        c.work = (px_api_work){
            c.table->context, &px_fixed_base_power, workload, count, NULL, view, find_table,
            deliver};
        return px_api_solve(&c.work, error);
    }
    px_api_call entry;
    px_api_begin(&entry, NULL);
    return px_api_end(&entry, px_api_given(c.table, "table", &entry.cause), error);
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
