/* Modular multiplication. */
#include "arith/workload/workload.h"

static bool check(const px_request *request, px_error *error) {
    return px_check_modulus(request, error) &&
           px_check_length("first factor", request->base.x, PX_MAX_BITS, error) &&
           px_check_length("second factor", request->k, PX_MAX_BITS, error);
}

static void reduce(px_request *task, const px_request *request) {
    task->domain = request->domain;
    mpz_mod(task->base.x, request->base.x, request->domain->modulus);
    mpz_mod(task->k, request->k, request->domain->modulus);
}

static void reference(px_value *answer, const px_request *request) {
    mpz_mul(answer->x, request->base.x, request->k);
    mpz_mod(answer->x, answer->x, request->domain->modulus);
}

const px_workload px_modmul = {
    .name = "modmul",
    .summary = "Compute A * B mod M",
    .usage = "--a A --b B --modulus M",
    .example = "parexp-mpi modmul --a 123 --b 456 --modulus 1001 --kernel bipartite --threads 2",
    .operands = {{"a", "A", "one factor, in decimal or 0x hexadecimal"},
                 {"b", "B", "the other factor"},
                 {"modulus", "M", "the modulus, odd or even, at least 1"}},
    .no_exponent = true,
    .bench_sizes = "128,256,512,1024,2048,4096,8192,16384",
    .check = check,
    .reduce = reduce,
    .reference = reference,
};
