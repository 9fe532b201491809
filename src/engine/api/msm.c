/* Multi-exponentiation and multi-scalar multiplication, of plain, local and prepared terms. */
#include "ops/msm/msm.h"

#include "api/api.h"

/* The caller's arguments: bases and a modulus, or points and a curve, or else a table of them. */
typedef struct {
    size_t count;              /* of each result's terms, */
    const size_t *counts;      /* unless these are given */
    const mpz_srcptr *scalars; /* NULL while the terms are being prepared */
    const mpz_srcptr *bases;
    mpz_srcptr modulus;
    const parexp_curve *curve;
    const parexp_point *const *points;
    const parexp_table *table;
    px_domain residues;
    px_term_source source;
} operands;

static px_term scalar_at(const void *argument, size_t index) {
    const operands *t = argument;
    return (px_term){.k = t->scalars[index]};
}

static px_term power_at(const void *argument, size_t index) {
    const operands *t = argument;
    return (px_term){t->scalars ? t->scalars[index] : NULL, .x = t->bases[index]};
}

static px_term multiple_at(const void *argument, size_t index) {
    const operands *t = argument;
    const parexp_point *point = t->points[index];
    mpz_srcptr k = t->scalars ? t->scalars[index] : NULL;
    return point ? (px_term){k, point->x, point->y, point->infinity}
                 : (px_term){k, t->curve->domain.gx, t->curve->domain.gy, false};
}

/* Sets the source of the terms. */
static bool find_domain(operands *t, const px_workload *workload, px_error *error) {
    const bool on_curve = workload->on_curves;
    if (t->table ? !px_api_table_serves(t->table, workload, true, error)
                 : !px_api_given(on_curve ? t->curve != NULL : t->modulus != NULL,
                                 on_curve ? "curve" : "modulus", error)) {
        return false;
    }
    if (t->table) {
        t->source = (px_term_source){.at = scalar_at, t};
    } else if (on_curve) {
        t->source = (px_term_source){&t->curve->domain, multiple_at, t, .counts = t->counts};
    } else {
        px_domain_view(&t->residues, t->modulus);
        t->source = (px_term_source){&t->residues, power_at, t, .counts = t->counts};
    }
    return true;
}

/* So many terms, which start at `first`. Scalars need not be given unless they are `read`. */
static bool are_given(const operands *t, size_t first, size_t count, bool read, px_error *error) {
    if (!px_api_given(count == 0 || ((t->scalars || !read) && (t->bases || t->points || t->table)),
                      "list of terms", error)) {
        return false;
    }
    for (size_t i = first; i < first + count; i++) {
        if (!px_api_given((!read || t->scalars[i]) && (!t->bases || t->bases[i]), "number",
                          error) ||
            (t->points && !t->points[i] &&
             !px_api_view_point(&(px_value){0}, t->source.domain, NULL, error))) {
            return px_blame_member(error, "term", i - first);
        }
    }
    return true;
}

/* ---- Calls ---- */

/* The results are of one of the two public types. */
typedef struct {
    px_api_work work;
    operands terms;
    const mpz_ptr *products;
    parexp_point *sums;
    bool local;
} call;

static bool check_local(const px_method *method, bool local, px_error *error) {
    return !local || method->ranks == 0 ||
           px_bad_input(error,
                        "local terms are summed on the ranks that hold them; leave out `ranks`");
}

static bool find_terms(px_api_work *work, px_problem *problem, px_error *error) {
    call *c = (call *)work;
    operands *t = &c->terms;
    if (work->count == 0 && !t->table) {
        return true;
    }
    if (!find_domain(t, work->workload, error) || !check_local(&problem->method, c->local, error) ||
        !px_api_given(t->counts || t->table, "list of counts", error)) {
        return false;
    }
    problem->handle = &t->source;
    problem->terms = t->count;
    if (t->table) {
        px_prepared_serve(t->table->held, problem);
    }
    work->context->local.domain = t->source.domain;
    work->context->local.subject = t->table ? t->table->number : 0;
    for (size_t i = 0, first = 0; i < work->count; i++) {
        const size_t count = t->counts ? t->counts[i] : t->count;
        const bool has_result = c->sums || (c->products && c->products[i]);
        if (!px_api_given(has_result || work->context->world->rank > 0, "result", error) ||
            !are_given(t, first, count, true, error)) {
            return work->count > 1 && px_blame_member(error, "request", i);
        }
        first += count;
    }
    return true;
}

static void deliver(const px_api_work *work, size_t index, px_value *result) {
    const call *c = (const call *)work;
    if (c->sums) {
        px_api_point_out(&c->sums[index], result);
    } else {
        mpz_swap(c->products[index], result->x);
    }
}

static px_api_work work_of(parexp_context *context, const px_workload *workload, size_t count,
                           const parexp_method *method) {
    return (px_api_work){context, &px_msm, workload, count, method, NULL, find_terms, deliver};
}

