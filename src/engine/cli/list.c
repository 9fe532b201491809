/* The command list. */
#include "arith/curve/curve.h"
#include "bench/environment.h"
#include "bench/libraries/library.h"
#include "cli/axes.h"
#include "cli/command.h"
#include "io/console.h"
#include "io/json.h"

static const char *const axis_keys[PX_AXES] = {"schedules", "recodings", "kernels", "coords"};

static const struct {
    px_kind kind;
    const char *name;
} kinds[] = {{PX_RESIDUES, "residues"}, {PX_PRIME_CURVE, "prime"}, {PX_BINARY_CURVE, "binary"}};

static const char *field_name(const px_named_curve *curve) {
    return px_named_kind(curve) == PX_PRIME_CURVE ? "prime" : "binary";
}

static size_t field_bits(const px_named_curve *named) {
    PX_DOMAIN(curve);
    return px_curve_lookup(&curve, named->name, 0, &(px_error){0}) ? px_domain_bits(&curve) : 0;
}

static void write_choice(px_json *json, const px_choice *choice) {
    px_json_object(json, NULL);
    px_json_string(json, "name", choice->name);
    px_json_string(json, "summary", choice->summary);
    px_json_array(json, "kinds");
    for (size_t i = 0; i < PX_COUNT(kinds); i++) {
        if (choice->kinds & kinds[i].kind) {
            px_json_string(json, NULL, kinds[i].name);
        }
    }
    px_json_end(json);
    px_json_bool(json, "available", choice->available);
    px_json_bool(json, "special", choice->special);
    px_json_string(json, "threads", choice->threads);
    px_json_end(json);
}

static void write_curve(px_json *json, const px_named_curve *curve) {
    px_json_object(json, NULL);
    px_json_string(json, "name", curve->name);
    px_json_string(json, "field", field_name(curve));
    px_json_integer(json, "bits", field_bits(curve));
    px_json_strings(json, "aliases", curve->aliases);
    px_json_end(json);
}

static void write_range(px_json *json, const char *key, double least, double most) {
    px_json_array(json, key);
    px_json_number(json, NULL, least);
    px_json_number(json, NULL, most);
    px_json_end(json);
}

static void write_operations_values(px_json *json, bool words) {
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        if (!words && (*operation)->size.most) {
            write_range(json, (*operation)->size.column, 1, (double)(*operation)->size.most);
        }
        for (const px_flag_values *flag = (*operation)->values; flag && flag->key; flag++) {
            if (words && flag->words) {
                px_json_strings(json, flag->key, flag->words);
            } else if (!words && !flag->words) {
                write_range(json, flag->key, flag->least, flag->most);
            }
        }
    }
}

/* What else `bench` takes, for those who write its command lines. The keys are its flags. */
static void write_bench_values(px_json *json) {
    px_json_object(json, "limits");
    write_range(json, "bits", 2, PX_MAX_BITS);
    write_range(json, "exponent_bits", 1, PX_MAX_SCALAR_BITS);
    write_range(json, "cuts", 1, PX_MAX_SCALAR_BITS - 1);
    write_range(json, "window", 1, PX_MAX_WINDOW);
    write_range(json, "arity", 1, PX_MAX_ARITY);
    write_range(json, "ranks", 1, PX_MAX_RANKS);
    write_range(json, "threads", 1, PX_MAX_THREADS);
    write_range(json, "batch", 1, PX_MAX_BATCH);
    write_range(json, "rounds", 1, PX_MAX_ROUNDS);
    write_range(json, "seconds", PX_SECONDS_RANGE);
    write_range(json, "precision", PX_PRECISION_RANGE);
    write_operations_values(json, false);
    px_json_end(json);
    write_operations_values(json, true);
    px_json_array(json, "libraries");
    for (size_t i = 0; px_known_libraries[i].name; i++) {
        px_json_string(json, NULL, px_known_libraries[i].name);
    }
    px_json_end(json);
    px_json_object(json, "workload");
    const px_workload *workload = NULL;
    for (size_t i = 0; (workload = px_workload_at(i)) != NULL; i++) {
        px_json_object(json, workload->name);
        px_json_bool(json, "on_curves", workload->on_curves);
        px_json_bool(json, "has_exponent", !workload->no_exponent);
        px_json_string(json, "usual_cases", workload->bench_sizes);
        px_json_end(json);
    }
    px_json_end(json);
}

