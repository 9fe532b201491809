/* An operation of two powers: a^k + a^-k mod m, the k-th term of the Lucas sequence V(a + 1/a, 1).
 * See docs/developing.md. */
#include "ops/power/power.h"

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

static size_t two(const void *handle) {
    (void)handle;
    return 2;
}

static void split(const void *handle, px_request *tasks, const px_request *request) {
    (void)handle;
    const px_request opposite = with_opposite_exponent(request);
    px_reduce_power(&tasks[0], request);
    px_reduce_power(&tasks[1], &opposite);
}

static void join(void *handle, px_value *answer, const px_request *request, px_value *results) {
    (void)handle;
    mpz_add(answer->x, results[0].x, results[1].x);
    mpz_mod(answer->x, answer->x, request->domain->modulus);
}

static bool solve(px_solver *solver, const px_problem *problem, px_error *error) {
    return px_solve_by_tasks(solver, problem, px_run_powers, error);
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

static const px_workload workload = {
    .name = "lucas",
    .summary = "Compute A^K + A^-K mod M",
    .usage = "--a A --k K --modulus M",
    .example = "parexp-mpi lucas --a 2 --k 5 --modulus 101",
    .operands = {{"a", "A", "it must have an inverse"},
                 {"k", "K", "of any sign"},
                 {"modulus", "M", "at least 1"}},
    .bench_sizes = "2048",
    .check = check,
    .reference = reference,
};

const px_operation px_lucas = {
    .commands = {{.workload = &workload}},
    .solve = solve,
    .tasks_per_request = two,
    .split = split,
    .join = join,
};
