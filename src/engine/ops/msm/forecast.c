/* What is said of an MSM: by `plan --terms`, in a manifest and by `bench`. */
#include <math.h>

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
    px_msm_recipe recipe;
    px_candidate candidate;
    px_link link;
    const char *link_source;
    int best_ranks;
    double one_rank_seconds;
    size_t *column_terms;
} forecast;

static void write_preparation(px_json *json, const px_candidate *candidate) {
    const px_msm_recipe *recipe = candidate->recipe;
    const double seconds = candidate->build_seconds;
    if (recipe->plan.method.copies) {
        px_json_integer(json, "copies", recipe->plan.method.copies);
        px_json_integer(json, "table_bytes", (size_t)recipe->plan.bytes);
        px_json_number(json, "table_seconds", seconds);
        px_json_number(json, "repaid_after", px_prepared_repaid_after(recipe, seconds));
    }
}

void px_write_msm_plan(const px_candidate *candidate, size_t batch, px_json *json) {
    (void)batch;
    const px_msm_plan *plan = &((const px_msm_recipe *)candidate->recipe)->plan;
    px_json_integer(json, "term_parts", plan->columns);
    px_json_integer(json, "bit_parts", plan->bit_parts);
    px_json_bool(json, "endomorphism", plan->method.split);
    px_json_number(json, "predicted_seconds", plan->seconds);
    write_preparation(json, candidate);
}

void px_note_msm(const px_candidate *candidate, char *text, size_t size) {
    const px_msm_recipe *recipe = candidate->recipe;
    const size_t copies = recipe->plan.method.copies;
    const double repaid = px_prepared_repaid_after(recipe, candidate->build_seconds);
    char verdict[64];
    snprintf(verdict, sizeof verdict,
             isfinite(repaid) ? "repaid after %.0f requests" : "never repaid", repaid);
    snprintf(text, copies ? size : 0,
             "%s to prepare %zu cop%s of each term, in at most %.3g MiB on a rank; by the model "
             "that is %s",
             px_duration(candidate->build_seconds).text, copies, copies == 1 ? "y" : "ies",
             recipe->plan.bytes / (1 << 20), verdict);
}

static void print_json(const forecast *f) {
    const px_msm_plan *plan = &f->recipe.plan;
    px_json json = px_plan_json(f->request, &f->candidate.label);
    px_json_integer(&json, "terms", f->query.count);
    px_json_string(&json, "coords", f->candidate.label.coords);
    px_json_bool(&json, "endomorphism", plan->method.split);
    px_json_integer(&json, "threads", f->candidate.label.threads);
    px_json_integer(&json, "best_ranks", f->best_ranks);
    px_json_number(&json, "message_seconds", f->link.latency);
    px_json_number(&json, "seconds_per_byte", px_stream_seconds(&f->link));
    px_json_bool(&json, "message_measured", strcmp(f->link_source, "measured") == 0);
    px_json_array(&json, "term_parts");
    for (int column = 0; column < plan->columns; column++) {
        px_json_integer(&json, NULL, f->column_terms[column]);
    }
    px_json_end(&json);
    px_json_array(&json, "cuts");
    for (int part = 1; part <= plan->bit_parts; part++) {
        px_json_integer(&json, NULL, px_msm_cut(plan, part));
    }
    px_json_end(&json);
    px_json_integer(&json, "rounds", plan->rounds);
    px_json_bool(&json, "prepared", f->query.requests > 0);
    px_json_bool(&json, "local", f->query.local);
    write_preparation(&json, &f->candidate);
    px_json_number(&json, "predicted_seconds", plan->seconds);
    px_json_number(&json, "predicted_speedup", f->one_rank_seconds / plan->seconds);
    px_json_end(&json);
}

static void print_text(const forecast *f) {
    const px_msm_plan *plan = &f->recipe.plan;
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
    fprintf(out, "  method       %s%s\n", px_label_method(&f->candidate.label).text,
            plan->method.split ? ", with the endomorphism" : "");
    fprintf(out, "  message      %s, and %s for each megabyte (%s)\n",
            px_duration(f->link.latency).text, px_duration(1e6 * px_stream_seconds(&f->link)).text,
            f->link_source);
    fprintf(out, "  best ranks   %d, with %scombining paid for\n", f->best_ranks,
            f->query.local          ? ""
            : f->query.requests > 0 ? "sending the scalars and "
                                    : "sending the terms and ");
    fprintf(out, "  ranks        %d, planned for below\n", f->candidate.label.ranks);
    fprintf(out, "  terms        in %d part%s of %zu to %zu, and %zu round%s\n  cuts        ",
            plan->columns, plan->columns == 1 ? "" : "s", f->column_terms[0],
            f->column_terms[plan->columns - 1], plan->rounds, plan->rounds == 1 ? "" : "s");
    for (int part = 1; part <= plan->bit_parts; part++) {
        fprintf(out, " %zu", px_msm_cut(plan, part));
    }
    char note[300] = "";
    px_note_msm(&f->candidate, note, sizeof note);
    fprintf(out, *note ? "\n  prepared     %s" : "%s", note);
    fprintf(out, "\n  predicted    %s, %.3f times one rank (a model)\n",
            px_duration(plan->seconds).text, f->one_rank_seconds / plan->seconds);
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
    const px_prepared_spec *spec = px_arg(r->args, "prepared") ? &(px_prepared_spec){0} : NULL;
    const bool local = px_arg(r->args, "local") != NULL;
    if (!px_arg_size(&work.count, r->args, "terms", 1, MOST_PLANNED_TERMS, error) ||
        !px_msm_check_method(solver, &r->method, &work, local, error) ||
        !px_msm_ask(&f.query, &f.recipe, solver, &r->method, &work, spec, error) ||
        !set_link(&f, solver, error)) {
        return false;
    }
    f.query.local = local;
    px_msm_query q = f.query;
    q.split = PX_SPLIT_AUTO;
    q.ranks = 1;
    f.one_rank_seconds = px_plan_msm(&q).seconds;
    q.ranks = MOST_PLANNED_RANKS;
    f.recipe.plan = px_plan_msm(&q);
    f.best_ranks = px_msm_ranks(&f.recipe.plan);
    if (!r->method.ranks && !px_method_is_serial(&r->method)) {
        f.query.ranks = f.best_ranks;
    }
    f.query.split = local ? PX_SPLIT_TERMS : f.query.split; /* every rank has some */
    f.candidate = px_msm_candidate(&f.recipe, &f.query);
    PX_OWNED size_t *terms = px_alloc((size_t)f.recipe.plan.columns, sizeof *terms);
    if (!(f.column_terms = terms)) {
        return px_no_memory(error);
    }
    px_msm_deal(f.column_terms, &f.recipe.plan, work.count, NULL);
    (px_arg(r->args, "json") ? print_json : print_text)(&f);
    return true;
}