static void print_json(bool all) {
    px_json json = {.out = stdout};
    px_json_object(&json, NULL);
    for (int axis = 0; axis < PX_AXES; axis++) {
        px_choice choice;
        px_json_array(&json, axis_keys[axis]);
        for (size_t i = 0; px_choice_at(&choice, (px_axis)axis, i); i++) {
            write_choice(&json, &choice);
        }
        px_json_end(&json);
    }
    px_json_array(&json, "curves");
    for (const px_named_curve *curve = px_named_curves; curve->name; curve++) {
        write_curve(&json, curve);
    }
    px_json_end(&json);
    px_libraries_json(&json);
    if (all) {
        write_bench_values(&json);
    }
    px_json_end(&json);
}

static void print_choice(const px_choice *choice) {
    printf("  %-20s %c%c%c%c %s", choice->name, choice->kinds & PX_RESIDUES ? 'M' : '-',
           choice->kinds & PX_PRIME_CURVE ? 'P' : '-', choice->kinds & PX_BINARY_CURVE ? 'B' : '-',
           choice->special ? '*' : ' ', choice->summary);
    if (choice->threads) {
        printf(" (--threads %s)", choice->threads);
    }
    puts(choice->available ? "" : " (not on this processor)");
}

static void print_text(void) {
    puts("M: works modulo an integer. P: on prime curves. B: on binary curves.\n"
         "*: suits only some work, so `all` in a list leaves it out.");
    for (int axis = 0; axis < PX_AXES; axis++) {
        px_choice choice;
        printf("\n--%s\n", px_axis_name((px_axis)axis));
        for (size_t i = 0; px_choice_at(&choice, (px_axis)axis, i); i++) {
            print_choice(&choice);
        }
    }
    puts("\n--curve (also random:BITS, or the path of a curve file)");
    for (const px_named_curve *curve = px_named_curves; curve->name; curve++) {
        printf("  %-20s %-6s %4zu bits", curve->name, field_name(curve), field_bits(curve));
        for (const char *const *alias = curve->aliases; *alias; alias++) {
            printf("  %s", *alias);
        }
        putchar('\n');
    }
    puts("\nLibraries in bench");
    for (size_t i = 0; px_library_at(i); i++) {
        printf("  %-20s %s\n", px_library_at(i)->name, px_library_at(i)->version);
    }
}

static void print_missing_libraries(void) {
    for (const px_known_library *library = px_known_libraries; library->name; library++) {
        if (px_library_is_missed(library, NULL)) {
            printf("%s for %s\n", library->name, library->best_at);
        }
    }
}

static bool print_curve_name(const char *name, px_error *error) {
    PX_DOMAIN(curve);
    return px_curve_find(&curve, name, &(px_notation){.seed = 1, .names_only = true}, error) &&
           puts(curve.name) >= 0;
}

static bool run_list(const px_invocation *call, px_error *error) {
    if (!px_libraries_load(error)) {
        px_say("warning: %s", error->message);
    }
    if (px_arg(&call->args, "check-curve")) {
        return print_curve_name(px_arg(&call->args, "check-curve"), error);
    }
    const char *contender = px_arg(&call->args, "check-contender");
    if (contender) {
        const px_library *loaded = px_contender_load(contender, PX_CONTENDER, error);
        return loaded && puts(loaded->name) >= 0;
    }
    if (px_arg(&call->args, "missing-peers")) {
        print_missing_libraries();
    } else if (px_arg(&call->args, "json")) {
        print_json(px_arg(&call->args, "all") != NULL);
    } else {
        print_text();
    }
    return true;
}

static const px_option list_options[] = {
    {"json", NULL, "print JSON"},
    {"all", NULL, "with --json: include bench's workloads, table options and limits"},
    {"missing-peers", NULL, "only list the stronger libraries that are not installed"},
    {"check-curve", "NAME", "only print the main name of this curve"},
    {"check-contender", "FILE", "only load this contender, and print its name"},
    {0}};

const px_command px_list_command = {
    .name = "list",
    .summary = "List the schedules, recodings, kernels, coordinates, curves and libraries",
    .usage = "[FLAGS]",
    .example = "parexp-mpi list --json",
    .options = {list_options},
    .local = true,
    .run = run_list,
};
