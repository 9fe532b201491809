#include <stdlib.h>

#include "api/api.h"
#include "input/curves.h"

/* The caller's requests, as one of the two public types. */
typedef struct {
    px_workload workload;
    const parexp_power *powers;
    const parexp_multiple *multiples;
    size_t count;
} batch;

/* Their copies on rank 0. */
typedef struct {
    px_problem problem;
    px_request *requests;
    px_domain *moduli;
} job;

static bool load_power(px_request *request, px_domain *residues, const parexp_power *power,
                       px_error *error) {
    if (!px_api_given(power->result && power->base && power->exponent && power->modulus,
                      "result or an operand", error)) {
        return false;
    }
    mpz_set(residues->modulus, power->modulus);
    mpz_set(request->base.x, power->base);
    mpz_set(request->k, power->exponent);
    return true;
}

static bool load_multiple(px_request *request, const parexp_multiple *multiple, px_error *error) {
    if (!px_api_given(multiple->result && multiple->curve && multiple->scalar,
                      "result, curve or scalar", error)) {
        return false;
    }
    request->domain = &multiple->curve->domain;
    mpz_set(request->k, multiple->scalar);
    if (!multiple->point) {
        return px_curve_generator(&request->base, request->domain, error);
    }
    px_api_point_in(&request->base, multiple->point);
    return true;
}

static bool load(job *j, batch b, px_error *error) {
    if (b.count && !px_api_given(b.powers || b.multiples, "batch", error)) {
        return false;
    }
    const size_t slots = PX_MAX(b.count, 1);
    j->problem.requests = j->requests = calloc(slots, sizeof *j->requests);
    j->problem.results = calloc(slots, sizeof *j->problem.results);
    j->moduli = calloc(slots, sizeof *j->moduli);
    bool ok = (j->requests && j->problem.results && j->moduli) || px_no_memory(error);
    for (size_t i = 0; ok && i < b.count; i++) {
        px_domain_init(&j->moduli[i]);
        px_request_init(&j->requests[i], &j->moduli[i]);
        px_value_init(&j->problem.results[i]);
        j->problem.count++;
        ok = (b.powers ? load_power(&j->requests[i], &j->moduli[i], &b.powers[i], error)
                       : load_multiple(&j->requests[i], &b.multiples[i], error)) &&
             px_request_check(b.workload, &j->requests[i], error);
        if (!ok && b.count > 1) {
            px_error_prefix(error, "request %zu", i);
        }
    }
    return ok;
}

static void deliver(batch b, px_value *results) {
    for (size_t i = 0; i < b.count; i++) {
        if (b.powers) {
            mpz_swap(b.powers[i].result, results[i].x);
        } else {
            px_api_point_out(b.multiples[i].result, &results[i]);
        }
    }
}

static void release(job *j) {
    for (size_t i = 0; i < j->problem.count; i++) {
        px_value_clear(&j->problem.results[i]);
        px_request_clear(&j->requests[i]);
        px_domain_clear(&j->moduli[i]);
    }
    free(j->problem.results);
    free(j->requests);
    free(j->moduli);
}

static parexp_status solve(parexp_context *context, batch b, const parexp_method *method,
                           parexp_error *error) {
    px_error cause = {0};
    if (!px_api_given(context, "context", &cause)) {
        return px_api_report(false, &cause, error);
    }
    job j = {.problem.workload = b.workload};
    const bool first = context->world->rank == 0;
    const bool loaded =
        !first || (px_api_method(&j.problem.method, method, &cause) && load(&j, b, &cause));
    const bool ok = px_world_agree(context->world, loaded, &cause) && loaded &&
                    px_solve(context->solver, &j.problem, &cause);
    if (ok && first) {
        deliver(b, j.problem.results);
    }
    release(&j);
    return px_api_report(ok, &cause, error);
}

parexp_status parexp_powmod_batch(parexp_context *context, const parexp_power *powers, size_t count,
                                  const parexp_method *method, parexp_error *error) {
    return solve(context, (batch){PX_MODEXP, .powers = powers, .count = count}, method, error);
}

parexp_status parexp_powmod(parexp_context *context, mpz_ptr result, mpz_srcptr base,
                            mpz_srcptr exponent, mpz_srcptr modulus, const parexp_method *method,
                            parexp_error *error) {
    const parexp_power power = {result, base, exponent, modulus};
    return parexp_powmod_batch(context, &power, 1, method, error);
}

parexp_status parexp_scalar_mult_batch(parexp_context *context, const parexp_multiple *multiples,
                                       size_t count, const parexp_method *method,
                                       parexp_error *error) {
    return solve(context, (batch){PX_KP, .multiples = multiples, .count = count}, method, error);
}

parexp_status parexp_scalar_mult(parexp_context *context, parexp_point *result,
                                 const parexp_curve *curve, mpz_srcptr scalar,
                                 const parexp_point *point, const parexp_method *method,
                                 parexp_error *error) {
    const parexp_multiple multiple = {result, curve, scalar, point};
    return parexp_scalar_mult_batch(context, &multiple, 1, method, error);
}
