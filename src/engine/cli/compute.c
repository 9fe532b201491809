/* The commands that compute: one for each workload. */
#include <stdlib.h>

#include "cli/axes.h"
#include "cli/command.h"
#include "io/console.h"
#include "io/csv/requests.h"
#include "io/files.h"
#include "ops/subgroup.h"

static bool read_format(px_format *format, const px_args *args, px_error *error) {
    const char *name = px_arg(args, "format");
    if (name && px_arg(args, "decimal")) {
        return px_bad_input(error, "--decimal and --format both choose the output; keep one");
    }
    *format = px_arg(args, "decimal") ? PX_DECIMAL : PX_HEX;
    return !name || px_format_parse(format, name, error) || px_blame(error, "--format");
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

static bool name_line(void *lines, size_t index, px_error *error) {
    return px_blame(error, "line %zu", ((const size_t *)lines)[index]);
}

static bool check_points(px_solver *solver, const px_problem *problem, const px_requests *requests,
                         const px_args *args, px_error *error) {
    const px_point_list points = {
        requests->count, requests->items, NULL, NULL, requests->lines ? name_line : NULL,
        requests->lines};
    return px_check_subgroup(solver, &problem->method, &points, error) ||
           px_blame(error, "%s",
                    requests->lines ? px_file_label(px_arg(args, "input")) : "--point");
}

static bool compute(px_solver *solver, void *invocation, px_error *error) {
    const px_invocation *call = invocation;
    const px_args *args = &call->args;
    px_problem problem = {.workload = call->command->workload, .checked = true};
    px_requests requests = px_requests_of(problem.workload);
    px_string line = {0};
    bool ok =
        px_arg_mebibytes(&solver->table_memory, args, "table-memory", error) &&
        px_arg_operation(&problem.operation, args, problem.workload, PX_FOR_COMPUTING, error) &&
        read_format(&requests.format, args, error) && prepare(&problem, &requests, args, error) &&
        check_points(solver, &problem, &requests, args, error) && px_solve(solver, &problem, error);
    for (size_t i = 0; i < problem.count; i++) {
        line.length = 0;
        ok = ok && px_value_write(&line, &problem.results[i], problem.requests[i].domain,
                                  requests.format, '\n', error);
        if (ok) {
            fwrite(line.data, 1, line.length, call->out);
        }
        px_value_clear(&problem.results[i]);
    }
    px_string_free(&line);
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
     "hex (the default), decimal, fixed (hexadecimal with leading zeros), or a point's "
     "octets: sec1, compressed or evm"},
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
        *next++ = (px_option)PX_SUBGROUP_OPTION;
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
