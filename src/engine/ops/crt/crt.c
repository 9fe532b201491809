/* Powers by the Chinese remainder theorem, as an operation. */
#include "io/number.h"
#include "ops/crt/factors.h"
#include "ops/power/choose.h"
#include "ops/power/power.h"

enum { FEWEST_PRIME_BITS = 24 /* so that there are enough of them to draw */ };

static bool check(const px_problem *problem, const px_request *request, px_error *error) {
    return px_check_power(request, error) &&
           px_crt_check_modulus(problem->handle, request->domain->modulus, error);
}

static size_t tasks_per_request(const void *handle) {
    return ((const px_crt *)handle)->part_count;
}

/* By Euler's theorem a base with an inverse needs the exponent only modulo the number of units,
 * which also makes a negative one positive. Any other base is a multiple of the prime, so its
 * powers are 0 from the prime's multiplicity on. */
static void split(const void *handle, px_request *tasks, const px_request *request) {
    const px_crt *crt = handle;
    for (size_t i = 0; i < crt->part_count; i++) {
        const px_crt_part *p = &crt->parts[i];
        px_request *task = &tasks[i];
        task->domain = &p->domain;
        mpz_mod(task->base.x, request->base.x, p->domain.modulus);
        if (!mpz_divisible_p(task->base.x, p->prime)) {
            mpz_mod(task->k, request->k, p->units);
        } else if (mpz_cmp_ui(request->k, p->multiplicity) > 0) {
            mpz_set_ui(task->k, p->multiplicity);
        } else {
            mpz_set(task->k, request->k);
        }
    }
}

/* Garner's method: each step makes the answer right modulo one more prime power. */
static void join(void *handle, px_value *answer, const px_request *request, px_value *results) {
    (void)request;
    px_crt *crt = handle;
    mpz_set(answer->x, results[0].x);
    mpz_set_ui(crt->product, 1);
    for (size_t i = 1; i < crt->part_count; i++) {
        const px_crt_part *p = &crt->parts[i];
        mpz_mul(crt->product, crt->product, p[-1].domain.modulus);
        mpz_sub(crt->step, results[i].x, answer->x);
        mpz_mul(crt->step, crt->step, p->inverse);
        mpz_mod(crt->step, crt->step, p->domain.modulus);
        mpz_addmul(answer->x, crt->step, crt->product);
    }
}

static bool solve(px_solver *solver, const px_problem *problem, px_error *error) {
    const px_crt *crt = problem->handle;
    return problem->count == 0 ||
           (px_cuts_check(&problem->method, px_domain_bits(crt->largest), error) &&
            px_solve_by_tasks(solver, problem, px_run_powers, error));
}

typedef struct {
    mpz_t numbers[PX_MAX_FACTORS];
    mpz_srcptr list[PX_MAX_FACTORS];
    size_t count;
    bool hex;
} factor_list;

static mpz_ptr add_factor(factor_list *factors) {
    mpz_ptr number = factors->numbers[factors->count];
    mpz_init(number);
    factors->list[factors->count++] = number;
    return number;
}

/* Makes the handle if all is `ok`, and clears the list. */
static px_crt *finish(factor_list *factors, bool ok, const mpz_t modulus, px_error *error) {
    px_crt *crt = ok ? px_crt_create(factors->list, factors->count, modulus, NULL, error) : NULL;
    while (factors->count > 0) {
        mpz_clear(factors->numbers[--factors->count]);
    }
    return crt;
}

static bool read_factor(void *context, char *item, px_error *error) {
    factor_list *factors = context;
    return factors->count == PX_MAX_FACTORS
               ? px_bad_input(error, "the limit is %d factors", PX_MAX_FACTORS)
               : px_number_parse(add_factor(factors), item, factors->hex, error);
}

static bool read_handle(px_problem *problem, const px_args *args, px_error *error) {
    factor_list factors = {.hex = px_arg(args, "hex") != NULL};
    const bool read = px_arg_items(args, "factors", "", read_factor, &factors, error);
    problem->handle = finish(&factors, read, problem->requests->domain->modulus, error);
    return problem->handle || (read && px_blame(error, "--factors"));
}

bool px_crt_check_sizes(size_t bits, size_t primes, const px_args *args, px_error *error) {
    (void)args;
    return (bits >= primes * FEWEST_PRIME_BITS && bits <= primes * PX_MAX_FACTOR_BITS) ||
           px_bad_input(error, "--primes %zu needs --bits from %zu to %zu, not %zu", primes,
                        primes * FEWEST_PRIME_BITS, primes * PX_MAX_FACTOR_BITS, bits);
}

/* Draws distinct primes between the roots of 2^(bits - 1) and 2^bits, so that their product has
 * just as many bits as the modulus that it replaces. */
static bool open_sample(px_sample *sample, px_rng rng, px_error *error) {
    const size_t bits = px_domain_bits(&sample->domain);
    factor_list factors = {0};
    mpz_ptr modulus = sample->domain.modulus;
    PX_INTEGERS(low, high, span);
    mpz_setbit(low, bits - 1);
    mpz_root(low, low, sample->size);
    mpz_setbit(high, bits);
    mpz_root(high, high, sample->size);
    mpz_sub(span, high, low);
    mpz_set_ui(modulus, 1);
    while (factors.count < sample->size) {
        mpz_ptr prime = add_factor(&factors);
        do {
            px_rng_below(prime, &rng, span);
            mpz_add(prime, prime, low);
            mpz_nextprime(prime, prime);
        } while (mpz_cmp(prime, high) > 0 || mpz_divisible_p(modulus, prime));
        mpz_mul(modulus, modulus, prime);
    }
    const px_crt *crt = sample->handle = finish(&factors, true, modulus, error);
    sample->factors = crt ? crt->factors : NULL;
    sample->part = crt ? crt->largest : NULL;
    return crt != NULL;
}

const px_operation px_crt_power = {
    .commands = {{&px_modexp,
                  {"factors", "P,Q",
                   "the modulus's prime factors, each as often as it divides it: compute by CRT; "
                   "@FILE keeps them out of `ps`"}}},
    .solve = solve,
    .check = check,
    .tasks_per_request = tasks_per_request,
    .split = split,
    .join = join,
    .read_handle = read_handle,
    .plan_options =
        (const px_option[]){
            {"primes", "N", "plan a power modulo a product of this many known primes"}, {0}},
    .bench_options =
        (const px_option[]){
            {"primes", "LIST", "time powers modulo a product of this many known primes"}, {0}},
    .print_plan = px_print_crt_plan,
    .size = {"primes", 0, PX_MAX_PRIMES, "by CRT over %zu primes"},
    .values =
        (const px_flag_values[]){{"bits_per_prime", FEWEST_PRIME_BITS, .most = PX_MAX_FACTOR_BITS},
                                 {0}},
    .check_sample = px_crt_check_sizes,
    .open_sample = open_sample,
};
