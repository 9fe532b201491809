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
static bool view_power(const px_api_work *work, px_api_views *views, size_t index,
                       px_error *error) {
    const parexp_power *powers = ((const call *)work)->powers;
    if (!px_api_given(powers, "batch", error)) {
        return false;
    }
    const parexp_power *power = &powers[index];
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

static bool view_multiple(const px_api_work *work, px_api_views *views, size_t index,
                          px_error *error) {
    const parexp_multiple *multiples = ((const call *)work)->multiples;
    if (!px_api_given(multiples, "batch", error)) {
        return false;
    }
    const parexp_multiple *multiple = &multiples[index];
    px_request *request = &views->requests[index];
    if (!px_api_given(multiple->result && multiple->curve && multiple->scalar,
                      "result, curve or scalar", error)) {
        return false;
    }
    request->domain = &multiple->curve->domain;
    *request->k = *multiple->scalar;
    return px_api_view_point(&request->base, request->domain, multiple->point, error);
}

static void deliver_power(const px_api_work *work, size_t index, px_value *result) {
    mpz_swap(((const call *)work)->powers[index].result, result->x);
}

static void deliver_multiple(const px_api_work *work, size_t index, px_value *result) {
    px_api_point_out(((const call *)work)->multiples[index].result, result);
}

static bool find_factors(px_api_work *work, px_problem *problem, px_error *error) {
    const call *c = (call *)work;
    parexp_context *context = work->context;
    bool ok = (c->factor_count > 0 ||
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
               : px_api_solve_as_leader(solver, argument, error);
}

parexp_status parexp_powmod_batch(parexp_context *context, const parexp_power *powers, size_t count,
                                  const parexp_method *method, parexp_error *error) {
    call c = {{context, &px_power, &px_modexp, count, method, view_power, NULL, deliver_power},
              .powers = powers};
    return px_api_lead(context, lead_powers, NULL, &c, error);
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
    call c = {{context, &px_crt_power, &px_modexp, count, method, view_power,
               count ? find_factors : NULL, deliver_power},
              powers,
              .factors = factors,
              factor_count};
    return px_api_lead(context, px_api_solve_as_leader, NULL, &c, error);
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
    call c = {{context, &px_power, &px_kp, count, method, view_multiple, NULL, deliver_multiple},
              .multiples = multiples};
    return px_api_lead(context, px_api_solve_as_leader, NULL, &c, error);
}

parexp_status parexp_scalar_mult(parexp_context *context, parexp_point *result,
                                 const parexp_curve *curve, mpz_srcptr scalar,
                                 const parexp_point *point, const parexp_method *method,
                                 parexp_error *error) {
    const parexp_multiple multiple = {result, curve, scalar, point};
    return parexp_scalar_mult_batch(context, &multiple, 1, method, error);
}
