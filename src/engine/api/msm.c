/* Multi-exponentiation and multi-scalar multiplication, of plain, local and prepared terms. */
#include "ops/msm/msm.h"

#include "api/api.h"

static px_term scalar_at(const void *argument, size_t index) {
    const px_api_terms *t = argument;
    return (px_term){.k = t->scalars[index]};
}

static px_term power_at(const void *argument, size_t index) {
    const px_api_terms *t = argument;
    return (px_term){t->scalars ? t->scalars[index] : NULL, .x = t->bases[index]};
}

static px_term multiple_at(const void *argument, size_t index) {
    const px_api_terms *t = argument;
    const parexp_point *point = t->points[index];
    mpz_srcptr k = t->scalars ? t->scalars[index] : NULL;
    return point ? (px_term){k, point->x, point->y, point->infinity}
                 : (px_term){k, t->curve->domain.gx, t->curve->domain.gy, false};
}

static px_term_source source_of(const px_api_terms *t) {
    return (px_term_source){t->domain,
                            t->table   ? scalar_at
                            : t->curve ? multiple_at
                                       : power_at,
                            .terms = t};
}

/* ---- Calls ---- */

typedef struct {
    px_api_terms terms;
    px_term_source source;
} call;

static bool check_local(const px_method *method, bool local, px_error *error) {
    return !local || method->ranks == 0 ||
           px_bad_input(error,
                        "local terms are summed on the ranks that hold them; leave out `ranks`");
}

static bool find_terms(px_api_work *work, px_problem *problem, px_error *error) {
    px_api_terms *t = (px_api_terms *)work;
    parexp_context *context = work->context;
    if (work->count == 0 && !t->table) {
        return true;
    }
    if (!check_local(&problem->method, work->local, error) || !px_api_check_terms(t, error)) {
        return false;
    }
    px_term_source *source = problem->handle = &((call *)work)->source;
    *source = source_of(t);
    problem->terms = t->count;
    problem->counts = t->counts;
    if (t->table) {
        px_prepared_serve(t->table->held, problem);
    }
    context->local.domain = source->domain;
    context->local.subject = t->table ? t->table->number : 0;
    return true;
}

static parexp_status solve(call *c, parexp_context *context, const px_workload *workload,
                           size_t count, const parexp_method *method, parexp_error *error) {
    px_api_work *work = &c->terms.work;
    *work =
        (px_api_work){context, &px_msm, workload, count, method, find_terms, .local = work->local};
    return px_api_solve_terms(&c->terms, error);
}

parexp_status parexp_multi_powmod_batch(parexp_context *context, const mpz_ptr *results,
                                        const mpz_srcptr *bases, const mpz_srcptr *exponents,
                                        const size_t *counts, size_t requests, mpz_srcptr modulus,
                                        const parexp_method *method, parexp_error *error) {
    call c = {.terms = {.counts = counts, exponents, bases, modulus, results}};
    return solve(&c, context, &px_modexp, requests, method, error);
}

parexp_status parexp_multi_scalar_mult_batch(parexp_context *context, parexp_point *results,
                                             const parexp_curve *curve, const mpz_srcptr *scalars,
                                             const parexp_point *const *points,
                                             const size_t *counts, size_t requests,
                                             const parexp_method *method, parexp_error *error) {
    call c = {.terms = {.counts = counts, scalars, .curve = curve, points, results}};
    return solve(&c, context, &px_kp, requests, method, error);
}

parexp_status parexp_multi_powmod(parexp_context *context, mpz_ptr result, const mpz_srcptr *bases,
                                  const mpz_srcptr *exponents, size_t count, mpz_srcptr modulus,
                                  const parexp_method *method, parexp_error *error) {
    return parexp_multi_powmod_batch(context, &result, bases, exponents, &count, 1, modulus, method,
                                     error);
}

parexp_status parexp_multi_scalar_mult(parexp_context *context, parexp_point *result,
                                       const parexp_curve *curve, const mpz_srcptr *scalars,
                                       const parexp_point *const *points, size_t count,
                                       const parexp_method *method, parexp_error *error) {
    return parexp_multi_scalar_mult_batch(context, result, curve, scalars, points, &count, 1,
                                          method, error);
}

parexp_status parexp_multi_powmod_local(parexp_context *context, mpz_ptr result,
                                        const mpz_srcptr *bases, const mpz_srcptr *exponents,
                                        size_t count, mpz_srcptr modulus,
                                        const parexp_method *method, parexp_error *error) {
    call c = {.terms = {.work.local = true, .counts = &count, exponents, bases, modulus, &result}};
    return solve(&c, context, &px_modexp, 1, method, error);
}

