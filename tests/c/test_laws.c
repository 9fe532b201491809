/* The laws that every operation keeps, on each of its workloads, on the made-up machine. It runs
 * alone, or under mpirun if it is given an argument. */
#include <mpi.h>
#include <stdlib.h>

#include "arith/curve/curve.h"
#include "ops/operation.h"
#include "pretend.h"

enum { MOST_RESULTS = 70, SIZE = 3, BITS = 192 };

static px_solver *solver;
static px_error error;
static px_rng rng;
static px_sample sample;
static const px_operation *operation;
static unsigned form; /* of an operation that can `place` its work */
static px_request requests[MOST_RESULTS * MOST_RESULTS];
static px_value results[MOST_RESULTS], others[MOST_RESULTS];

static void require(bool condition, const char *law) {
    if (!condition) {
        fprintf(stderr, "%s, %s, form %u, on %zu bits: %s (%s)\n", sample.workload->name,
                operation->size.column ? operation->size.column : "plain", form,
                px_domain_bits(&sample.domain), law, error.message);
        exit(1);
    }
}

/* ---- Seeded work ---- */

static void open_sample(const px_workload *workload, const char *curve, size_t size,
                        const px_args *args) {
    sample = (px_sample){workload, .size = operation->size.most ? size : 1, args, BITS};
    sample.terms = operation->combines ? size : 1;
    sample.prepared = form & 1;
    sample.local = form & 2;
    px_domain_init(&sample.domain);
    px_value_init(&sample.base);
    px_rng_exact_bits(sample.domain.modulus, &rng, BITS);
    mpz_setbit(sample.domain.modulus, 0);
    require(!curve || px_curve_lookup(&sample.domain, curve, 1, &error), "the curve exists");
    require(!operation->open_sample || operation->open_sample(&sample, rng, &error),
            "it has samples");
}

static void close_sample(void) {
    px_free(sample.handle);
    px_value_clear(&sample.base);
    px_domain_clear(&sample.domain);
}

/* Scalars are of the full length, or 0, 1, -1, short, long or negative. */
static void draw_request(px_request *request, bool plain) {
    do {
        request->domain = &sample.domain;
        if (sample.one_base) {
            px_value_set(&request->base, &sample.base);
        } else if (sample.workload->on_curves) {
            px_point_random(&request->base, &sample.domain, &rng);
        } else {
            px_rng_below(request->base.x, &rng, sample.domain.modulus);
            request->base.infinity = false;
        }
        const size_t lengths[] = {1, 1, 63, 64, 65, BITS, BITS, 300};
        px_rng_exact_bits(request->k, &rng, plain ? BITS : lengths[px_rng_next(&rng) % 8]);
        mpz_mul_si(request->k, request->k,
                   plain ? 1 : (long[]){1, 1, 1, -1, 0}[px_rng_next(&rng) % 5]);
    } while (!sample.workload->check(request, &error));
}

static px_rng bases_of(size_t result) {
    return px_rng_make(1, sample.prepared ? 0 : result);
}

/* A request that takes another's base may need another sign. */
static void share_bases(size_t count) {
    for (size_t i = sample.terms; sample.prepared && i < count * sample.terms; i++) {
        px_value_set(&requests[i].base, &requests[i % sample.terms].base);
        if (!sample.workload->check(&requests[i], &error)) {
            mpz_abs(requests[i].k, requests[i].k);
        }
    }
}

static bool place(px_problem *problem) {
    return !operation->place || operation->place(problem, solver, &sample, &error);
}

static bool try_to_solve(px_problem problem) {
    return place(&problem) && px_solve(solver, &problem, &error);
}

static px_problem open_problem(px_method method, size_t count, bool plain) {
    px_problem problem = {operation, sample.workload, method, sample.handle,
                          requests,  results,         count,  .terms = sample.terms};
    for (size_t i = 0; i < count * sample.terms; i++) {
        draw_request(&requests[i], plain);
    }
    for (size_t i = 0; plain && operation->draw_bases && i < count; i++) {
        operation->draw_bases(&sample, requests + i * sample.terms, bases_of(i));
    }
    share_bases(count);
    require((!operation->prepare || operation->prepare(&problem, solver, &sample, &error)) &&
                place(&problem),
            "it can be prepared");
    return problem;
}

static void close_problem(const px_problem *problem) {
    if (operation->prepare || operation->place) {
        px_free(problem->handle);
    }
}

static void solve(const px_problem *problem) {
    require(try_to_solve(*problem), "sound requests are computed");
}

static bool agree(const px_value *a, const px_value *b) {
    return sample.workload->on_curves ? px_value_equal(a, b) : mpz_cmp(a->x, b->x) == 0;
}

