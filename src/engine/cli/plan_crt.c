#include "cli/plan_crt.h"

#include "bench/factors.h"
#include "cli/axes.h"
#include "io/console.h"
#include "io/json.h"

static void print_json(const px_crt_forecast *plan, size_t bits, size_t primes) {
    px_json json = {.out = stdout};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", px_modexp.name);
    px_json_integer(&json, "bits", (int64_t)bits);
    px_json_integer(&json, "primes", (int64_t)primes);
    px_json_integer(&json, "part_bits", (int64_t)plan->part_bits);
    px_json_string(&json, "schedule", plan->method.schedule);
    px_json_string(&json, "recoding", plan->method.recoding);
    px_json_string(&json, "kernel", plan->method.kernel);
    px_json_integer(&json, "window", plan->method.window);
    px_json_integer(&json, "ranks", plan->method.ranks);
    px_json_number(&json, "message_seconds", plan->message_seconds);
    px_json_number(&json, "predicted_seconds", plan->seconds);
    px_json_number(&json, "predicted_speedup", plan->one_rank_seconds / plan->seconds);
    px_json_number(&json, "speedup_over_whole", plan->whole_seconds / plan->seconds);
    px_json_object_end(&json);
}

bool px_print_crt_plan(px_solver *solver, const px_args *args, const parexp_query *query,
                       const px_method *method, px_error *error) {
    if (!px_arg(args, "bits") || px_arg(args, "phi") || px_arg(args, "density")) {
        return px_bad_input(error, "--primes is for a modulus, and goes by measured costs; give "
                                   "--bits, and leave out --phi and --density");
    }
    size_t primes = 0;
    px_crt_forecast plan;
    if (!px_arg_size(&primes, args, "primes", 1, PX_MAX_PRIMES, error) ||
        !px_factors_check(query->bits, primes, error) ||
        !px_forecast_crt(&plan, solver, query, primes, method, error)) {
        return false;
    }
    if (px_arg(args, "json")) {
        print_json(&plan, query->bits, primes);
        return true;
    }
    printf("modexp with a %zu-bit modulus, by CRT over %zu prime%s of %zu bits\n", query->bits,
           primes, primes == 1 ? "" : "s", plan.part_bits);
    printf("  method       %s\n", px_label_method(&plan.method).text);
    printf("  message      %s\n", px_duration(plan.message_seconds).text);
    printf("  ranks        %d\n", plan.method.ranks);
    printf("  predicted    %s, %.3f times CRT on one rank and %.3f times one rank without the "
           "factors (a model)\n",
           px_duration(plan.seconds).text, plan.one_rank_seconds / plan.seconds,
           plan.whole_seconds / plan.seconds);
    return true;
}
