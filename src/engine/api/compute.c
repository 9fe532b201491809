#include <stdlib.h>

#include "api/api.h"
#include "io/curves.h"

/* After a larger batch than this, the context gives its memory back. */
enum { KEPT_REQUESTS = 1 << 14, REQUESTS_PER_POLL = 256 };

/* The caller's arguments, with its requests as one of the two public types. */
typedef struct {
    parexp_context *context;
    const px_workload *workload;
    const parexp_power *powers;
    const parexp_multiple *multiples;
    size_t count;
    const parexp_method *method;
    bool by_crt;
    const mpz_srcptr *factors;
    size_t factor_count;
} call;

void px_api_views_free(px_api_views *views) {
    for (size_t i = 0; i < views->capacity; i++) {
        px_value_clear(&views->results[i]);
    }
    free(views->requests);
    free(views->moduli);
    free(views->results);
    *views = (px_api_views){0};
}

bool px_api_views_reserve(px_api_views *views, size_t count, px_error *error) {
    if (count <= views->capacity) {
        return true;
    }
    px_api_views_free(views);
    views->requests = calloc(count, sizeof *views->requests);
    views->moduli = calloc(count, sizeof *views->moduli);
    views->results = calloc(count, sizeof *views->results);
    for (; views->requests && views->moduli && views->results && views->capacity < count;
         views->capacity++) {
        px_value_init(&views->results[views->capacity]);
    }
    return views->capacity == count || px_no_memory(error);
}

void px_api_views_trim(px_api_views *views) {
    if (views->capacity > KEPT_REQUESTS) {
        px_api_views_free(views);
    }
}

/* A request shares the domain of the one before it if it has the same modulus. */
static bool view_power(px_api_views *views, size_t index, const parexp_power *power,
                       px_error *error) {
    if (!px_api_given(power->result && power->base && power->exponent && power->modulus,
                      "result or an operand", error)) {
        return false;
    }
    px_request *request = &views->requests[index];
    const px_domain *domain = index > 0 ? request[-1].domain : NULL;
    if (!domain ||
        (power->modulus != power[-1].modulus && mpz_cmp(power->modulus, domain->modulus) != 0)) {
        px_domain_view(&views->moduli[index], power->modulus);
        domain = &views->moduli[index];
    }
    *request = (px_request){domain, {{*power->base}, {*domain->a}, false}, {*power->exponent}};
    return true;
}

static bool view_multiple(px_request *request, const parexp_multiple *multiple, px_error *error) {
    if (!px_api_given(multiple->result && multiple->curve && multiple->scalar,
                      "result, curve or scalar", error)) {
        return false;
    }
    const px_domain *curve = &multiple->curve->domain;
    const parexp_point *point = multiple->point;
    *request = (px_request){curve, {{*curve->gx}, {*curve->gy}, false}, {*multiple->scalar}};
    if (point) {
        request->base = (px_value){{*point->x}, {*point->y}, point->infinity};
    }
    /* Without a generator this only says so, and writes nothing. */
    return point || curve->has_generator || px_curve_generator(&request->base, curve, error);
}

static bool view_requests(px_solver *solver, const call *c, px_error *error) {
    px_api_views *views = &c->context->views;
    bool ok = (c->count == 0 || px_api_given(c->powers || c->multiples, "batch", error)) &&
              px_api_views_reserve(views, c->count, error);
    for (size_t i = 0; ok && i < c->count; i++) {
        ok = (c->powers ? view_power(views, i, &c->powers[i], error)
                        : view_multiple(&views->requests[i], &c->multiples[i], error)) &&
             c->workload->check(&views->requests[i], error);
        if (!ok && c->count > 1) {
            px_error_prefix(error, "request %zu", i);
        } else if (ok && (i + 1) % REQUESTS_PER_POLL == 0) {
            px_cancel_poll(&c->context->world->cancel);
            ok = px_solver_goes_on(solver, error);
        }
    }
    return ok;
}