/* ---- The laws ---- */

static void results_are_the_references(const px_problem *problem) {
    solve(problem);
    for (size_t i = 0; i < problem->count * sample.terms; i++) {
        px_reference(&others[1], sample.workload, &requests[i], 1);
        if (i % sample.terms == 0) {
            px_value_set(others, &others[1]);
        } else {
            px_value_combine(others, &sample.domain, others, &others[1]);
        }
        require((i + 1) % sample.terms || agree(others, &results[i / sample.terms]),
                "each result is the reference's");
    }
}

static void a_batch_is_its_single_requests(const px_problem *problem) {
    px_problem single = *problem;
    single.count = 1;
    for (size_t i = 0; i < problem->count; i += 1 + i / 2) {
        single.requests = requests + i * sample.terms;
        single.results = &others[i];
        solve(&single);
        require(agree(&others[i], &results[i]), "a batch gives what its requests give alone");
    }
}

static void a_like_call_plans_nothing(const px_problem *problem) {
    solve(problem);
    const long timed = kernels_timed();
    solve(problem);
    require(kernels_timed() == timed, "a repeated call measures nothing");
}

static void a_bad_request_is_named_and_does_no_harm(const px_problem *problem) {
    px_request *last = &requests[problem->count * sample.terms - 1];
    const px_request sound = *last;
    static mp_limb_t limbs[PX_MAX_SCALAR_BITS / GMP_NUMB_BITS + 1];
    limbs[PX_COUNT(limbs) - 1] = 1;
    mpz_roinit_n(last->k, limbs, PX_COUNT(limbs));
    require(!try_to_solve(*problem) && error.status == PX_BAD_INPUT,
            "a number past the limit is refused");
    require(strstr(error.message, "the limit is"), "the refusal names the limit");
    *last = sound;
    results_are_the_references(problem);
}

static void a_stopped_call_does_no_harm(const px_problem *problem) {
    solver->world->cancel.cancelled = true;
    require(!px_solve(solver, problem, &error) && error.status == PX_STOPPED,
            "a stopped call says so");
    solver->world->cancel.cancelled = false;
    results_are_the_references(problem);
}

/* A rival that is made ready only for its first trial leaves the race if memory is short then.
 * One that is ready may still set up each of the moduli once. */
static void a_like_call_needs_no_memory(const px_problem *problem) {
    pretend.tick = 0.02;
    int failures = 0;
    for (int call = 0; call < 200; call++) {
        pretend.failing = call > 1;
        if (!px_solve(solver, problem, &error)) {
            require(++failures < PX_MAX_FINALISTS, "a repeated call needs no memory");
            solve(problem);
        }
    }
    pretend.failing = 0;
    pretend.tick = 0;
    results_are_the_references(problem);
}

static void its_own_answer_is_right(const px_problem *problem) {
    solve(problem);
    for (size_t i = 0; i < problem->count; i++) {
        operation->sample_answer(&sample, others, requests + i * sample.terms, bases_of(i));
        require(agree(others, &results[i]), "a sample's answer is the result");
    }
}

static void it_has_a_plan(void) {
    px_args args;
    char flag[32], *text = NULL;
    snprintf(flag, sizeof flag, operation->size.most ? "--%s=3" : "--%s",
             operation->plan_options ? operation->plan_options->name : "");
    const px_option *tables[] = {(const px_option[]){{.name = "json"}, {0}},
                                 operation->plan_options, NULL};
    size_t length = 0;
    const px_plan_request request = {open_memstream(&text, &length), &args, sample.workload,
                                     &sample.domain,
                                     .query = {.bits = BITS, .exponent_bits = BITS}};
    require(px_args_parse(&args, tables, 1 + !!tables[1], (char *[]){"--json", flag}, &error) &&
                operation->print_plan(solver, &request, &error),
            "it can be planned");
    fclose(request.out);
    const char *seconds = strstr(text, "\"predicted_seconds\":");
    require(seconds && strtod(strchr(seconds, ':') + 1, NULL) > 0, "a plan predicts a time");
    free(text);
}

static void check_method(px_method method) {
    const size_t counts[] = {1, 2, 9, MOST_RESULTS};
    for (size_t i = 0; i < PX_COUNT(counts) - operation->combines; i++) {
        px_problem problem = open_problem(method, counts[i], false);
        results_are_the_references(&problem);
        a_batch_is_its_single_requests(&problem);
        a_like_call_plans_nothing(&problem);
        if (!sample.local) { /* placing such a number would copy 256 MB */
            a_bad_request_is_named_and_does_no_harm(&problem);
        }
        a_stopped_call_does_no_harm(&problem);
        /* The ranks of an MSM allocate their messages. */
        if (counts[i] == 1 && (!operation->combines || solver->world->size == 1)) {
            a_like_call_needs_no_memory(&problem);
        }
        close_problem(&problem);
    }
    if (operation->sample_answer) {
        const px_problem problem = open_problem(method, 2, true);
        its_own_answer_is_right(&problem);
        close_problem(&problem);
    }
}

