#include "cli/table.h"

#include <math.h>
#include <string.h>

#include "io/console.h"
#include "solve/table_plan.h"

static const double MEBIBYTE = 1 << 20;
static const size_t MOST_REQUESTS = (size_t)1 << 40;

const px_option px_table_plan_options[] = {
    {"fixed-base", NULL, "plan a table for one base, on at most --ranks ranks"},
    {"requests", "N", "with --fixed-base: the requests that the table will serve (default 10000)"},
    {"batch", "N", "with --fixed-base: the requests in one call (default 1)"},
    {"table-memory", "MIB", "with --fixed-base: the most memory on each rank (default 256)"},
    {"table", "KIND", "with --fixed-base: comb or bgmw"},
    {"teeth", "N", "with --fixed-base: the exponent bits that select one table entry"},
    {"spacing", "N", "with --fixed-base: the greatest distance between a comb's teeth"},
    {"split", "WHAT",
     "with --fixed-base: divide bits, requests or bits+requests among all the ranks"},
    {0},
};

bool px_arg_table_memory(size_t *bytes, const px_args *args, px_error *error) {
    double mebibytes = (double)*bytes / MEBIBYTE;
    const bool ok = px_arg_real(&mebibytes, args, "table-memory", 0, PX_MAX_TABLE_MIB, error);
    *bytes = (size_t)(mebibytes * MEBIBYTE);
    return ok;
}

bool px_check_table_flags(const px_args *args, const char *shared, px_error *error) {
    for (const px_option *option = px_table_plan_options; option->name; option++) {
        if (!px_arg(args, "fixed-base") && px_arg(args, option->name) &&
            strcmp(option->name, shared) != 0) {
            return px_bad_input(error, "--%s needs --fixed-base", option->name);
        }
    }
    return true;
}

bool px_arg_table(px_table_choices *choices, size_t *memory, const px_args *args, px_error *error) {
    size_t teeth = 0;
    *memory = PX_TABLE_MEMORY;
    const bool ok = px_arg_table_memory(memory, args, error) &&
                    px_table_kind_parse(&choices->kind, px_arg(args, "table"), error) &&
                    px_table_split_parse(&choices->split, px_arg(args, "split"), error) &&
                    px_arg_size(&teeth, args, "teeth", 1, PX_MAX_TEETH, error) &&
                    px_arg_size(&choices->spacing, args, "spacing", 1, PX_MAX_SCALAR_BITS, error);
    choices->teeth = (unsigned)teeth;
    return ok;
}

static bool read_wish(px_table_wish *wish, const px_args *args, px_error *error) {
    if (px_arg(args, "phi") || px_arg(args, "density")) {
        return px_bad_input(error, "--phi and --density do not apply to --fixed-base");
    }
    const bool ok = px_arg_size(&wish->requests, args, "requests", 1, MOST_REQUESTS, error) &&
                    px_arg_size(&wish->batch, args, "batch", 1, MOST_REQUESTS, error) &&
                    px_arg_table(&wish->choices, &wish->memory, args, error);
    px_table_wish_complete(wish);
    return ok;
}

static void print_json(const px_table_choice *choice, const px_table_wish *wish) {
    const px_table_plan *plan = &choice->recipe.plan;
    const bool on_threads = choice->recipe.on_threads;
    px_json json = {.out = stdout};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", wish->workload->name);
    px_json_string(&json, "curve", plan->on_curve ? wish->domain->name : NULL);
    px_json_unsigned(&json, "bits", px_domain_bits(wish->domain));
    px_json_unsigned(&json, "exponent_bits", plan->bits);
    px_json_unsigned(&json, "batch", choice->query.batch);
    px_json_string(&json, "kernel", px_table_kernel_name(&choice->recipe));
    px_json_string(&json, "split", px_table_split_name(plan));
    px_json_integer(&json, "ranks", on_threads ? 1 : px_table_ranks(plan));
    px_json_integer(&json, "threads", on_threads ? px_table_ranks(plan) : 1);
    px_json_number(&json, "message_seconds", plan->link.latency);
    px_write_table_plan(&json, choice, plan->build_seconds);
    px_json_object_end(&json);
}

static void print_text(const px_table_choice *choice, const px_table_wish *wish) {
    const px_table_query *query = &choice->query;
    const px_table_plan *plan = &choice->recipe.plan;
    const px_comb *comb = &plan->comb;
    if (plan->on_curve) {
        printf("kP with a fixed point on %s and %zu-bit scalars\n", wish->domain->name, plan->bits);
    } else {
        printf("modexp with a fixed base, a %zu-bit modulus and %zu-bit exponents\n",
               px_domain_bits(wish->domain), plan->bits);
    }
    printf("  requests     %zu, in calls of %zu\n", query->requests, query->batch);
    printf("  table        %s: teeth %u, spacing %zu, blocks %zu%s\n", px_table_kind_name(plan),
           comb->teeth, comb->spacing, comb->blocks, comb->is_signed ? ", signed digits" : "");
    printf("  kernel       %s\n", px_table_kernel_name(&choice->recipe));
    printf("  %-12s %d of %d: slices %d, of %zu bits each; copies %d\n",
           choice->recipe.on_threads ? "threads" : "ranks", px_table_ranks(plan), query->ranks,
           plan->slices, comb->bits, plan->copies);
    if (query->ranks > 1 && (plan->link.latency > 0 || wish->message_seconds)) {
        printf("  message      %s (%s)\n", px_duration(plan->link.latency).text,
               wish->message_seconds ? "given" : "measured");
    } else if (query->ranks > 1) {
        printf("  message      free (not measured; run under `mpirun -n 2` for that)\n");
    }
    printf("  memory       %.3g MiB each, of %.4g MiB\n", (double)plan->bytes / MEBIBYTE,
           (double)query->memory / MEBIBYTE);
    const double each = px_table_call_seconds(plan, query->batch) / (double)query->batch;
    const double without = px_seconds_without_table(query, query->batch, choice->processors);
    const double repaid = px_table_repaid_after(choice, plan->build_seconds);
    printf(
        "  predicted    %s to build, then %s a request: %.3g times as fast as no table (a model)\n",
        px_duration(plan->build_seconds).text, px_duration(each).text, without / each);
    printf(isfinite(repaid) ? "  repaid       after %.0f requests\n" : "  repaid       never\n",
           repaid);
}

bool px_print_table_plan(px_solver *solver, px_table_wish *wish, const px_args *args,
                         px_error *error) {
    px_table_choice choice;
    wish->virtual_ranks = wish->method.ranks > 0;
    const bool ok = read_wish(wish, args, error) && px_table_choose(&choice, solver, wish, error);
    if (ok) {
        (px_arg(args, "json") ? print_json : print_text)(&choice, wish);
    }
    return ok;
}
