/* The command plan. */
#include "cli/axes.h"
#include "cli/command.h"
#include "cli/console.h"
#include "record/json.h"
#include "solve/forecast.h"

static bool read_subject(px_forecast_query *query, px_domain *curve, const px_args *args,
                         px_error *error) {
    const char *name = px_arg(args, "curve");
    const char *path = px_arg(args, "curve-file");
    if (!!name + !!path + !!px_arg(args, "bits") != 1) {
        return px_bad_input(error, "give exactly one of --bits, --curve and --curve-file");
    }
    px_notation notation;
    if (!px_arg_notation(&notation, args, error)) {
        return false;
    }
    query->curve = name || path ? curve : NULL;
    if (name && !px_curve_find(curve, name, &notation, error)) {
        px_error_prefix(error, "--curve");
        return false;
    }
    return path ? px_curve_load(curve, path, notation.hex, error)
                : px_arg_size(&query->bits, args, "bits", 1, PX_MAX_BITS, error);
}

static bool read_query(px_forecast_query *query, px_domain *curve, const px_args *args,
                       px_error *error) {
    return read_subject(query, curve, args, error) &&
           px_arg_size(&query->exponent_bits, args, "exponent-bits", 1, PX_MAX_BITS, error) &&
           px_arg_real(&query->phi, args, "phi", 1e-6, 1e6, error) &&
           px_arg_real(&query->density, args, "density", 1e-6, 1, error) &&
           px_arg_real(&query->message_seconds, args, "message-seconds", 0, 1e3, error) &&
           px_arg_method(&query->method, args, error);
}

static void write_method(px_json *json, const px_method *method) {
    px_json_string(json, "schedule", method->schedule);
    px_json_string(json, "recoding", method->recoding);
    px_json_string(json, "kernel", method->kernel);
    px_json_string(json, "coords", method->coords);
    px_json_string(json, "formulas", method->generic ? "generic" : "tuned");
    px_json_integer(json, "window", method->window);
    px_json_integer(json, "arity", method->arity);
    px_json_integer(json, "ranks", method->ranks);
    px_json_integer(json, "threads", PX_MAX(method->threads, 1));
}

static void print_json(const px_forecast *plan, const px_forecast_query *query) {
    px_json json = {.out = stdout};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", px_workload_name(query->curve ? PX_KP : PX_MODEXP));
    px_json_string(&json, "curve", query->curve ? query->curve->name : NULL);
    px_json_integer(&json, "bits", query->curve ? px_domain_bits(query->curve) : query->bits);
    px_json_integer(&json, "exponent_bits", plan->exponent_bits);
    write_method(&json, &plan->method);
    px_json_number(&json, "phi", plan->phi);
    px_json_bool(&json, "phi_measured", plan->phi_measured);
    px_json_number(&json, "density", plan->density);
    px_json_number(&json, "doubling_seconds", plan->doubling_seconds);
    px_json_number(&json, "message_seconds", plan->message_seconds);
    px_json_bool(&json, "message_measured", plan->message_measured);
    px_json_integer(&json, "paper_ranks", plan->paper_ranks);
    px_json_integer(&json, "best_ranks", plan->best_ranks);
    px_json_array(&json, "points");
    for (size_t i = 0; i < plan->point_count; i++) {
        px_json_number(&json, NULL, plan->points[i]);
    }
    px_json_array_end(&json);
    px_json_array(&json, "cuts");
    for (size_t i = 0; i < plan->cut_count; i++) {
        px_json_integer(&json, NULL, plan->cuts[i]);
    }
    px_json_array_end(&json);
    px_json_number(&json, "predicted_seconds", plan->predicted_seconds);
    px_json_number(&json, "predicted_speedup", plan->predicted_speedup);
    px_json_number(&json, "speedup_limit", plan->speedup_limit);
    px_json_object_end(&json);
}

static void print_costs(const px_forecast *plan, const px_forecast_query *query) {
    const char *doubling = query->curve ? "doubling" : "squaring";
    const char *unmeasured =
        query->message_seconds >= 0 ? "given" : "not measured; run under `mpirun -n 2` for that";
    printf("  phi          %.4g (%s): %s over a %s\n", plan->phi,
           plan->phi_measured ? "measured" : "given", query->curve ? "an addition" : "a product",
           doubling);
    printf("  density      %.4g of the digits are not zero\n", plan->density);
    printf("  %s     %s\n", doubling, px_duration(plan->doubling_seconds).text);
    printf("  message      %s (%s)\n", px_duration(plan->message_seconds).text,
           plan->message_measured ? "measured" : unmeasured);
}

static void print_text(const px_forecast *plan, const px_forecast_query *query) {
    if (query->curve) {
        printf("kP on %s with a %zu-bit scalar\n", query->curve->name, plan->exponent_bits);
    } else {
        printf("modexp with a %zu-bit modulus and a %zu-bit exponent\n", query->bits,
               plan->exponent_bits);
    }
    printf("  method       %s\n", px_label_method(&plan->method).text);
    print_costs(plan, query);
    printf("  paper ranks  %d, by Lara's formula\n", plan->paper_ranks);
    printf("  best ranks   %d, with combining and messages paid for\n", plan->best_ranks);
    printf("  ranks        %d, planned for below\n  points      ", plan->method.ranks);
    for (size_t i = 0; i < plan->point_count; i++) {
        printf(" %.2f", plan->points[i]);
    }
    printf("\n  cuts        ");
    for (size_t i = 0; i < plan->cut_count; i++) {
        printf(" %zu", plan->cuts[i]);
    }
    printf("\n  predicted    %s, %.3f times the same method on one rank (a model; limit %.3f)\n",
           px_duration(plan->predicted_seconds).text, plan->predicted_speedup, plan->speedup_limit);
}

static bool run_plan(const px_invocation *call, px_error *error) {
    const bool first = call->world->rank == 0;
    px_forecast_query query = {.message_seconds = -1};
    px_forecast plan = {0};
    px_domain curve;
    px_domain_init(&curve);
    const bool read = !first || read_query(&query, &curve, &call->args, error);
    const bool ok = px_world_agree(call->world, read, error) &&
                    px_forecast_make(&plan, call->solver, &query, error);
    if (ok && first) {
        (px_arg(&call->args, "json") ? print_json : print_text)(&plan, &query);
    }
    px_forecast_free(&plan);
    px_domain_clear(&curve);
    return ok;
}

static const px_option plan_options[] = {
    {"bits", "N", "plan an exponentiation with a modulus of this length"},
    {"curve", "NAME", "plan kP on this curve: a name, random:BITS, or the path of a curve file"},
    {"curve-file", "FILE", "the same, always a path"},
    {"exponent-bits", "N", "the exponent's or scalar's length (default: the modulus's or order's)"},
    {"phi", "X",
     "a product's cost over a squaring's, or an addition's over a doubling's "
     "(default: measured)"},
    {"density", "SHARE", "of non-zero digits, such as 0.33 or 1/3 (default: the recoding's own)"},
    {"message-seconds", "S", "the one-way time of a message (default: measured, given two ranks)"},
    {"ranks", "N",
     "plan for this many, however many run (default: the paper's optimal count). "
     "Here the schedule defaults to balanced and the recoding to binary"},
    {"json", NULL, "print JSON"},
    {0},
};

const px_command px_plan_command = {
    .name = "plan",
    .summary = "Show the optimal rank count, the cuts and the predicted speedup",
    .usage = "(--bits N | --curve NAME) [FLAGS]",
    .example = "parexp-mpi plan --bits 1024 --phi 1.14 --json",
    .options = {plan_options, px_method_options, px_notation_options},
    .run = run_plan,
};
