/* `plan --terms`. */
#include "io/text.h"
#include "ops/msm/msm.h"

/* The search for the best rank count ends here. */
enum { MOST_PLANNED_RANKS = 4096 };
#define MOST_PLANNED_TERMS ((size_t)1 << 40)
/* What `plan` takes messages to cost if it can neither measure them nor is told. */
static const double ASSUMED_LATENCY = 1e-6, ASSUMED_BANDWIDTH = 5e9;

typedef struct {
    const px_plan_request *request;
    px_msm_query query;
    px_msm_plan plan;
    px_method method;
    px_link link;
    const char *link_source;
    int best_ranks;
    double one_rank_seconds;
    size_t *column_terms;
} forecast;

static void print_json(const forecast *f) {
    px_json json = px_plan_json(f->request, &f->method);
    px_json_integer(&json, "terms", f->query.count);
    px_json_string(&json, "coords", f->method.coords);
    px_json_bool(&json, "endomorphism", f->plan.method.split);
    px_json_integer(&json, "threads", f->method.threads);
    px_json_integer(&json, "best_ranks", f->best_ranks);
    px_json_number(&json, "message_seconds", f->link.latency);
    px_json_number(&json, "seconds_per_byte", px_stream_seconds(&f->link));
    px_json_bool(&json, "message_measured", strcmp(f->link_source, "measured") == 0);
    px_json_array(&json, "term_parts");
    for (int column = 0; column < f->plan.columns; column++) {
        px_json_integer(&json, NULL, f->column_terms[column]);
    }
    px_json_array_end(&json);
    px_json_array(&json, "cuts");
    for (int part = 1; part <= f->plan.bit_parts; part++) {
        px_json_integer(&json, NULL, px_msm_cut(&f->plan, part));
    }
    px_json_array_end(&json);
    px_json_integer(&json, "rounds", f->plan.rounds);
    px_json_number(&json, "predicted_seconds", f->plan.seconds);
    px_json_number(&json, "predicted_speedup", f->one_rank_seconds / f->plan.seconds);
    px_json_object_end(&json);
}

static void print_text(const forecast *f) {
    FILE *out = f->request->out;
    if (f->query.on_curve) {
        fprintf(out, "an MSM of %zu terms on %s with %zu-bit scalars\n", f->query.count,
                f->request->domain->name, f->query.bits);
    } else {
        fprintf(
            out,
            "a multi-exponentiation of %zu terms with a %zu-bit modulus and %zu-bit exponents\n",
            f->query.count, px_domain_bits(f->request->domain), f->query.bits);
    }
    fprintf(out, "  method       %s%s\n", px_label_method(&f->method).text,
            f->plan.method.split ? ", with the endomorphism" : "");
    fprintf(out, "  message      %s, and %s for each megabyte (%s)\n",
            px_duration(f->link.latency).text, px_duration(1e6 * px_stream_seconds(&f->link)).text,
            f->link_source);
    fprintf(out, "  best ranks   %d, with sending the terms and combining paid for\n",
            f->best_ranks);
    fprintf(out, "  ranks        %d, planned for below\n", f->method.ranks);
    fprintf(out, "  terms        in %d part%s of %zu to %zu, and %zu round%s\n  cuts        ",
            f->plan.columns, f->plan.columns == 1 ? "" : "s", f->column_terms[0],
            f->column_terms[f->plan.columns - 1], f->plan.rounds, f->plan.rounds == 1 ? "" : "s");
    for (int part = 1; part <= f->plan.bit_parts; part++) {
        fprintf(out, " %zu", px_msm_cut(&f->plan, part));
    }
    fprintf(out, "\n  predicted    %s, %.3f times one rank (a model)\n",
            px_duration(f->plan.seconds).text, f->one_rank_seconds / f->plan.seconds);
}

static bool set_link(forecast *f, px_solver *solver, px_error *error) {
    const parexp_query *asked = &f->request->query;
    const bool measured = solver->world->size > 1;
    double bandwidth = 0;
    const bool ok = px_arg_real(&bandwidth, f->request->args, "bandwidth", 1, 1e15, error);
    const bool given = bandwidth > 0 || asked->message_given;
    f->link = measured ? *px_measure_link(&solver->meter)
                       : (px_link){ASSUMED_LATENCY, .latency_per_byte = 1 / ASSUMED_BANDWIDTH};
    f->link_source = given      ? "given"
                     : measured ? "measured"
                                : "assumed; run under `mpirun -n 2` to measure it";
    f->link.latency = asked->message_given ? asked->message_seconds : f->link.latency;
    if (bandwidth > 0) {
        f->link.latency_per_byte = f->link.send_per_byte = 1 / bandwidth;
    }
    if (given || !measured) {
        f->query.processors = (px_processors){.local = f->link};
    }
    return ok;
}

bool px_print_msm_plan(px_solver *solver, const px_plan_request *r, px_error *error) {
    const size_t bits = r->query.exponent_bits;
    px_work work = {r->workload, r->domain, .bits = bits, (double)bits, .virtual_ranks = true};
    forecast f = {.request = r};
    px_msm_recipe recipe;
    if (!px_arg_size(&work.count, r->args, "terms", 1, MOST_PLANNED_TERMS, error) ||
        !px_msm_ask(&f.query, &recipe, solver, &r->method, &work, error) ||
        !set_link(&f, solver, error)) {
        return false;
    }
    px_msm_query q = f.query;
    q.split = PX_SPLIT_AUTO;
    q.ranks = 1;
    f.one_rank_seconds = px_plan_msm(&q).seconds;
    q.ranks = MOST_PLANNED_RANKS;
    f.plan = px_plan_msm(&q);
    f.best_ranks = px_msm_ranks(&f.plan);
    if (!r->method.ranks && !px_method_is_serial(&r->method)) {
        f.query.ranks = f.best_ranks;
    }
    recipe.plan = f.plan = px_plan_msm(&f.query);
    f.method = px_msm_label(&recipe);
    f.column_terms = px_alloc((size_t)f.plan.columns, sizeof *f.column_terms);
    if (!f.column_terms) {
        return px_no_memory(error);
    }
    px_msm_deal(f.column_terms, &f.plan, work.count, NULL);
    (px_arg(r->args, "json") ? print_json : print_text)(&f);
    px_free(f.column_terms);
    return true;
}
