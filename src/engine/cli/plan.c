/* The command plan. */
#include <stdlib.h>
#include <string.h>

#include "cli/axes.h"
#include "cli/command.h"
#include "cli/plan_crt.h"
#include "cli/sums.h"
#include "cli/table.h"
#include "io/console.h"
#include "io/json.h"
#include "solve/forecast.h"

/* The flags, as a query for px_forecast. */
typedef struct {
    const px_args *args;
    parexp_query query;
    px_method method;
    px_domain domain;
    const px_domain *curve; /* NULL, or the domain */
} request;

static bool read_subject(request *r, px_error *error) {
    const char *name = px_arg(r->args, "curve");
    const char *path = px_arg(r->args, "curve-file");
    if (!!name + !!path + !!px_arg(r->args, "bits") != 1) {
        return px_bad_input(error, "give exactly one of --bits, --curve and --curve-file");
    }
    px_notation notation;
    if (!px_arg_notation(&notation, r->args, error)) {
        return false;
    }
    r->curve = name || path ? &r->domain : NULL;
    if (name && !px_curve_find(&r->domain, name, &notation, error)) {
        px_error_prefix(error, "--curve");
        return false;
    }
    return path ? px_curve_load(&r->domain, path, notation.hex, error)
                : px_arg_size(&r->query.bits, r->args, "bits", 1, PX_MAX_BITS, error);
}

static bool read_request(request *r, px_error *error) {
    parexp_query *query = &r->query;
    const px_args *args = r->args;
    query->message_given = px_arg(args, "message-seconds") != NULL;
    return read_subject(r, error) &&
           px_arg_size(&query->exponent_bits, args, "exponent-bits", 1, PX_MAX_SCALAR_BITS,
                       error) &&
           px_arg_real(&query->phi, args, "phi", 1e-6, 1e6, error) &&
           px_arg_real(&query->density, args, "density", 1e-6, 1, error) &&
           px_arg_real(&query->message_seconds, args, "message-seconds", 0, 1e3, error) &&
           px_arg_method(&r->method, args, error);
}

static void write_method(px_json *json, const parexp_method *method) {
    px_json_string(json, "schedule", method->schedule);
    px_json_string(json, "recoding", method->recoding);
    px_json_string(json, "kernel", method->kernel);
    px_json_string(json, "coords", method->coords);
    px_json_string(json, "formulas", method->formulas);
    px_json_integer(json, "window", method->window);
    px_json_integer(json, "arity", method->arity);
    px_json_integer(json, "ranks", method->ranks);
    px_json_integer(json, "threads", method->threads);
}

