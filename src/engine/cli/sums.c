#include "cli/sums.h"

#include "cli/axes.h"
#include "io/console.h"
#include "io/json.h"
#include "solve/solver.h"
#include "solve/sums.h"

/* The search for the best rank count ends here. */
enum { MOST_PLANNED_RANKS = 4096 };
#define MOST_PLANNED_TERMS ((size_t)1 << 40)
/* What `plan` takes messages to cost if it can neither measure them nor is told. */
static const double ASSUMED_LATENCY = 1e-6, ASSUMED_BANDWIDTH = 5e9;

/* A file without rows has only the flags to give it a domain, and any other serves as well. */
static bool add_neutral_term(px_requests *requests, px_error *error) {
    const char **flags = requests->flags;
    if (requests->workload->on_curves) {
        const char *const term[] = {flags[0] || requests->own_curve ? flags[0] : "secp256r1", "0",
                                    NULL, NULL, "infinity"};
        memcpy((void *)flags, (const void *)term, sizeof term);
    } else {
        const char *const term[] = {"1", "0", flags[2] ? flags[2] : "2"};
        memcpy((void *)flags, (const void *)term, sizeof term);
    }
    return px_requests_from_flags(requests, error);
}

bool px_print_sum(FILE *out, px_solver *solver, px_requests *requests, const px_method *method,
                  px_format format, px_error *error) {
    if (requests->count == 0 && !add_neutral_term(requests, error)) {
        return false;
    }
    const px_sum_problem problem = {requests->items->domain, *method, requests->count,
                                    px_request_term, .terms = requests->items};
    px_value result;
    px_value_init(&result);
    const bool ok = px_solve_sum(solver, &result, &problem, error);
    if (ok) {
        px_print_value(out, &result, problem.domain, format);
    }
    px_value_clear(&result);
    return ok;
}

typedef struct {
    const px_domain *domain;
    px_sum_query query;
    px_sum_plan plan;
    px_method method;
    px_link_costs link;
    const char *link_source;
    int best_ranks;
    double one_rank_seconds;
} forecast;

static size_t column_terms(const forecast *f, int column) {
    const int served = f->plan.columns - 1 - column;
    return px_sum_terms_before(&f->plan, f->query.count, served + 1) -
           px_sum_terms_before(&f->plan, f->query.count, served);
}

static void print_json(const forecast *f) {
    const bool on_curve = f->query.on_curve;
    px_json json = {.out = stdout};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", on_curve ? px_kp.name : px_modexp.name);
    px_json_string(&json, "curve", on_curve ? f->domain->name : NULL);
    px_json_integer(&json, "bits", px_domain_bits(f->domain));
    px_json_integer(&json, "exponent_bits", f->query.bits);
    px_json_integer(&json, "terms", f->query.count);
    px_json_string(&json, "schedule", f->method.schedule);
    px_json_string(&json, "recoding", f->method.recoding);
    px_json_string(&json, "kernel", f->method.kernel);
    px_json_string(&json, "coords", f->method.coords);
    px_json_integer(&json, "window", f->method.window);
    px_json_bool(&json, "endomorphism", f->plan.method.split);
    px_json_integer(&json, "ranks", f->method.ranks);
    px_json_integer(&json, "threads", f->method.threads);
    px_json_integer(&json, "best_ranks", f->best_ranks);
    px_json_number(&json, "message_seconds", f->link.latency);
    px_json_number(&json, "seconds_per_byte", f->link.per_byte);
    px_json_bool(&json, "message_measured", strcmp(f->link_source, "measured") == 0);
    px_json_array(&json, "term_parts");
    for (int column = 0; column < f->plan.columns; column++) {
        px_json_integer(&json, NULL, column_terms(f, column));
    }
    px_json_array_end(&json);
    px_json_array(&json, "cuts");
    for (int part = 1; part <= f->plan.bit_parts; part++) {
        px_json_integer(&json, NULL, px_sum_cut(&f->plan, part));
    }
    px_json_array_end(&json);
    px_json_integer(&json, "rounds", f->plan.rounds);
    px_json_number(&json, "predicted_seconds", f->plan.seconds);
    px_json_number(&json, "predicted_speedup", f->one_rank_seconds / f->plan.seconds);
    px_json_object_end(&json);
}

