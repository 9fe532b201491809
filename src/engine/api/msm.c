/* Multi-exponentiation and multi-scalar multiplication. */
#include "ops/msm/msm.h"

#include "api/api.h"

/* The caller's arguments: bases and a modulus, or points and a curve. */
typedef struct {
    px_api_work work;
    const mpz_srcptr *scalars;
    size_t count;
    mpz_ptr product;
    const mpz_srcptr *bases;
    mpz_srcptr modulus;
    parexp_point *sum;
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

static bool are_given(const call *c, px_error *error) {
    if (c->count > 0 &&
        !px_api_given(c->scalars && (c->bases || c->points), "list of terms", error)) {
        return false;
    }
    for (size_t i = 0; i < c->count; i++) {
        if (!px_api_given(c->scalars[i] && (c->points || c->bases[i]), "number", error) ||
            (c->points && !c->points[i] &&
             !px_api_view_point(&(px_value){0}, &c->curve->domain, NULL, error))) {
            return px_blame_member(error, "term", i);
        }
    }
    return true;
}

static bool find_terms(px_api_work *work, px_problem *problem, px_error *error) {
    call *c = (call *)work;
    const bool on_curve = work->workload->on_curves;
    if (!px_api_given(on_curve ? c->sum && c->curve : c->product && c->modulus,
                      on_curve ? "result or curve" : "result or modulus", error)) {
        return false;
    }
    if (!on_curve) {
        px_domain_view(&c->residues, c->modulus);
    }
    c->source = on_curve ? (px_term_source){&c->curve->domain, multiple_at, c}
                         : (px_term_source){&c->residues, power_at, c};
    problem->handle = &c->source;
    problem->terms = c->count;
    return are_given(c, error);
}

static void deliver(const px_api_work *work, size_t index, px_value *result) {
    (void)index;
    const call *c = (const call *)work;
    if (c->sum) {
        px_api_point_out(c->sum, result);
    } else {
        mpz_swap(c->product, result->x);
    }
}

parexp_status parexp_multi_powmod(parexp_context *context, mpz_ptr result, const mpz_srcptr *bases,
                                  const mpz_srcptr *exponents, size_t count, mpz_srcptr modulus,
                                  const parexp_method *method, parexp_error *error) {
    call c = {{context, &px_msm, &px_modexp, 1, method, NULL, find_terms, deliver},
              exponents,
              count,
              .product = result,
              bases,
              modulus};
    return px_api_solve(&c.work, error);
}

parexp_status parexp_multi_scalar_mult(parexp_context *context, parexp_point *result,
                                       const parexp_curve *curve, const mpz_srcptr *scalars,
                                       const parexp_point *const *points, size_t count,
                                       const parexp_method *method, parexp_error *error) {
    call c = {{context, &px_msm, &px_kp, 1, method, NULL, find_terms, deliver},
              scalars,
              count,
              .sum = result,
              points,
              curve};
    return px_api_solve(&c.work, error);
}
