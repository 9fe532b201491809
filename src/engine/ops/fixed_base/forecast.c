/* What is said of a table: by `plan --fixed-base`, in a manifest and by `bench`. */
#include <math.h>

#include "io/text.h"
#include "ops/fixed_base/choose.h"

static const double MEBIBYTE = 1 << 20;
static const size_t MOST_REQUESTS = (size_t)1 << 40;

void px_note_table(const px_candidate *table, char *text, size_t size) {
    const px_table_recipe *recipe = table->recipe;
    const double repaid = px_table_repaid_after(recipe, table->build_seconds);
    char verdict[64];
    snprintf(verdict, sizeof verdict,
             isfinite(repaid) ? "repaid after %.0f requests" : "never repaid", repaid);
    snprintf(
        text, size,
        "its table took %.4g ms to build and has %.3g MiB on each processor; by the model it is %s",
        1e3 * table->build_seconds, (double)recipe->plan.bytes / MEBIBYTE, verdict);
}

void px_write_table_plan(const px_candidate *table, size_t batch, px_json *json) {
    const px_table_recipe *recipe = table->recipe;
    const px_table_plan *plan = &recipe->plan;
    batch = recipe->query.batch; /* a table may serve only some of a call's requests */
    px_json_string(json, "table", px_table_kind_name(plan));
    px_json_integer(json, "teeth", plan->comb.teeth);
    px_json_integer(json, "spacing", plan->comb.spacing);
    px_json_integer(json, "blocks", plan->comb.blocks);
    px_json_bool(json, "signed_digits", plan->comb.is_signed);
    px_json_integer(json, "slices", plan->slices);
    px_json_integer(json, "copies", plan->copies);
    px_json_integer(json, "planned_requests", recipe->query.requests);
    px_json_integer(json, "table_bytes", plan->bytes);
    px_json_number(json, "table_seconds", table->build_seconds);
    px_json_number(json, "repaid_after", px_table_repaid_after(recipe, table->build_seconds));
    px_json_number(json, "predicted_seconds", table->seconds / (double)batch);
    px_json_number(json, "predicted_seconds_without_table",
                   px_seconds_without_table(&recipe->query, batch));
}

static void print_json(const px_candidate *table, const px_plan_request *r) {
    const px_table_recipe *recipe = table->recipe;
    px_json json = px_plan_json(r, NULL);
    px_json_integer(&json, "batch", recipe->query.batch);
    px_json_string(&json, "kernel", table->label.kernel);
    px_json_string(&json, "split", table->label.schedule);
    px_json_integer(&json, "ranks", table->ranks);
    px_json_integer(&json, "threads", table->members);
    px_json_number(&json, "message_seconds", recipe->plan.link.latency);
    px_write_table_plan(table, recipe->query.batch, &json);
    px_json_end(&json);
}

static void print_text(const px_candidate *table, const px_plan_request *r) {
    const px_table_recipe *recipe = table->recipe;
    const px_table_query *query = &recipe->query;
    const px_table_plan *plan = &recipe->plan;
    const px_comb *comb = &plan->comb;
    if (plan->on_curve) {
        fprintf(r->out, "kP with a fixed point on %s and %zu-bit scalars\n", r->domain->name,
                plan->bits);
    } else {
        fprintf(r->out, "modexp with a fixed base, a %zu-bit modulus and %zu-bit exponents\n",
                px_domain_bits(r->domain), plan->bits);
    }
    fprintf(r->out, "  requests     %zu, in calls of %zu\n", query->requests, query->batch);
    fprintf(r->out, "  table        %s: teeth %u, spacing %zu, blocks %zu%s\n",
            px_table_kind_name(plan), comb->teeth, comb->spacing, comb->blocks,
            comb->is_signed ? ", signed digits" : "");
    fprintf(r->out, "  kernel       %s\n", table->label.kernel);
    fprintf(r->out, "  %-12s %d of %d: slices %d, of %zu bits each; copies %d\n",
            recipe->on_threads ? "threads" : "ranks", px_table_ranks(plan), query->ranks,
            plan->slices, comb->bits, plan->copies);
    if (query->ranks > 1 && (plan->link.latency > 0 || r->query.message_given)) {
        fprintf(r->out, "  message      %s (%s)\n", px_duration(plan->link.latency).text,
                r->query.message_given ? "given" : "measured");
    } else if (query->ranks > 1) {
        fprintf(r->out, "  message      free (not measured; run under `mpirun -n 2` for that)\n");
    }
    fprintf(r->out, "  memory       %.3g MiB each, of %.4g MiB\n", (double)plan->bytes / MEBIBYTE,
            (double)query->memory / MEBIBYTE);
    const double each = table->seconds / (double)query->batch;
    const double without = px_seconds_without_table(query, query->batch);
    const double repaid = px_table_repaid_after(recipe, plan->build_seconds);
    fprintf(
        r->out,
        "  predicted    %s to build, then %s a request: %.3g times as fast as no table (a model)\n",
        px_duration(plan->build_seconds).text, px_duration(each).text, without / each);
    fprintf(r->out,
            isfinite(repaid) ? "  repaid       after %.0f requests\n" : "  repaid       never\n",
            repaid);
}

bool px_print_table_plan(px_solver *solver, const px_plan_request *r, px_error *error) {
    px_table_spec spec = {r->workload,
                          r->domain,
                          r->method,
                          .bits = r->query.exponent_bits,
                          .virtual_ranks = r->method.ranks > 0,
                          .message_seconds =
                              r->query.message_given ? &r->query.message_seconds : NULL};
    PX_SCOPED(px_finalists, finalists);
    const bool ok = px_arg_size(&spec.requests, r->args, "requests", 1, MOST_REQUESTS, error) &&
                    px_arg_size(&spec.batch, r->args, "batch", 1, MOST_REQUESTS, error) &&
                    px_arg_table_spec(&spec, r->args, error) &&
                    px_table_choose(&finalists, solver, &spec, error);
    if (ok) {
        (px_arg(r->args, "json") ? print_json : print_text)(finalists.list, r);
    }
    return ok;
}
