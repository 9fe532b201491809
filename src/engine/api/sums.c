#include "solve/sums.h"

#include "api/api.h"
#include "io/curves.h"

/* The caller's arguments: bases and a modulus, or points and a curve. */
typedef struct {
    parexp_context *context;
    const mpz_srcptr *scalars;
    size_t count;
    const parexp_method *method;
    mpz_ptr product;
    const mpz_srcptr *bases;
    mpz_srcptr modulus;
    parexp_point *sum;
    const parexp_point *const *points;
    const parexp_curve *curve;
} call;

static px_term power_at(const void *argument, size_t index) {
    const call *c = argument;
    return (px_term){.k = c->scalars[index], .x = c->bases[index]};
}

static px_term multiple_at(const void *argument, size_t index) {
    const call *c = argument;
    const parexp_point *point = c->points[index];
    return point ? (px_term){c->scalars[index], point->x, point->y, point->infinity}
                 : (px_term){c->scalars[index], c->curve->domain.gx, c->curve->domain.gy, false};
}

static bool are_given(const call *c, px_error *error) {
    if (c->count > 0 &&
        !px_api_given(c->scalars && (c->bases || c->points), "list of terms", error)) {
        return false;
    }
    for (size_t i = 0; i < c->count; i++) {
        /* Without a generator, px_curve_generator only says so, and writes nothing. */
        if (!px_api_given(c->scalars[i] && (c->points || c->bases[i]), "number", error) ||
            (c->points && !c->points[i] && !c->curve->domain.has_generator &&
             !px_curve_generator(&(px_value){0}, &c->curve->domain, error))) {
            px_error_prefix(error, "term %zu", i);
            return false;
        }
    }
    return true;
}

/* The result is handed over only at the end, since it may be an operand. */
static bool solve(px_solver *solver, const call *c, const px_domain *domain, px_error *error) {
    px_sum_problem problem = {domain, .count = c->count, c->sum ? multiple_at : power_at,
                              .terms = c};
    px_value result;
    px_value_init(&result);
    const bool ok = px_api_method(&problem.method, c->context, c->method, error) &&
                    are_given(c, error) && px_solve_sum(solver, &result, &problem, error);
    if (ok && c->sum) {
        px_api_point_out(c->sum, &result);
    } else if (ok) {
        mpz_swap(c->product, result.x);
    }
    px_value_clear(&result);
    return ok;
}

static bool lead_product(px_solver *solver, void *argument, px_error *error) {
    const call *c = argument;
    if (!px_api_given(c->product && c->modulus, "result or modulus", error)) {
        return false;
    }
    px_domain residues;
    px_domain_view(&residues, c->modulus);
    return solve(solver, c, &residues, error);
}

static bool lead_sum(px_solver *solver, void *argument, px_error *error) {
    const call *c = argument;
    return px_api_given(c->sum && c->curve, "result or curve", error) &&
           solve(solver, c, &c->curve->domain, error);
}

parexp_status parexp_multi_powmod(parexp_context *context, mpz_ptr result, const mpz_srcptr *bases,
                                  const mpz_srcptr *exponents, size_t count, mpz_srcptr modulus,
                                  const parexp_method *method, parexp_error *error) {
    call c = {context, exponents, count, method, .product = result, bases, modulus};
    return px_api_lead(context, lead_product, &c, error);
}

parexp_status parexp_multi_scalar_mult(parexp_context *context, parexp_point *result,
                                       const parexp_curve *curve, const mpz_srcptr *scalars,
                                       const parexp_point *const *points, size_t count,
                                       const parexp_method *method, parexp_error *error) {
    call c = {context, scalars, count, method, .sum = result, points, curve};
    return px_api_lead(context, lead_sum, &c, error);
}
