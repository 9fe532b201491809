/* A workload of two tasks: a^k + a^-k mod m, the k-th term of the Lucas sequence V(a + 1/a, 1).
 * See docs/developing.md. */
#include "arith/workload/workload.h"

/* The request for a^-k. It shares the other's numbers, so it is only read. */
static px_request with_opposite_exponent(const px_request *request) {
    px_request opposite = *request;
    mpz_roinit_n(opposite.k, mpz_limbs_read(request->k),
                 -mpz_sgn(request->k) * (mp_size_t)mpz_size(request->k));
    return opposite;
}

static bool check(const px_request *request, px_error *error) {
    const px_request opposite = with_opposite_exponent(request);
    return px_check_power(request, error) && px_check_power(&opposite, error);
}

static void split(px_request *tasks, const px_request *request) {
    const px_request opposite = with_opposite_exponent(request);
    px_reduce_power(&tasks[0], request);
    px_reduce_power(&tasks[1], &opposite);
}

static void join(px_value *answer, const px_request *request, const px_value *results) {
    mpz_add(answer->x, results[0].x, results[1].x);
    mpz_mod(answer->x, answer->x, request->domain->modulus);
}

static void reference(px_value *answer, const px_request *request) {
    const mpz_srcptr modulus = request->domain->modulus;
    mpz_t inverse;
    mpz_init(inverse);
    mpz_powm(answer->x, request->base.x, request->k, modulus);
    mpz_invert(inverse, answer->x, modulus);
    mpz_add(answer->x, answer->x, inverse);
    mpz_mod(answer->x, answer->x, modulus);
    mpz_clear(inverse);
}

const px_workload px_lucas = {
    .name = "lucas",
    .summary = "Compute A^K + A^-K mod M",
    .usage = "--a A --k K --modulus M",
    .example = "parexp-mpi lucas --a 2 --k 5 --modulus 101",
    .operands = {{"a", "A", "it must have an inverse"},
                 {"k", "K", "of any sign"},
                 {"modulus", "M", "at least 1"}},
    .bench_sizes = "2048",
    .check = check,
    .task_count = 2,
    .split = split,
    .join = join,
    .reference = reference,
};