parexp_status parexp_multi_scalar_mult_local(parexp_context *context, parexp_point *result,
                                             const parexp_curve *curve, const mpz_srcptr *scalars,
                                             const parexp_point *const *points, size_t count,
                                             const parexp_method *method, parexp_error *error) {
    call c = {
        .terms = {.work.local = true, .counts = &count, scalars, .curve = curve, points, result}};
    return solve(&c, context, &px_kp, 1, method, error);
}

parexp_status parexp_table_multi_powmod_batch(parexp_table *table, const mpz_ptr *results,
                                              const mpz_srcptr *exponents, size_t terms,
                                              size_t count, parexp_error *error) {
    call c = {.terms = {.table = table, terms, .scalars = exponents, .products = results}};
    return solve(&c, NULL, &px_modexp, count, NULL, error);
}

parexp_status parexp_table_multi_powmod(parexp_table *table, mpz_ptr result,
                                        const mpz_srcptr *exponents, size_t terms,
                                        parexp_error *error) {
    return parexp_table_multi_powmod_batch(table, &result, exponents, terms, 1, error);
}

parexp_status parexp_table_multi_scalar_mult_batch(parexp_table *table, parexp_point *results,
                                                   const mpz_srcptr *scalars, size_t terms,
                                                   size_t count, parexp_error *error) {
    call c = {.terms = {.table = table, terms, .scalars = scalars, .sums = results}};
    return solve(&c, NULL, &px_kp, count, NULL, error);
}

parexp_status parexp_table_multi_scalar_mult(parexp_table *table, parexp_point *result,
                                             const mpz_srcptr *scalars, size_t terms,
                                             parexp_error *error) {
    return parexp_table_multi_scalar_mult_batch(table, result, scalars, terms, 1, error);
}

/* ---- Preparing ---- */

static void describe(parexp_table *table) {
    const px_candidate *built = &px_prepared_executor(table->held)->candidate;
    const px_msm_plan *plan = &((const px_msm_recipe *)built->recipe)->plan;
    table->label = built->label;
    table->info = (parexp_table_info){
        .kind = table->label.recoding,
        .split = table->label.schedule,
        .kernel = table->label.kernel,
        .teeth = plan->method.window,
        .spacing = plan->method.span,
        .exponent_bits = plan->positions - table->workload->on_curves,
        .slices = px_processors_of(built),
        .copies = (int)plan->method.copies,
        .bytes = (size_t)plan->bytes,
        .build_seconds = built->build_seconds,
        .predicted_seconds = built->seconds,
        .repaid_after = px_prepared_repaid_after(built->recipe, built->build_seconds)};
}

static bool prepare(px_solver *solver, void *argument, px_error *error) {
    px_api_terms *t = argument;
    parexp_table *table = t->opened;
    const parexp_prepared_options *given = t->options;
    const parexp_prepared_options options = given ? *given : (parexp_prepared_options){0};
    const px_prepared_spec spec = {options.exponent_bits, options.requests, options.memory};
    px_problem problem = {&px_msm, table->workload, .terms = t->count};
    table->of_terms = true;
    if (px_api_method(&problem.method, table->context, &options.method, error) &&
        check_local(&problem.method, table->local, error) && px_api_check_bases(t, error) &&
        (table->held = px_own(
             table, px_prepared_open(solver, &problem, source_of(t), &spec, error))) != NULL) {
        table->context->local.domain = t->domain;
        describe(table);
    }
    return table->held != NULL;
}

parexp_table *parexp_prepare_bases(parexp_context *context, const mpz_srcptr *bases, size_t count,
                                   mpz_srcptr modulus, const parexp_prepared_options *options,
                                   parexp_error *error) {
    px_api_terms t = {.count = count, .bases = bases, modulus, .options = options};
    t.work.local = options && options->local;
    return px_api_open_table(context, &px_modexp, prepare, &t, error);
}

parexp_table *parexp_prepare_points(parexp_context *context, const parexp_curve *curve,
                                    const parexp_point *const *points, size_t count,
                                    const parexp_prepared_options *options, parexp_error *error) {
    px_api_terms t = {.count = count, .curve = curve, points, .options = options};
    t.work.local = options && options->local;
    return px_api_open_table(context, &px_kp, prepare, &t, error);
}
