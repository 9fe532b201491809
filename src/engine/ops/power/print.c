/* What `plan` prints for one power. */
#include "io/text.h"
#include "ops/power/forecast.h"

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

static void print_json(const parexp_plan *plan, const px_plan_request *r) {
    px_json json = px_plan_json(r);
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

static void print_costs(const parexp_plan *plan, const px_plan_request *r) {
    const char *doubling = r->workload->on_curves ? "doubling" : "squaring";
    const char *unmeasured =
        r->query.message_given ? "given" : "not measured; run under `mpirun -n 2` for that";
    fprintf(r->out, "  phi          %.4g (%s): %s over a %s\n", plan->phi,
            plan->phi_measured ? "measured" : "given",
            r->workload->on_curves ? "an addition" : "a multiplication", doubling);
    fprintf(r->out, "  density      %.4g of the digits are not zero\n", plan->density);
    fprintf(r->out, "  %s     %s\n", doubling, px_duration(plan->doubling_seconds).text);
    fprintf(r->out, "  message      %s (%s)\n", px_duration(plan->message_seconds).text,
            plan->message_measured ? "measured" : unmeasured);
}

static void print_text(const parexp_plan *plan, const px_plan_request *r) {
    if (r->workload->on_curves) {
        fprintf(r->out, "kP on %s with a %zu-bit scalar\n", r->domain->name, plan->exponent_bits);
    } else {
        fprintf(r->out, "modexp with a %zu-bit modulus and a %zu-bit exponent\n", r->query.bits,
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
    fprintf(r->out, "  method       %s\n", px_label_method(&method).text);
    print_costs(plan, r);
    fprintf(r->out, "  paper ranks  %d, by Lara's formula\n", plan->paper_ranks);
    fprintf(r->out, "  best ranks   %d, with combining and messages paid for\n", plan->best_ranks);
    fprintf(r->out, "  ranks        %d, planned for below\n  points      ", plan->method.ranks);
    for (size_t i = 0; i < plan->point_count; i++) {
        fprintf(r->out, " %.2f", plan->points[i]);
    }
    fprintf(r->out, "\n  cuts        ");
    for (size_t i = 0; i < plan->cut_count; i++) {
        fprintf(r->out, " %zu", plan->cuts[i]);
    }
    fprintf(r->out,
            "\n  predicted    %s, %.3f times the same method on one rank (a model; limit %.3f)\n",
            px_duration(plan->predicted_seconds).text, plan->predicted_speedup,
            plan->speedup_limit);
}

bool px_print_power_plan(px_solver *solver, const px_plan_request *r, px_error *error) {
    parexp_plan plan;
    const bool ok = px_forecast(&plan, solver, &r->query, r->workload->on_curves ? r->domain : NULL,
                                &r->method, error);
    if (ok) {
        (px_arg(r->args, "json") ? print_json : print_text)(&plan, r);
    }
    px_forecast_free(&plan);
    return ok;
}
