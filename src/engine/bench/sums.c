/* Products and sums of many terms, as work for `bench`.
 *
 * The bases of a request are a seeded walk: each is the one before plus one of a few steps. The
 * answer is then a multiple of the first base plus one of each step, however many terms there are.
 * The bases stay from round to round, and the scalars are fresh. */
#include "solve/sums.h"

#include "arith/curve/curve.h"
#include "bench/form.h"

/* With this many, two sums of bases are almost never equal by design. */
enum { STEPS = 16 };

typedef struct {
    px_solver *solver;
    px_sum_problem problem;
    px_sum_choice choice;
} method_state;

static void *open_method(px_label *label, px_solver *solver, const px_case *c,
                         const px_method *method, px_error *error) {
    const size_t bits = c->exponent_bits;
    const px_sum_size size = {c->variant.terms, px_limbs_for(bits), bits, (double)bits};
    const px_sum_choice *choice = px_choose_sum(solver, &c->domain, method, &size, false, error);
    method_state *state = choice ? px_alloc(1, sizeof *state) : NULL;
    if (!state) {
        (void)(choice && px_no_memory(error));
        return NULL;
    }
    *state =
        (method_state){solver,
                       {&c->domain, *method, size.count, px_request_term, .choice = &state->choice},
                       *choice};
    label->method = px_sum_label(&choice->arithmetic, &choice->plan);
    label->processors = label->method.ranks * label->method.threads;
    label->method.ranks = method->ranks;
    label->method.threads = method->threads;
    return state;
}

static bool solve(void *opened, px_value *answers, const px_request *requests, size_t count) {
    method_state *state = opened;
    px_error error;
    for (size_t i = 0; i < count; i++) {
        state->problem.terms = requests + i * state->problem.count;
        if (!px_solve_sum(state->solver, &answers[i], &state->problem, &error)) {
            return false;
        }
    }
    return true;
}

static void write_plan(void *opened, px_json *json) {
    const px_sum_plan *plan = &((method_state *)opened)->choice.plan;
    px_json_integer(json, "term_parts", plan->columns);
    px_json_integer(json, "bit_parts", plan->bit_parts);
    px_json_bool(json, "endomorphism", plan->method.split);
    px_json_number(json, "predicted_seconds", plan->seconds);
}

typedef struct {
    const px_case *of;
    size_t batch;
    px_value steps[STEPS];
} inputs;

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

static void *open_inputs(const px_case *c, size_t batch, px_error *error) {
    inputs *in = px_alloc(1, sizeof *in);
    if (!in) {
        (void)px_no_memory(error);
        return NULL;
    }
    in->of = c;
    in->batch = batch;
    px_rng rng = px_case_stream(c, UINT64_MAX - 1, SIZE_MAX);
    for (size_t i = 0; i < STEPS; i++) {
        px_value_init(&in->steps[i]);
        draw_value(&in->steps[i], &c->domain, &rng);
    }
    return in;
}

/* Which step leads to a term from the one before. */
static size_t step_to(size_t term) {
    px_rng rng = px_rng_make(STEPS, term);
    return px_rng_next(&rng) % STEPS;
}

static void walk(const inputs *in, px_request *terms, size_t index) {
    const px_domain *domain = &in->of->domain;
    px_rng rng = px_case_stream(in->of, UINT64_MAX - 1, index);
    draw_value(&terms->base, domain, &rng);
    terms->domain = domain;
    for (size_t i = 1; i < in->of->variant.terms; i++) {
        terms[i].domain = domain;
        px_value_combine(&terms[i].base, domain, &terms[i - 1].base, &in->steps[step_to(i)]);
    }
}

/* A step is part of every base after it, so its weight is the sum of their scalars. */
static void find_answer(const inputs *in, px_value *answer, const px_request *terms) {
    const px_domain *domain = &in->of->domain;
    const px_workload *workload = in->of->grid->workload;
    px_request first, steps[STEPS];
    px_request_init(&first, domain);
    for (size_t i = 0; i < STEPS; i++) {
        px_request_init(&steps[i], domain);
        px_value_set(&steps[i].base, &in->steps[i]);
    }
    for (size_t i = in->of->variant.terms; i-- > 0;) {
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
    px_request_clear(&first);
}

static void draw(void *opened, px_request *terms, px_value *answer, uint64_t round, size_t index) {
    const inputs *in = opened;
    if (!terms->domain) {
        walk(in, terms, index);
    }
    px_rng rng = px_case_stream(in->of, round, index);
    for (size_t i = 0; i < in->of->variant.terms; i++) {
        px_case_draw_scalar(terms[i].k, in->of, &rng);
    }
    if (index < in->batch) {
        find_answer(in, answer, terms);
    }
}

static void close_inputs(void *opened) {
    inputs *in = opened;
    for (size_t i = 0; i < STEPS; i++) {
        px_value_clear(&in->steps[i]);
    }
    px_free(in);
}

const px_form px_sum_form = {.open = open_method,
                             .solve = solve,
                             .write_plan = write_plan,
                             .close = px_free,
                             .open_inputs = open_inputs,
                             .draw = draw,
                             .close_inputs = close_inputs};