static bool find_factors(px_problem *problem, const call *c, px_error *error) {
    parexp_context *context = c->context;
    bool ok = (c->factor_count > 0 ||
               px_bad_input(error, "the list of factors is empty; give the modulus's primes")) &&
              px_api_given(c->factors, "list of factors", error);
    for (size_t i = 0; ok && i < c->factor_count; i++) {
        ok = px_api_given(c->factors[i], "pointer to a factor", error);
    }
    for (size_t i = 0; ok && !problem->crt && i < PX_COUNT(context->factor_lists); i++) {
        px_crt *known = context->factor_lists[i];
        problem->crt =
            known && px_crt_has_factors(known, c->factors, c->factor_count) ? known : NULL;
    }
    if (ok && !problem->crt) {
        px_crt **place =
            &context->factor_lists[context->next_factor_list++ % PX_COUNT(context->factor_lists)];
        px_crt_destroy(*place);
        problem->crt = *place = px_crt_create(c->factors, c->factor_count, c->powers->modulus,
                                              &context->world->cancel, error);
        ok = problem->crt != NULL;
    }
    for (size_t i = 0; ok && i < c->count; i++) {
        ok = px_crt_check_modulus(problem->crt, c->powers[i].modulus, error);
        if (!ok && c->count > 1) {
            px_error_prefix(error, "request %zu", i);
        }
    }
    return ok;
}

/* Results are handed over only at the end, since any of them may be another request's operand. */
static bool lead(px_solver *solver, void *argument, px_error *error) {
    const call *c = argument;
    px_api_views *views = &c->context->views;
    px_problem problem = {.workload = c->workload, .count = c->count};
    bool ok = px_api_method(&problem.method, c->context, c->method, error) &&
              view_requests(solver, c, error);
    problem.requests = views->requests;
    problem.results = views->results;
    ok = ok && (!c->by_crt || c->count == 0 || find_factors(&problem, c, error)) &&
         px_solve(solver, &problem, error);
    for (size_t i = 0; ok && i < c->count; i++) {
        if (c->powers) {
            mpz_swap(c->powers[i].result, views->results[i].x);
        } else {
            px_api_point_out(c->multiples[i].result, &views->results[i]);
        }
    }
    px_api_views_trim(views);
    return ok;
}

parexp_status parexp_powmod_batch(parexp_context *context, const parexp_power *powers, size_t count,
                                  const parexp_method *method, parexp_error *error) {
    return px_api_lead(context, lead,
                       &(call){context, &px_modexp, powers, NULL, count, .method = method}, error);
}

parexp_status parexp_powmod(parexp_context *context, mpz_ptr result, mpz_srcptr base,
                            mpz_srcptr exponent, mpz_srcptr modulus, const parexp_method *method,
                            parexp_error *error) {
    const parexp_power power = {result, base, exponent, modulus};
    return parexp_powmod_batch(context, &power, 1, method, error);
}

parexp_status parexp_powmod_crt_batch(parexp_context *context, const parexp_power *powers,
                                      size_t count, const mpz_srcptr *factors, size_t factor_count,
                                      const parexp_method *method, parexp_error *error) {
    return px_api_lead(
        context, lead,
        &(call){context, &px_modexp, powers, NULL, count, method, true, factors, factor_count},
        error);
}

parexp_status parexp_powmod_crt(parexp_context *context, mpz_ptr result, mpz_srcptr base,
                                mpz_srcptr exponent, mpz_srcptr modulus, const mpz_srcptr *factors,
                                size_t factor_count, const parexp_method *method,
                                parexp_error *error) {
    const parexp_power power = {result, base, exponent, modulus};
    return parexp_powmod_crt_batch(context, &power, 1, factors, factor_count, method, error);
}

parexp_status parexp_scalar_mult_batch(parexp_context *context, const parexp_multiple *multiples,
                                       size_t count, const parexp_method *method,
                                       parexp_error *error) {
    return px_api_lead(context, lead,
                       &(call){context, &px_kp, NULL, multiples, count, .method = method}, error);
}

parexp_status parexp_scalar_mult(parexp_context *context, parexp_point *result,
                                 const parexp_curve *curve, mpz_srcptr scalar,
                                 const parexp_point *point, const parexp_method *method,
                                 parexp_error *error) {
    const parexp_multiple multiple = {result, curve, scalar, point};
    return parexp_scalar_mult_batch(context, &multiple, 1, method, error);
}
