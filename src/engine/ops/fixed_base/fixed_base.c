/* Powers of a fixed base, and multiples of a fixed point, as an operation. */
#include "arith/curve/curve.h"
#include "ops/fixed_base/demand.h"
#include "ops/power/power.h"

/* The base was checked when its table was made, but for the inverse. */
static bool check(const px_problem *problem, const px_request *request, px_error *error) {
    px_fixed_base *fixed = problem->handle;
    const bool on_curve = problem->workload->on_curves;
    return px_check_length(on_curve ? "scalar" : "exponent", request->k, PX_MAX_SCALAR_BITS,
                           error) &&
           (on_curve || mpz_sgn(request->k) >= 0 || fixed->invertible ||
            (fixed->invertible = px_check_power(request, error)));
}

/* The table is of the base itself, so a negative exponent inverts the result. */
static void split(const void *handle, px_request *task, const px_request *request) {
    const px_fixed_base *fixed = handle;
    px_request positive = {&fixed->domain, .base = fixed->base};
    mpz_roinit_n(positive.k, mpz_limbs_read(request->k), (mp_size_t)mpz_size(request->k));
    fixed->spec.workload->reduce(task, &positive);
}

static void join(void *handle, px_value *answer, const px_request *request, px_value *result) {
    const px_domain *domain = &((const px_fixed_base *)handle)->domain;
    px_value_swap(answer, result);
    if (mpz_sgn(request->k) < 0 && domain->kind != PX_RESIDUES) {
        px_point_negate(answer, domain, answer);
    } else if (mpz_sgn(request->k) < 0 && mpz_cmp_ui(domain->modulus, 1) > 0) {
        mpz_invert(answer->x, answer->x, domain->modulus);
    }
}

static bool run(px_solver *solver, const px_problem *problem, px_batch tasks, px_error *error) {
    px_fixed_base *fixed = problem->handle;
    return px_fixed_base_take(fixed, solver, problem, &tasks, tasks.count, fixed->spec.memory,
                              error) &&
           (tasks.count == 0 || px_run_plain_powers(solver, problem, tasks, error));
}

static bool solve(px_solver *solver, const px_problem *problem, px_error *error) {
    return px_solve_by_tasks(solver, problem, run, error);
}

static bool check_sample(size_t bits, size_t size, const px_args *args, px_error *error) {
    (void)size;
    return px_arg_table_spec(&(px_table_spec){.bits = bits}, args, error);
}

/* The base is a curve's generator if it has one. */
static bool open_sample(px_sample *sample, px_rng rng, px_error *error) {
    const px_domain *domain = &sample->domain;
    sample->one_base = true;
    if (domain->kind == PX_RESIDUES) {
        px_rng_below(sample->base.x, &rng, domain->modulus);
    } else if (domain->has_generator) {
        mpz_set(sample->base.x, domain->gx);
        mpz_set(sample->base.y, domain->gy);
    } else {
        px_point_random(&sample->base, domain, &rng);
    }
    (void)error;
    return true;
}

/* A table that is timed must not be rebuilt meanwhile. */
static bool prepare(px_problem *problem, px_solver *solver, const px_sample *sample,
                    px_error *error) {
    px_table_spec spec = {sample->workload, &sample->domain, problem->method, .bits = sample->bits,
                          .batch = problem->count};
    px_fixed_base *fixed = px_arg_table_spec(&spec, sample->args, error)
                               ? px_fixed_base_open(solver, &spec, &sample->base, error)
                               : NULL;
    if (fixed) {
        fixed->settled = true;
    }
    return (problem->handle = fixed) != NULL;
}

#define SHAPE_OPTIONS                                                                              \
    {"table-memory", "MIB", "with --fixed-base: the most memory on each rank (default 256)"},      \
        {"table", "KIND", "with --fixed-base: comb or bgmw"},                                      \
        {"teeth", "N", "with --fixed-base: the exponent bits that select one table entry"}, {      \
        "split", "WHAT",                                                                           \
            "with --fixed-base: divide bits, requests or bits+requests among all the ranks"        \
    }

static const px_option plan_options[] = {
    {"fixed-base", NULL, "plan a table for one base, on at most --ranks ranks"},
    {"requests", "N", "with --fixed-base: the requests that the table will serve (default 10000)"},
    {"batch", "N", "with --fixed-base: the requests in one call (default 1)"},
    SHAPE_OPTIONS,
    {"spacing", "N", "with --fixed-base: the greatest distance between a comb's teeth"},
    {0},
};

static const px_option bench_options[] = {
    {"fixed-base", NULL, "time requests that share a base; building its table is timed apart"},
    SHAPE_OPTIONS,
    {0},
};

static const px_flag_values values[] = {{"teeth", 1, .most = PX_MAX_TEETH},
                                        {"table_memory", 0, .most = PX_MAX_TABLE_MIB},
                                        {"table", .words = px_table_kinds},
                                        {"split", .words = px_table_splits},
                                        {0}};

const px_operation px_fixed_base_power = {
    .commands = {{.workload = &px_modexp}, {.workload = &px_kp}},
    .executor = &px_table_executor,
    .solve = solve,
    .check = check,
    .split = split,
    .join = join,
    .take_powers = px_take_shared_base,
    .prepare = prepare,
    .plan_options = plan_options,
    .bench_options = bench_options,
    .print_plan = px_print_table_plan,
    .size = {"fixed_base", .words = "fixed base"},
    .values = values,
    .check_sample = check_sample,
    .open_sample = open_sample,
};