static void print_json(const parexp_plan *plan, const request *r) {
    px_json json = {.out = stdout};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", r->curve ? px_kp.name : px_modexp.name);
    px_json_string(&json, "curve", r->curve ? r->curve->name : NULL);
    px_json_integer(&json, "bits", r->curve ? px_domain_bits(r->curve) : r->query.bits);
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

static void print_costs(const parexp_plan *plan, const request *r) {
    const char *doubling = r->curve ? "doubling" : "squaring";
    const char *unmeasured =
        r->query.message_given ? "given" : "not measured; run under `mpirun -n 2` for that";
    printf("  phi          %.4g (%s): %s over a %s\n", plan->phi,
           plan->phi_measured ? "measured" : "given", r->curve ? "an addition" : "a product",
           doubling);
    printf("  density      %.4g of the digits are not zero\n", plan->density);
    printf("  %s     %s\n", doubling, px_duration(plan->doubling_seconds).text);
    printf("  message      %s (%s)\n", px_duration(plan->message_seconds).text,
           plan->message_measured ? "measured" : unmeasured);
}

static void print_text(const parexp_plan *plan, const request *r) {
    if (r->curve) {
        printf("kP on %s with a %zu-bit scalar\n", r->curve->name, plan->exponent_bits);
    } else {
        printf("modexp with a %zu-bit modulus and a %zu-bit exponent\n", r->query.bits,
               plan->exponent_bits);
    }
    const parexp_method *planned = &plan->method;
    px_method method = {.window = planned->window,
                        .arity = planned->arity,
                        .generic = strcmp(planned->formulas, "generic") == 0};
    px_name_copy(method.schedule, planned->schedule);
    px_name_copy(method.recoding, planned->recoding);
    px_name_copy(method.kernel, planned->kernel);
    px_name_copy(method.coords, planned->coords);
    printf("  method       %s\n", px_label_method(&method).text);
    print_costs(plan, r);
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

static bool plan_table(px_solver *solver, request *r, px_error *error) {
    px_table_wish wish = {
        r->curve ? &px_kp : &px_modexp, &r->domain, r->method, .bits = r->query.exponent_bits,
        .message_seconds = r->query.message_given ? &r->query.message_seconds : NULL};
    return px_print_table_plan(solver, &wish, r->args, error);
}

static bool plan_any(px_solver *solver, request *r, px_error *error) {
    const px_args *args = r->args;
    if (!!px_arg(args, "terms") + !!px_arg(args, "primes") + !!px_arg(args, "fixed-base") > 1) {
        return px_bad_input(
            error, "--fixed-base, --terms and --primes are different kinds of work; give one");
    }
    if (!px_check_table_flags(args, "", error)) {
        return false;
    }
    if (!r->curve) {
        px_sample_modulus(r->domain.modulus, r->query.bits);
    }
    if (px_arg(args, "fixed-base")) {
        return plan_table(solver, r, error);
    }
    if (px_arg(args, "terms")) {
        return px_print_sum_plan(solver, args, &r->domain, r->query.exponent_bits, &r->method,
                                 error);
    }
    if (px_arg(args, "primes")) {
        return px_print_crt_plan(solver, args, &r->query, &r->method, error);
    }
    parexp_plan plan;
    const bool ok = px_forecast(&plan, solver, &r->query, r->curve, &r->method, error);
    if (ok) {
        (px_arg(args, "json") ? print_json : print_text)(&plan, r);
    }
    px_forecast_free(&plan);
    return ok;
}

static bool lead(px_solver *solver, void *args, px_error *error) {
    request r = {.args = args};
    px_domain_init(&r.domain);
    const bool ok = read_request(&r, error) && plan_any(solver, &r, error);
    px_domain_clear(&r.domain);
    free((void *)r.method.cuts);
    return ok;
}

static bool run_plan(const px_invocation *call, px_error *error) {
    return px_solver_lead(call->solver, lead, (void *)&call->args, error);
}

static const px_option plan_options[] = {
    {"bits", "N", "plan a power with a modulus of this length"},
    {"curve", "NAME", "plan kP on this curve"},
    {"curve-file", "FILE", "plan kP on the curve in this file"},
    {"exponent-bits", "N", "the exponent's or scalar's length (default: the modulus's or order's)"},
    {"phi", "X",
     "a product's cost in squarings, or an addition's in doublings (default: measured)"},
    {"density", "SHARE", "the share of non-zero digits (default: the recoding's own)"},
    {"message-seconds", "S", "the one-way time of a message (default: measured, given two ranks)"},
    {"ranks", "N", "plan for this many ranks, however many run (default: the optimal count)"},
    {"terms", "N", "plan a product or sum of this many terms"},
    {"bandwidth", "B", "with --terms: a link's bytes per second (default: measured, or 5e9)"},
    {"primes", "N", "plan a power modulo a product of this many known primes"},
    {"json", NULL, "print JSON"},
    {0},
};

const px_command px_plan_command = {
    .name = "plan",
    .summary = "Show the optimal rank count, the cuts and the predicted speedup",
    .note = "Here the schedule defaults to balanced and the recoding to binary, as in Lara (2012).",
    .usage = "(--bits N | --curve NAME) [FLAGS]",
    .example = "parexp-mpi plan --bits 1024 --phi 1.14 --json",
    .options = {plan_options, px_table_plan_options, px_method_options, px_notation_options},
    .run = run_plan,
};
