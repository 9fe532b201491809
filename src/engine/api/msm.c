/* Multi-exponentiation and multi-scalar multiplication. */
#include "ops/msm/msm.h"

#include "api/api.h"

/* The caller's arguments: bases and a modulus, or points and a curve. */
typedef struct {
    px_api_work work;
    const mpz_srcptr *scalars;
    const size_t *counts;
    const mpz_ptr *products;
    const mpz_srcptr *bases;
    mpz_srcptr modulus;
    parexp_point *sums;
    const parexp_point *const *points;
    const parexp_curve *curve;
    px_domain residues;
    px_term_source source;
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

/* The terms of one result, which start at `first`. */
static bool are_given(const call *c, size_t result, size_t first, px_error *error) {
    const size_t count = c->counts[result];
    if (!px_api_given(c->sums || c->products[result], "result", error) ||
        !px_api_given(count == 0 || (c->scalars && (c->bases || c->points)), "list of terms",
                      error)) {
        return false;
    }
    for (size_t i = first; i < first + count; i++) {
        if (!px_api_given(c->scalars[i] && (c->points || c->bases[i]), "number", error) ||
            (c->points && !c->points[i] &&
             !px_api_view_point(&(px_value){0}, &c->curve->domain, NULL, error))) {
            return px_blame_member(error, "term", i - first);
        }
    }
    return true;
}

static bool find_terms(px_api_work *work, px_problem *problem, px_error *error) {
    call *c = (call *)work;
    const bool on_curve = work->workload->on_curves;
    if (work->count == 0) {
        return true;
    }
    if (!px_api_given(on_curve ? c->sums && c->curve : c->products && c->modulus,
                      on_curve ? "result or curve" : "result or modulus", error) ||
        !px_api_given(c->counts, "list of counts", error)) {
        return false;
    }
    if (!on_curve) {
        px_domain_view(&c->residues, c->modulus);
    }
    c->source = on_curve ? (px_term_source){&c->curve->domain, multiple_at, c, c->counts}
                         : (px_term_source){&c->residues, power_at, c, c->counts};
    problem->handle = &c->source;
    for (size_t i = 0, first = 0; i < work->count; first += c->counts[i++]) {
        if (!are_given(c, i, first, error)) {
            return work->count > 1 && px_blame_member(error, "request", i);
        }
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

parexp_status parexp_multi_powmod_batch(parexp_context *context, const mpz_ptr *results,
                                        const mpz_srcptr *bases, const mpz_srcptr *exponents,
                                        const size_t *counts, size_t requests, mpz_srcptr modulus,
                                        const parexp_method *method, parexp_error *error) {
    call c = {{context, &px_msm, &px_modexp, requests, method, NULL, find_terms, deliver},
              exponents,
              counts,
              .products = results,
              bases,
              modulus};
    return px_api_solve(&c.work, error);
}

parexp_status parexp_multi_scalar_mult_batch(parexp_context *context, parexp_point *results,
                                             const parexp_curve *curve, const mpz_srcptr *scalars,
                                             const parexp_point *const *points,
                                             const size_t *counts, size_t requests,
                                             const parexp_method *method, parexp_error *error) {
    call c = {{context, &px_msm, &px_kp, requests, method, NULL, find_terms, deliver},
              scalars,
              counts,
              .sums = results,
              points,
              curve};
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
