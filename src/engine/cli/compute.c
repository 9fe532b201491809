/* The commands that compute: one for each workload. */
#include <stdlib.h>

#include "cli/axes.h"
#include "cli/command.h"
#include "io/console.h"
#include "io/csv/requests.h"
#include "io/files.h"

typedef enum { HEX, DECIMAL, FIXED, SEC1 } number_format;

static bool read_format(number_format *format, const px_args *args, px_error *error) {
    static const char *const names[] = {"hex", "decimal", "fixed", "sec1", NULL};
    const char *name = px_arg(args, "format");
    if (name && px_arg(args, "decimal")) {
        return px_bad_input(error, "--decimal and --format both choose the output; keep one");
    }
    const int found = name ? px_find_word(name, names) : px_arg(args, "decimal") ? DECIMAL : HEX;
    *format = (number_format)PX_MAX(found, 0);
    return found >= 0 ||
           px_bad_input(error, "--format: '%s' is unknown; write hex, decimal, fixed or sec1",
                        px_excerpt(name).text);
}

static void print_value(FILE *out, const px_value *value, const px_domain *domain,
                        number_format format) {
    static const char *const residues[] = {"0x%0*Zx\n", "%0*Zd\n", "%0*Zx\n", "%0*Zx\n"};
    static const char *const points[] = {"0x%0*Zx,0x%0*Zx\n", "%0*Zd,%0*Zd\n", "%0*Zx,%0*Zx\n",
                                         "04%0*Zx%0*Zx\n"};
    const int digits =
        format == FIXED || format == SEC1 ? 2 * (int)px_ceil_div(px_domain_bits(domain), 8) : 1;
    if (domain->kind == PX_RESIDUES) {
        gmp_fprintf(out, residues[format], digits, value->x);
    } else if (value->infinity) {
        fputs(format == SEC1 ? "00\n" : "infinity\n", out);
    } else {
        gmp_fprintf(out, points[format], digits, value->x, digits, value->y);
    }
}

static bool prepare(px_problem *problem, px_requests *requests, const px_args *args,
                    px_error *error) {
    requests->one_domain = problem->operation->combines;
    if (!px_arg_method(&problem->method, args, error) ||
        !px_arg_notation(&requests->notation, args, error) ||
        !px_requests_load(requests, args, error)) {
        return false;
    }
    if (requests->count == 0) {
        px_say("warning: %s has a header but no rows", px_file_label(px_arg(args, "input")));
        if (requests->one_domain && !px_requests_add_neutral(requests, error)) {
            return false;
        }
    }
    const size_t count = problem->operation->combines ? 1 : requests->count;
    problem->requests = requests->items;
    problem->terms = requests->count;
    problem->results = calloc(count + 1, sizeof *problem->results);
    if (!problem->results) {
        return px_no_memory(error);
    }
    for (; problem->count < count; problem->count++) {
        px_value_init(&problem->results[problem->count]);
    }
    return count == 0 || !problem->operation->read_handle ||
           problem->operation->read_handle(problem, args, error);
}

static bool compute(px_solver *solver, void *invocation, px_error *error) {
    const px_invocation *call = invocation;
    const px_args *args = &call->args;
    px_problem problem = {.workload = call->command->workload, .checked = true};
    px_requests requests = px_requests_of(problem.workload);
    number_format format = HEX;
    const bool ok =
        px_arg_mebibytes(&solver->table_memory, args, "table-memory", error) &&
        px_arg_operation(&problem.operation, args, problem.workload, PX_FOR_COMPUTING, error) &&
        read_format(&format, args, error) && prepare(&problem, &requests, args, error) &&
        px_solve(solver, &problem, error);
    for (size_t i = 0; i < problem.count; i++) {
        if (ok) {
            print_value(call->out, &problem.results[i], problem.requests[i].domain, format);
        }
        px_value_clear(&problem.results[i]);
    }
    px_free(problem.handle);
    free(problem.results);
    free((void *)problem.method.cuts);
    px_requests_free(&requests);
    return ok;
}

static const px_option shared_options[] = {
    {"input", "FILE",
     "a CSV file of requests whose columns are named like the flags, or - for standard input"},
    {"output", "FILE",
     "write the answers to FILE, which appears only when it is whole; unlike > FILE, this reports "
     "a full disk under mpirun and srun"},
    {"decimal", NULL, "print decimal instead of 0x hexadecimal"},
    {"format", "FORM",
     "hex (the default), decimal, fixed (hexadecimal with leading zeros) or sec1 (a point's SEC 1 "
     "octets)"},
    {"verbose", NULL, "print each plan to standard error"},
    {"table-memory", "MIB",
     "the most memory on each rank for tables of repeated bases (default 256)"},
    {"ranks", "N", "use at most this many ranks (default: all)"},
    {0},
};

const px_command *px_workload_command(const px_workload *spec) {
    static char usage[160];
    static px_option
        operands[PX_MAX_OPTION_TABLES]; /* and the flags that ask for other operations */
    static px_command command = {
        .usage = usage,
        .options = {operands, shared_options, px_notation_options, px_method_options},
        .lead = compute};
    command.name = spec->name;
    command.summary = spec->summary;
    command.example = spec->example;
    command.workload = spec;
    snprintf(usage, sizeof usage, "(%s | --input FILE) [FLAGS]", spec->usage);
    px_option *next = operands;
    for (size_t i = 0; i < PX_COUNT(spec->operands); i++) {
        *next++ =
            (px_option){spec->operands[i].name, spec->operands[i].symbol, spec->operands[i].help};
    }
    if (spec->on_curves) {
        *next++ = (px_option){"curve-file", "FILE",
                              "a curve of your own, as JSON or as `key = value` lines"};
    }
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        const px_option *flag = px_operation_options(*operation, spec, PX_FOR_COMPUTING);
        if (flag) {
            *next++ = *flag;
        }
    }
    *next = (px_option){0};
    return &command;
}
