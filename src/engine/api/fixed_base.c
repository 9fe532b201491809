/* Fixed bases: tables as handles. */
#include <stdlib.h>

#include "api/api.h"
#include "arith/curve/curve.h"
#include "io/curves.h"
#include "solve/fixed_base.h"

/* Every rank has the handle, in its context's list. Only rank 0's has a base. */
struct parexp_table {
    parexp_context *context;
    parexp_table *next;
    atomic_bool abandoned;
    px_fixed_base *fixed;
    px_table_choice choice;
    parexp_table_info info;
};

void px_api_tables_free(parexp_table *list) {
    for (parexp_table *next = NULL; list; list = next) {
        next = list->next;
        px_fixed_base_free(list->fixed);
        free(list);
    }
}

void px_api_tables_sweep(parexp_context *context) {
    context->has_abandoned = false;
    for (parexp_table **link = &context->tables; *link;) {
        parexp_table *table = *link;
        if (!table->abandoned) {
            link = &table->next;
            continue;
        }
        *link = table->next;
        table->next = NULL;
        if (table->fixed) {
            px_fixed_base_release(table->fixed);
        }
        px_api_tables_free(table);
    }
}

void parexp_table_abandon(parexp_table *table) {
    if (table) {
        parexp_context *context = table->context; /* another thread may free the handle at once */
        table->abandoned = true;
        context->has_abandoned = true;
    }
}

static bool lead_nothing(px_solver *solver, void *argument, px_error *error) {
    (void)solver;
    (void)argument;
    (void)error;
    return true;
}

