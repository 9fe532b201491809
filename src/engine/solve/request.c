/* Checking a request, and reducing it to the form that the schedules take. */
#include "curve/curve.h"
#include "solve/solver.h"

static bool check_length(const char *what, const mpz_t x, px_error *error) {
    return px_bit_length(x) <= PX_MAX_BITS ||
           px_bad_input(error, "the %s has %zu bits, and the limit is %d", what, px_bit_length(x),
                        PX_MAX_BITS);
}

static bool check_inverse(const px_request *request, px_error *error) {
    mpz_t common;
    mpz_init(common);
    mpz_gcd(common, request->base.x, request->domain->modulus);
    const bool coprime = mpz_cmp_ui(common, 1) == 0;
    mpz_clear(common);
    return coprime ||
           px_bad_input(error,
                        "a negative exponent needs the base's inverse, and it has no inverse: "
                        "the base and the modulus share a factor");
}

bool px_request_check(px_workload workload, const px_request *request, px_error *error) {
    const px_domain *domain = request->domain;
    if (workload == PX_KP) {
        return check_length("scalar", request->k, error) &&
               px_point_check(domain, &request->base, error);
    }
    if (mpz_sgn(domain->modulus) <= 0) {
        return px_bad_input(error, "the modulus must be at least 1");
    }
    const bool power = workload == PX_MODEXP;
    return check_length("modulus", domain->modulus, error) &&
           check_length(power ? "base" : "first factor", request->base.x, error) &&
           check_length(power ? "exponent" : "second factor", request->k, error) &&
           (!power || mpz_sgn(request->k) >= 0 || check_inverse(request, error));
}

static void reduce_scalar(px_request *r, const px_request *request) {
    const px_domain *curve = request->domain;
    if (mpz_sgn(request->k) < 0) {
        px_point_negate(&r->base, curve, &r->base);
    }
    mpz_abs(r->k, request->k);
    if (mpz_sgn(curve->order) > 0 && mpz_cmp(r->k, curve->order) >= 0) {
        mpz_t points;
        mpz_init(points);
        mpz_mul(points, curve->order, curve->cofactor);
        mpz_mod(r->k, r->k, points);
        mpz_clear(points);
    }
}

void px_request_reduce(px_request *r, px_workload workload, const px_request *request) {
    const mpz_srcptr modulus = request->domain->modulus;
    r->domain = request->domain;
    px_value_set(&r->base, &request->base);
    if (workload == PX_KP) {
        reduce_scalar(r, request);
        return;
    }
    mpz_mod(r->base.x, r->base.x, modulus);
    if (workload == PX_MODMUL) {
        mpz_mod(r->k, request->k, modulus);
        return;
    }
    if (mpz_sgn(request->k) < 0 && mpz_cmp_ui(modulus, 1) > 0) {
        mpz_invert(r->base.x, r->base.x, modulus);
    }
    mpz_abs(r->k, request->k);
}
