/* A multiple of a point on an elliptic curve. */
#include "arith/lanes/equation.h"
#include "arith/workload/workload.h"

static bool is_generator(const px_request *request) {
    const px_domain *curve = request->domain;
    return curve->has_generator && mpz_cmp(request->base.x, curve->gx) == 0 &&
           mpz_cmp(request->base.y, curve->gy) == 0;
}

static bool check(const px_request *request, px_error *error) {
    return px_check_length("scalar", request->k, PX_MAX_SCALAR_BITS, error) &&
           (is_generator(request) || px_point_check(request->domain, &request->base, error));
}

static void screen(const px_request *requests, size_t count, bool *sound) {
    px_y_rule rules[PX_SCREENED_REQUESTS];
    for (size_t i = 0; i < count; i++) {
        rules[i] = is_generator(&requests[i]) ? PX_Y_CHECKED : PX_Y_GIVEN;
    }
    px_lanes_finish_points((px_request *)requests, rules, count);
    for (size_t i = 0; i < count; i++) {
        sound[i] = rules[i] == PX_Y_CHECKED && px_bit_length(requests[i].k) <= PX_MAX_SCALAR_BITS;
    }
}

static void reduce(px_request *task, const px_request *request) {
    const px_domain *curve = request->domain;
    task->domain = curve;
    px_value_set(&task->base, &request->base);
    if (mpz_sgn(request->k) < 0) {
        px_point_negate(&task->base, curve, &task->base);
    }
    mpz_abs(task->k, request->k);
    if (mpz_sgn(curve->order) > 0 && mpz_cmp(task->k, curve->order) >= 0) {
        PX_INTEGERS(points);
        px_scalar_modulus(points, curve);
        mpz_mod(task->k, task->k, points);
    }
}

static void reference(px_value *answer, const px_request *request) {
    px_point_multiply(answer, request->domain, &request->base, request->k);
}

const px_workload px_kp = {
    .name = "kp",
    .summary = "Compute the multiple kP of a point on an elliptic curve",
    .usage = "--curve NAME --scalar K [--point X,Y]",
    .example = "mpirun -n 2 parexp-mpi kp --curve P-256 --scalar 0xc0ffee",
    .operands = {{"curve", "NAME", "a curve's name, random:BITS or a curve file"},
                 {"scalar", "K", "the scalar; a negative one means the negated point"},
                 {"point", "POINT",
                  "X,Y, hexadecimal octets, infinity or generator (the default)"}},
    .on_curves = true,
    .bench_sizes = "secp256r1",
    .check = check,
    .screen = screen,
    .reduce = reduce,
    .reference = reference,
};
