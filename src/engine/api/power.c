/* Powers, with or without the modulus's factors, and scalar multiplications. */
#include "ops/power/power.h"

#include "api/api.h"

typedef struct {
    px_api_work work;
    const parexp_power *powers;
    const parexp_multiple *multiples;
    const mpz_srcptr *factors;
    size_t factor_count;
} call;

/* A request shares the domain of the one before it if it has the same modulus. */
static bool view_powers(px_api_work *work, px_problem *problem, px_error *error) {
    const parexp_power *powers = ((const call *)work)->powers;
    px_api_views *views = &work->context->views;
    px_domain *domain = NULL;
    for (size_t i = 0; i < problem->count; i++) {
        const parexp_power *p = powers ? &powers[i] : NULL;
        if (!px_api_given(p, "batch", error) ||
            !px_api_given(p->result && p->base && p->exponent && p->modulus, "result or an operand",
                          error)) {
            return px_blame_member(error, problem->count > 1 ? "request" : NULL, i);
        }
        if (!domain || (p->modulus != p[-1].modulus && mpz_cmp(p->modulus, domain->modulus) != 0)) {
            domain = &views->moduli[i];
            px_domain_view(domain, p->modulus);
        }
        views->requests[i] =
            (px_request){domain, {{*p->base}, {*domain->a}, false}, {*p->exponent}};
    }
    return true;
}

static bool view_multiples(px_api_work *work, px_problem *problem, px_error *error) {
    const parexp_multiple *multiples = ((const call *)work)->multiples;
    for (size_t i = 0; i < problem->count; i++) {
        const parexp_multiple *m = multiples ? &multiples[i] : NULL;
        px_request *request = &work->context->views.requests[i];
        if (!px_api_given(m, "batch", error) ||
            !px_api_given(m->result && m->curve && m->scalar, "result, curve or scalar", error) ||
            !px_api_view_point(&request->base, &m->curve->domain, m->point, error)) {
            return px_blame_member(error, problem->count > 1 ? "request" : NULL, i);
        }
        request->domain = &m->curve->domain;
        *request->k = *m->scalar;
    }
    return true;
}

static void deliver_power(const px_api_work *work, size_t index, px_value *result) {
    mpz_swap(((const call *)work)->powers[index].result, result->x);
}

static void deliver_multiple(const px_api_work *work, size_t index, px_value *result) {
    px_api_point_out(((const call *)work)->multiples[index].result, result);
}

static bool view_with_factors(px_api_work *work, px_problem *problem, px_error *error) {
    const call *c = (call *)work;
    parexp_context *context = work->context;
    bool ok = view_powers(work, problem, error) &&
              (c->factor_count > 0 ||
               px_bad_input(error, "the list of factors is empty; give the modulus's primes")) &&
              px_api_given(c->factors, "list of factors", error);
    for (size_t i = 0; ok && i < c->factor_count; i++) {
        ok = px_api_given(c->factors[i], "pointer to a factor", error);
    }
    for (size_t i = 0; ok && !problem->handle && i < PX_COUNT(context->factor_lists); i++) {
        px_crt *known = context->factor_lists[i];
        problem->handle =
            known && px_crt_has_factors(known, c->factors, c->factor_count) ? known : NULL;
    }
    if (ok && !problem->handle) {
        px_crt **place =
            &context->factor_lists[context->next_factor_list++ % PX_COUNT(context->factor_lists)];
        px_free(*place);
        problem->handle = *place = px_crt_create(c->factors, c->factor_count, c->powers->modulus,
                                                 &context->world->cancel, error);
        ok = problem->handle != NULL;
    }
    return ok;
}

static bool lead_powers(px_solver *solver, void *argument, px_error *error) {
    const call *c = argument;
    return px_api_suits_words(&c->work, c->powers, error)
               ? px_api_word_powers(&c->work, c->powers, error)
               : px_api_solve(solver, argument, error);
}

parexp_status parexp_powmod_batch(parexp_context *context, const parexp_power *powers, size_t count,
                                  const parexp_method *method, parexp_error *error) {
    call c = {
        {context, &px_power, &px_modexp, count, method, view_powers, .deliver = deliver_power},
        .powers = powers};
    return px_api_lead(context, lead_powers, false, &c, error);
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
    call c = {{context, &px_crt_power, &px_modexp, count, method,
               count ? view_with_factors : view_powers, .deliver = deliver_power},
              powers,
              .factors = factors,
              factor_count};
    return px_api_lead(context, px_api_solve, false, &c, error);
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
    call c = {
        {context, &px_power, &px_kp, count, method, view_multiples, .deliver = deliver_multiple},
        .multiples = multiples};
    return px_api_lead(context, px_api_solve, false, &c, error);
}

parexp_status parexp_scalar_mult(parexp_context *context, parexp_point *result,
                                 const parexp_curve *curve, mpz_srcptr scalar,
                                 const parexp_point *point, const parexp_method *method,
                                 parexp_error *error) {
    const parexp_multiple multiple = {result, curve, scalar, point};
    return parexp_scalar_mult_batch(context, &multiple, 1, method, error);
}