static void check_sample(const px_workload *workload, const char *curve, size_t size) {
    open_sample(workload, curve, size, &(px_args){0});
    check_method((px_method){0});
    check_method((px_method){.ranks = 1, .threads = 2});
    px_choice choice;
    for (size_t i = 0; operation->choice_at && (form == 0 || i == 0) &&
                       (choice = operation->choice_at(PX_AXIS_SCHEDULE, i)).name;
         i++) {
        px_method method = {0};
        px_name_copy(method.schedule, strcmp(choice.name, "cuts") == 0 ? "serial" : choice.name);
        const px_problem problem = open_problem(method, 3, false);
        results_are_the_references(&problem);
        close_problem(&problem);
    }
    if (operation->print_plan && form == 0) {
        it_has_a_plan();
    }
    close_sample();
}

static bool check_operations(px_solver *leader, void *unused, px_error *cause) {
    (void)leader, (void)unused, (void)cause;
    for (size_t i = 0; (operation = px_operations[i]) != NULL; i++) {
        const px_workload *workload = NULL;
        for (size_t j = 0; (workload = px_workload_at(j)) != NULL; j++) {
            const unsigned forms = operation->place ? 4 : 1;
            for (form = 0; px_operation_serves(operation, workload) && form < forms; form++) {
                check_sample(workload, workload->on_curves ? "secp112r2" : NULL, SIZE);
                if (form < 2) {
                    check_sample(workload, workload->on_curves ? "sect113r1" : NULL,
                                 operation->combines ? 20 : 2);
                }
            }
        }
    }
    return true;
}

/* Rank 1 takes three times as long, and nothing tells the planner so beforehand. An operation that
 * deals its work out must come to give it a third of what rank 0 gets. */
static bool share_with_a_slow_rank(px_solver *leader, void *unused, px_error *cause) {
    (void)leader, (void)unused, (void)cause;
    px_args args;
    form = 0;
    require(px_args_parse(
                &args, (const px_option *[]){(const px_option[]){{"split", "WHAT", ""}, {0}}, NULL},
                1, (char *[]){"--split=requests"}, &error),
            "flags are read");
    for (size_t i = 0; (operation = px_operations[i]) != NULL; i++) {
        if (!operation->executor || !operation->bench_options) {
            continue;
        }
        open_sample(&px_modexp, NULL, MOST_RESULTS, &args);
        px_method method = {.kernel = "montgomery", .ranks = 2};
        px_name_copy(method.schedule, operation->combines ? "terms" : "");
        const px_problem problem =
            open_problem(method, operation->combines ? 1 : MOST_RESULTS, true);
        long own = 0;
        for (int call = 0; call < 20; call++) {
            own = -steps_computed();
            results_are_the_references(&problem);
            own += steps_computed();
        }
        require(labs(own - MOST_RESULTS * 3 / 4) <= 2, "a slow rank gets less");
        close_problem(&problem);
        close_sample();
    }
    return true;
}

int main(int argc, char **argv) {
    int provided = 0;
    if (argc > 1) {
        MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    }
    for (size_t i = 0; i < PX_COUNT(requests); i++) {
        px_request_init(&requests[i], NULL);
    }
    for (size_t i = 0; i < MOST_RESULTS; i++) {
        px_value_init(&results[i]);
        px_value_init(&others[i]);
    }
    rng = px_rng_make(2012, 0);
    px_world *world =
        argc > 1 ? px_world_open(MPI_Comm_c2f(MPI_COMM_WORLD), &error) : px_world_alone(&error);
    const long blocks = blocks_in_use();
    pretend.ample_cores = true;
    solver = world ? px_solver_open(world, &error) : NULL;
    bool ok = solver && px_solver_lead(solver, check_operations, NULL, &error);
    if (ok && world->size > 1) {
        pretend.step_seconds = world->rank == 1 ? 3e-3 : 1e-3;
        ok = px_solver_lead(solver, share_with_a_slow_rank, NULL, &error);
    }
    px_solver_close(solver);
    ok = ok && blocks_in_use() == blocks;
    px_world_close(world);
    if (argc > 1) {
        MPI_Finalize();
    }
    return !ok;
}