parexp_status parexp_multi_powmod_batch(parexp_context *context, const mpz_ptr *results,
                                        const mpz_srcptr *bases, const mpz_srcptr *exponents,
                                        const size_t *counts, size_t requests, mpz_srcptr modulus,
                                        const parexp_method *method, parexp_error *error) {
    call c = {work_of(context, &px_modexp, requests, method),
              {.counts = counts, exponents, bases, modulus},
              .products = results};
    return px_api_solve(&c.work, error);
}

parexp_status parexp_multi_scalar_mult_batch(parexp_context *context, parexp_point *results,
                                             const parexp_curve *curve, const mpz_srcptr *scalars,
                                             const parexp_point *const *points,
                                             const size_t *counts, size_t requests,
                                             const parexp_method *method, parexp_error *error) {
    call c = {work_of(context, &px_kp, requests, method),
              {.counts = counts, scalars, .curve = curve, points},
              .sums = results};
    return px_api_solve(&c.work, error);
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
    call c = {work_of(context, &px_modexp, 1, method),
              {.counts = &count, exponents, bases, modulus},
              &result,
              .local = true};
    return px_api_solve_local(&c.work, error);
}

parexp_status parexp_multi_scalar_mult_local(parexp_context *context, parexp_point *result,
                                             const parexp_curve *curve, const mpz_srcptr *scalars,
                                             const parexp_point *const *points, size_t count,
                                             const parexp_method *method, parexp_error *error) {
    call c = {work_of(context, &px_kp, 1, method),
              {.counts = &count, scalars, .curve = curve, points},
              .sums = result,
              true};
    return px_api_solve_local(&c.work, error);
}

parexp_status parexp_table_multi_powmod_batch(parexp_table *table, const mpz_ptr *results,
                                              const mpz_srcptr *exponents, size_t terms,
                                              size_t count, parexp_error *error) {
    call c = {work_of(NULL, &px_modexp, count, NULL),
              {terms, NULL, exponents, .table = table},
              .products = results};
    return px_api_solve_on(table, &c.work, error);
}

parexp_status parexp_table_multi_powmod(parexp_table *table, mpz_ptr result,
                                        const mpz_srcptr *exponents, size_t terms,
                                        parexp_error *error) {
    return parexp_table_multi_powmod_batch(table, &result, exponents, terms, 1, error);
}

parexp_status parexp_table_multi_scalar_mult_batch(parexp_table *table, parexp_point *results,
                                                   const mpz_srcptr *scalars, size_t terms,
                                                   size_t count, parexp_error *error) {
    call c = {work_of(NULL, &px_kp, count, NULL),
              {terms, NULL, scalars, .table = table},
              .sums = results};
    return px_api_solve_on(table, &c.work, error);
}

parexp_status parexp_table_multi_scalar_mult(parexp_table *table, parexp_point *result,
                                             const mpz_srcptr *scalars, size_t terms,
                                             parexp_error *error) {
    return parexp_table_multi_scalar_mult_batch(table, result, scalars, terms, 1, error);
}

/* ---- Preparing ---- */

typedef struct {
    px_api_opening head;
    const px_workload *workload;
    operands terms;
    const parexp_prepared_options *options;
} opening;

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
    opening *o = argument;
    parexp_table *table = o->head.table;
    const parexp_prepared_options options = o->options ? *o->options : (parexp_prepared_options){0};
    const px_prepared_spec spec = {options.exponent_bits, options.requests, options.memory};
    px_problem problem = {&px_msm, o->workload, .terms = o->terms.count};
    table->workload = o->workload;
    table->of_terms = true;
    if (px_api_method(&problem.method, table->context, &options.method, error) &&
        check_local(&problem.method, table->local, error) &&
        find_domain(&o->terms, o->workload, error) &&
        are_given(&o->terms, 0, problem.terms, false, error) &&
        (table->held = px_own(
             table, px_prepared_open(solver, &problem, o->terms.source, &spec, error))) != NULL) {
        table->context->local.domain = o->terms.source.domain;
        describe(table);
    }
    return table->held != NULL;
}

parexp_table *parexp_prepare_bases(parexp_context *context, const mpz_srcptr *bases, size_t count,
                                   mpz_srcptr modulus, const parexp_prepared_options *options,
                                   parexp_error *error) {
    opening o = {{prepare, .local = options && options->local},
                 &px_modexp,
                 {count, .bases = bases, modulus},
                 options};
    return px_api_open_table(context, &o.head, error);
}

parexp_table *parexp_prepare_points(parexp_context *context, const parexp_curve *curve,
                                    const parexp_point *const *points, size_t count,
                                    const parexp_prepared_options *options, parexp_error *error) {
    opening o = {{prepare, .local = options && options->local},
                 &px_kp,
                 {count, .curve = curve, points},
                 options};
    return px_api_open_table(context, &o.head, error);
}
