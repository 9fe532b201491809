/* Modular exponentiation. */
#include "arith/workload/workload.h"

static bool check_inverse(const px_request *request, px_error *error) {
    PX_INTEGERS(common);
    mpz_gcd(common, request->base.x, request->domain->modulus);
    return mpz_cmp_ui(common, 1) == 0 ||
           px_bad_input(error,
                        "a negative exponent needs the base's inverse, and it has no inverse: "
                        "the base and the modulus share a factor");
}

bool px_check_power(const px_request *request, px_error *error) {
    return px_check_modulus(request, error) &&
           px_check_length("base", request->base.x, PX_MAX_BITS, error) &&
           px_check_length("exponent", request->k, PX_MAX_SCALAR_BITS, error) &&
           (mpz_sgn(request->k) >= 0 || check_inverse(request, error));
}

void px_reduce_power(px_request *task, const px_request *request) {
    const mpz_srcptr modulus = request->domain->modulus;
    task->domain = request->domain;
    if (mpz_sgn(request->base.x) >= 0 && mpz_cmp(request->base.x, modulus) < 0) {
        mpz_set(task->base.x, request->base.x); /* several times quicker than a division */
    } else {
        mpz_mod(task->base.x, request->base.x, modulus);
    }
    if (mpz_sgn(request->k) < 0 && mpz_cmp_ui(modulus, 1) > 0) {
        mpz_invert(task->base.x, task->base.x, modulus);
    }
    mpz_abs(task->k, request->k);
}

static void reference(px_value *answer, const px_request *request) {
    mpz_powm(answer->x, request->base.x, request->k, request->domain->modulus);
}

const px_workload px_modexp = {
    .name = "modexp",
    .summary = "Compute G^E mod M",
    .usage = "--base G --exponent E --modulus M",
    .example = "mpirun -n 2 parexp-mpi modexp --base 4 --exponent 13 --modulus 497 --decimal",
    .operands = {{"base", "G", "the base, in decimal or 0x hexadecimal"},
                 {"exponent", "E", "the exponent; a negative one means the inverse"},
                 {"modulus", "M", "the modulus, odd or even, at least 1"}},
    .bench_sizes = "1024,2048,4096",
    .check = px_check_power,
    .reduce = px_reduce_power,
    .reference = reference,
};
