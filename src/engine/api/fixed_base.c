/* Fixed bases: tables as handles. */
#include "api/api.h"
#include "ops/fixed_base/demand.h"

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

static bool build(px_solver *solver, void *argument, px_error *error) {
    px_api_terms *t = argument;
    parexp_table *table = t->opened;
    if (!px_api_check_bases(t, error)) {
        return false;
    }
    px_table_spec spec = {.workload = table->workload, .domain = t->domain};
    px_value base = t->bases ? (px_value){{**t->bases}, {*t->domain->a}, false} : (px_value){0};
    if ((t->bases || px_api_view_point(&base, t->domain, *t->points, error)) &&
        read_options(&spec, table->context, t->options ? t->options : &(parexp_table_options){0},
                     error) &&
        (table->held = px_own(table, px_fixed_base_open(solver, &spec, &base, error))) != NULL) {
        describe(table);
    }
    return table->held != NULL;
}

parexp_table *parexp_table_open(parexp_context *context, mpz_srcptr base, mpz_srcptr modulus,
                                const parexp_table_options *options, parexp_error *error) {
    px_api_terms t = {.count = 1, .bases = &base, modulus, .options = options};
    return px_api_open_table(context, &px_modexp, build, &t, error);
}

parexp_table *parexp_table_open_point(parexp_context *context, const parexp_curve *curve,
                                      const parexp_point *point,
                                      const parexp_table_options *options, parexp_error *error) {
    px_api_terms t = {.count = 1, .curve = curve, &point, .options = options};
    return px_api_open_table(context, &px_kp, build, &t, error);
}

static bool find_table(px_api_work *work, px_problem *problem, px_error *error) {
    px_api_terms *t = (px_api_terms *)work;
    if (!px_api_check_terms(t, error)) {
        return false;
    }
    const px_fixed_base *fixed = problem->handle = t->table->held;
    problem->method = fixed->spec.method;
    px_request *requests = work->context->views.requests;
    for (size_t i = 0; i < work->count; i++) {
        requests[i] = (px_request){&fixed->domain, fixed->base, {*t->scalars[i]}};
    }
    return true;
}

static parexp_status solve(px_api_terms *t, const px_workload *workload, size_t count,
                           parexp_error *error) {
    t->work = (px_api_work){NULL, &px_fixed_base_power, workload, count, .view = find_table};
    return px_api_solve_terms(t, error);
}

parexp_status parexp_table_powmod_batch(parexp_table *table, const mpz_ptr *results,
                                        const mpz_srcptr *exponents, size_t count,
                                        parexp_error *error) {
    px_api_terms t = {.table = table, 1, .scalars = exponents, .products = results};
    return solve(&t, &px_modexp, count, error);
}

parexp_status parexp_table_powmod(parexp_table *table, mpz_ptr result, mpz_srcptr exponent,
                                  parexp_error *error) {
    return parexp_table_powmod_batch(table, &result, &exponent, 1, error);
}

parexp_status parexp_table_scalar_mult_batch(parexp_table *table, parexp_point *results,
                                             const mpz_srcptr *scalars, size_t count,
                                             parexp_error *error) {
    px_api_terms t = {.table = table, 1, .scalars = scalars, .sums = results};
    return solve(&t, &px_kp, count, error);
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