void parexp_table_close(parexp_table *table) {
    if (table) {
        parexp_table_abandon(table);
        px_api_lead(table->context, lead_nothing, NULL, NULL);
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

static bool read_options(px_table_wish *wish, const parexp_table_options *options,
                         px_error *error) {
    wish->bits = options->exponent_bits;
    wish->batch = options->batch;
    wish->requests = options->requests;
    px_table_wish_complete(wish);
    wish->memory = options->memory ? options->memory : PX_TABLE_MEMORY;
    wish->choices.teeth = (unsigned)options->teeth;
    wish->choices.spacing = options->spacing;
    wish->method.ranks = options->ranks;
    wish->method.threads = options->threads;
    return px_table_kind_parse(&wish->choices.kind, options->kind, error) &&
           px_table_split_parse(&wish->choices.split, options->split, error) &&
           px_method_set(&wish->method, PX_AXIS_KERNEL, options->kernel, error);
}

/* Sets a request for 0 times the caller's base. `residues` is its domain, unless it is a point. */
static bool read_base(px_request *request, px_domain *residues, const opening *o, px_error *error) {
    if (o->workload == &px_modexp) {
        if (!px_api_given(o->base && o->modulus, "base or the modulus", error)) {
            return false;
        }
        px_domain_view(residues, o->modulus);
        request->domain = residues;
        mpz_set(request->base.x, o->base);
        return true;
    }
    if (!px_api_given(o->curve, "curve", error)) {
        return false;
    }
    request->domain = &o->curve->domain;
    if (o->point) {
        px_api_point_in(&request->base, o->point);
    }
    return o->point || px_curve_generator(&request->base, request->domain, error);
}

static void describe(parexp_table *table) {
    const px_fixed_base *fixed = table->fixed;
    const px_table_recipe *recipe = &table->choice.recipe;
    const px_table_plan *plan = &recipe->plan;
    const double seconds = px_fixed_base_table(table->fixed, fixed->wish.batch)->build_seconds;
    table->info =
        (parexp_table_info){.kind = px_table_kind_name(plan),
                            .split = px_table_split_name(plan),
                            .kernel = px_table_kernel_name(recipe),
                            .teeth = (int)plan->comb.teeth,
                            .spacing = plan->comb.spacing,
                            .exponent_bits = plan->bits,
                            .slices = plan->slices,
                            .copies = plan->copies,
                            .bytes = px_fixed_base_bytes(fixed),
                            .build_seconds = seconds,
                            .predicted_seconds = px_table_call_seconds(plan, fixed->wish.batch),
                            .repaid_after = px_table_repaid_after(&table->choice, seconds)};
}

static bool lead_opening(px_solver *solver, void *argument, px_error *error) {
    const opening *o = argument;
    parexp_table *table = o->table;
    px_domain residues;
    px_request given, reduced;
    px_request_init(&given, NULL);
    px_request_init(&reduced, NULL);
    bool ok = read_base(&given, &residues, o, error) && o->workload->check(&given, error);
    px_table_wish wish = {o->workload, .domain = given.domain};
    ok = ok && read_options(&wish, o->options ? o->options : &(parexp_table_options){0}, error);
    if (ok) {
        o->workload->split(&reduced, &given);
        table->fixed = px_fixed_base_create(&wish, &reduced.base);
        ok = table->fixed ? px_fixed_base_build(table->fixed, &table->choice, solver, error)
                          : px_no_memory(error);
    }
    if (ok) {
        describe(table);
    }
    px_request_clear(&given);
    px_request_clear(&reduced);
    return ok;
}

static parexp_table *open_on_ranks(parexp_context *context, opening o, px_error *error) {
    parexp_table *table = o.table = calloc(1, sizeof *table);
    bool ok = px_world_agree(context->world, table || px_no_memory(error), error) && table;
    if (ok) {
        table->context = context;
        px_api_tables_sweep(context);
        ok = px_solver_lead(context->solver, lead_opening, &o, error);
    }
    if (!ok) {
        px_api_tables_free(table);
        return NULL;
    }
    table->next = context->tables;
    context->tables = table;
    return table;
}

static parexp_table *open_table(parexp_context *context, opening o, parexp_error *error) {
    px_api_call entry;
    const bool ok = px_api_begin(&entry, context) && px_api_given(context, "context", &entry.cause);
    parexp_table *table = ok ? open_on_ranks(context, o, &entry.cause) : NULL;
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
    parexp_table *table;
    const px_workload *workload;
    const mpz_ptr *powers;
    parexp_point *points;
    const mpz_srcptr *scalars;
    size_t count;
} call;

/* The requests get the scalars' sizes. The base was checked when the table was opened, but for its
 * inverse, which the first negative exponent asks for. */
static bool view_requests(px_request *requests, const call *c, px_error *error) {
    const px_fixed_base *fixed = c->table->fixed;
    bool has_inverse = c->workload == &px_kp;
    for (size_t i = 0; i < c->count; i++) {
        const mpz_srcptr k = c->scalars[i];
        bool ok = px_api_given(k && (!c->powers || c->powers[i]), "result or the exponent", error);
        if (ok) {
            requests[i] = (px_request){&fixed->domain, fixed->base, {*k}};
            ok = px_check_length(c->powers ? "exponent" : "scalar", k, PX_MAX_SCALAR_BITS, error) &&
                 (mpz_sgn(k) >= 0 || has_inverse ||
                  (has_inverse = px_check_power(&requests[i], error)));
        }
        if (!ok) {
            if (c->count > 1) {
                px_error_prefix(error, "request %zu", i);
            }
            return false;
        }
        mpz_roinit_n(requests[i].k, mpz_limbs_read(k), (mp_size_t)mpz_size(k));
    }
    return true;
}

static bool invert_negatives(px_solver *solver, px_value *results, const call *c, px_error *error) {
    const px_domain *domain = &c->table->fixed->domain;
    for (size_t i = 0; i < c->count; i++) {
        if (mpz_sgn(c->scalars[i]) >= 0) {
            continue;
        }
        if (c->points) {
            px_point_negate(&results[i], domain, &results[i]);
        } else if (mpz_cmp_ui(domain->modulus, 1) > 0) {
            mpz_invert(results[i].x, results[i].x, domain->modulus);
        }
        if (px_cancel_poll(&c->table->context->world->cancel)) {
            break;
        }
    }
    return px_solver_goes_on(solver, error);
}

static bool lead_call(px_solver *solver, void *argument, px_error *error) {
    const call *c = argument;
    px_fixed_base *fixed = c->table->fixed;
    px_api_views *views = &c->table->context->views;
    if (fixed->wish.workload != c->workload) {
        return px_bad_input(error, "this table is for %s; call parexp_table_%s",
                            c->workload == &px_kp ? "powers" : "a point",
                            c->workload == &px_kp ? "powmod" : "scalar_mult");
    }
    bool ok =
        (c->count == 0 || px_api_given(c->scalars && (c->powers || c->points), "batch", error)) &&
        px_api_views_reserve(views, c->count, error) && view_requests(views->requests, c, error);
    const px_problem problem = {.workload = c->workload,
                                .method = fixed->wish.method,
                                .requests = views->requests,
                                .results = views->results,
                                .count = c->count,
                                .table = fixed};
    ok = ok && px_solve(solver, &problem, error) &&
         invert_negatives(solver, views->results, c, error);
    for (size_t i = 0; ok && i < c->count; i++) {
        if (c->powers) {
            mpz_swap(c->powers[i], views->results[i].x);
        } else {
            px_api_point_out(&c->points[i], &views->results[i]);
        }
    }
    px_api_views_trim(views);
    return ok;
}

static parexp_status make_call(call c, parexp_error *error) {
    if (c.table) {
        return px_api_lead(c.table->context, lead_call, &c, error);
    }
    px_api_call entry;
    px_api_begin(&entry, NULL);
    return px_api_end(&entry, px_api_given(c.table, "table", &entry.cause), error);
}

parexp_status parexp_table_powmod_batch(parexp_table *table, const mpz_ptr *results,
                                        const mpz_srcptr *exponents, size_t count,
                                        parexp_error *error) {
    return make_call((call){table, &px_modexp, results, NULL, exponents, count}, error);
}

parexp_status parexp_table_powmod(parexp_table *table, mpz_ptr result, mpz_srcptr exponent,
                                  parexp_error *error) {
    return parexp_table_powmod_batch(table, &result, &exponent, 1, error);
}

parexp_status parexp_table_scalar_mult_batch(parexp_table *table, parexp_point *results,
                                             const mpz_srcptr *scalars, size_t count,
                                             parexp_error *error) {
    return make_call((call){table, &px_kp, NULL, results, scalars, count}, error);
}

parexp_status parexp_table_scalar_mult(parexp_table *table, parexp_point *result, mpz_srcptr scalar,
                                       parexp_error *error) {
    return parexp_table_scalar_mult_batch(table, result, &scalar, 1, error);
}

void parexp_set_table_memory(parexp_context *context, size_t bytes) {
    if (context) {
        px_solver_limit_tables(context->solver, bytes);
    }
}