static void print_text(const forecast *f) {
    if (f->query.on_curve) {
        printf("a sum of %zu multiples on %s with %zu-bit scalars\n", f->query.count,
               f->domain->name, f->query.bits);
    } else {
        printf("a product of %zu powers with a %zu-bit modulus and %zu-bit exponents\n",
               f->query.count, px_domain_bits(f->domain), f->query.bits);
    }
    printf("  method       %s%s\n", px_label_method(&f->method).text,
           f->plan.method.split ? ", with the endomorphism" : "");
    printf("  message      %s, and %s for each megabyte (%s)\n", px_duration(f->link.latency).text,
           px_duration(1e6 * f->link.per_byte).text, f->link_source);
    printf("  best ranks   %d, with sending the terms and combining paid for\n", f->best_ranks);
    printf("  ranks        %d, planned for below\n", f->method.ranks);
    printf("  terms        in %d part%s of %zu to %zu, and %zu round%s\n  cuts        ",
           f->plan.columns, f->plan.columns == 1 ? "" : "s", column_terms(f, 0),
           column_terms(f, f->plan.columns - 1), f->plan.rounds, f->plan.rounds == 1 ? "" : "s");
    for (int part = 1; part <= f->plan.bit_parts; part++) {
        printf(" %zu", px_sum_cut(&f->plan, part));
    }
    printf("\n  predicted    %s, %.3f times one rank (a model)\n",
           px_duration(f->plan.seconds).text, f->one_rank_seconds / f->plan.seconds);
}

static bool set_link(forecast *f, const px_args *args, bool measured, px_error *error) {
    px_sum_query *q = &f->query;
    f->link = !measured         ? (px_link_costs){ASSUMED_LATENCY, 1 / ASSUMED_BANDWIDTH}
              : q->first_remote ? q->remote
                                : q->local;
    f->link_source = measured ? "measured" : "assumed; run under `mpirun -n 2` to measure it";
    double bandwidth = 0;
    if (!px_arg_real(&f->link.latency, args, "message-seconds", 0, 1e3, error) ||
        !px_arg_real(&bandwidth, args, "bandwidth", 1, 1e15, error)) {
        return false;
    }
    f->link.per_byte = bandwidth > 0 ? 1 / bandwidth : f->link.per_byte;
    if (bandwidth > 0 || px_arg(args, "message-seconds")) {
        f->link_source = "given";
        measured = false;
    }
    if (!measured) {
        q->local = q->remote = f->link;
    }
    return true;
}

bool px_print_sum_plan(px_solver *solver, const px_args *args, const px_domain *domain,
                       size_t exponent_bits, const px_method *method, px_error *error) {
    if (px_arg(args, "phi") || px_arg(args, "density")) {
        return px_bad_input(error, "--phi and --density are for one request; leave out --terms");
    }
    const size_t bits = exponent_bits ? exponent_bits : px_scalar_bits(domain);
    px_sum_size size = {0, px_limbs_for(bits), bits, (double)bits};
    const px_sum_choice *choice =
        px_arg_size(&size.count, args, "terms", 1, MOST_PLANNED_TERMS, error)
            ? px_choose_sum(solver, domain, method, &size, true, error)
            : NULL;
    if (!choice) {
        return false;
    }
    forecast f = {.domain = domain, .query = choice->query};
    if (!set_link(&f, args, solver->world->size > 1, error)) {
        return false;
    }
    px_sum_query q = f.query;
    q.split = PX_SPLIT_AUTO;
    q.ranks = 1;
    f.one_rank_seconds = px_plan_sum(&q).seconds;
    q.ranks = MOST_PLANNED_RANKS;
    f.plan = px_plan_sum(&q);
    f.best_ranks = px_sum_ranks(&f.plan);
    if (!method->ranks && strcmp(method->schedule, "serial") != 0) {
        f.query.ranks = f.best_ranks;
    }
    f.plan = px_plan_sum(&f.query);
    f.method = px_sum_label(&choice->arithmetic, &f.plan);
    (px_arg(args, "json") ? print_json : print_text)(&f);
    return true;
}
