/* MSM as an operation, with its seeded work.
 *
 * The bases of a sample are a walk: each is the one before plus one of a few steps. The answer is
 * then a multiple of the first base plus one of each step, however many terms there are. */
#include "ops/msm/msm.h"

#include "arith/curve/curve.h"

/* With this many, two sums of bases are almost never equal by design. */
enum { STEPS = 16 };

static void draw_value(px_value *value, const px_domain *domain, px_rng *rng) {
    if (domain->kind != PX_RESIDUES) {
        px_point_random(value, domain, rng);
        return;
    }
    /* A walk over factors of the modulus would end at 0. */
    do {
        px_rng_below(value->x, rng, domain->modulus);
        mpz_gcd(value->y, value->x, domain->modulus);
    } while (mpz_cmp_ui(value->y, 1) != 0);
    mpz_set_ui(value->y, 0);
}

/* Which step leads to a term from the one before. */
static size_t step_to(size_t term) {
    px_rng rng = px_rng_make(STEPS, term);
    return px_rng_next(&rng) % STEPS;
}

static void draw_steps(px_request *steps, const px_domain *domain, px_rng *rng) {
    for (size_t i = 0; i < STEPS; i++) {
        px_request_init(&steps[i], domain);
        draw_value(&steps[i].base, domain, rng);
    }
}

static void draw_bases(const px_sample *sample, px_request *terms, px_rng rng) {
    px_request steps[STEPS];
    draw_steps(steps, &sample->domain, &rng);
    draw_value(&terms->base, &sample->domain, &rng);
    for (size_t i = 1; i < sample->terms; i++) {
        px_value_combine(&terms[i].base, &sample->domain, &terms[i - 1].base,
                         &steps[step_to(i)].base);
    }
    for (size_t i = 0; i < STEPS; i++) {
        px_request_clear(&steps[i]);
    }
}

/* A step is part of every base after it, so its weight is the sum of their scalars. */
static void sample_answer(const px_sample *sample, px_value *answer, const px_request *terms,
                          px_rng rng) {
    const px_domain *domain = &sample->domain;
    const px_workload *workload = sample->workload;
    px_request steps[STEPS];
    PX_REQUEST(first, domain);
    draw_steps(steps, domain, &rng);
    for (size_t i = sample->terms; i-- > 0;) {
        mpz_add(first.k, first.k, terms[i].k);
        if (i > 0) {
            mpz_add(steps[step_to(i)].k, steps[step_to(i)].k, first.k);
        }
    }
    px_value_set(&first.base, &terms->base);
    px_reference(answer, workload, &first, 1);
    for (size_t i = 0; i < STEPS; i++) {
        px_reference(&first.base, workload, &steps[i], 1);
        px_value_combine(answer, domain, answer, &first.base);
        px_request_clear(&steps[i]);
    }
}

#define HELD_OPTIONS                                                                               \
    {"prepared", NULL,                                                                             \
     "with --terms: the points or bases stay on the ranks, and only scalars travel"},              \
    {                                                                                              \
        "local", NULL, "with --terms: each rank already holds its own share of the terms"          \
    }

static const px_option plan_options[] = {
    {"terms", "N", "plan a multi-exponentiation, or on a curve an MSM, of this many terms"},
    {"bandwidth", "B", "with --terms: a link's bytes per second (default: measured, or 5e9)"},
    HELD_OPTIONS,
    {0},
};

static const px_option bench_options[] = {
    {"terms", "LIST", "time multi-exponentiations, or on curves MSMs, of this many terms"},
    HELD_OPTIONS,
    {0},
};

const px_operation px_msm = {
    .commands =
        {{&px_modexp,
          {"product", NULL,
           "multi-exponentiation: print the product of every row's power, to one modulus"}},
         {&px_kp,
          {"sum", NULL,
           "multi-scalar multiplication: print the sum of every row's multiple, on one curve"}}},
    .combines = true,
    .executor = &px_msm_executor,
    .object = &px_local_terms,
    .solve = px_msm_solve,
    .view_term = px_view_term,
    .place = px_msm_place,
    .choice_at = px_msm_choice_at,
    .plan_options = plan_options,
    .bench_options = bench_options,
    .print_plan = px_print_msm_plan,
    .size = {"terms", 1, PX_MAX_TIMED_TERMS, "%zu terms"},
    .draw_bases = draw_bases,
    .sample_answer = sample_answer,
};
