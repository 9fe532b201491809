/* The commands that compute: one for each workload. */
#include <stdlib.h>

#include "cli/axes.h"
#include "cli/command.h"
#include "io/console.h"
#include "io/csv/requests.h"
#include "io/files.h"
#include "io/format.h"

typedef struct {
    px_requests requests;
    px_domain own_curve;
    px_problem problem;
    px_format format;
} job;

static bool read_file(px_requests *requests, const char *path, px_error *error) {
    const px_request_columns wanted = px_columns_of(requests->workload);
    const px_column *columns = wanted.list;
    bool needed = requests->workload->on_curves;
    for (size_t i = 0; columns[i].name; i++) {
        needed |= !requests->flags[i];
    }
    if (!needed) {
        return px_bad_input(error, "--input and the other flags both give the whole request; keep "
                                   "one of the two");
    }
    FILE *stream = px_file_open(path, error);
    const bool ok = stream && px_requests_read(requests, stream, error);
    px_file_close(stream);
    if (!ok) {
        px_error_prefix(error, "%s", px_file_label(path));
    } else if (requests->count == 0) {
        px_say("warning: %s has a header but no rows", px_file_label(path));
    }
    return ok;
}

static bool read_own_curve(job *j, const px_args *args, px_error *error) {
    const char *path = px_arg(args, "curve-file");
    if (!path) {
        return true;
    }
    if (px_arg(args, "curve")) {
        return px_bad_input(error, "--curve and --curve-file both give the curve; keep one");
    }
    j->requests.own_curve = &j->own_curve;
    return px_curve_load(&j->own_curve, path, j->requests.notation.hex, error);
}

/* A file without rows has only the flags to give it a domain, and any other serves as well. */
static bool add_neutral_term(px_requests *requests, px_error *error) {
    const char **flags = requests->flags;
    if (requests->workload->on_curves) {
        const char *const term[] = {flags[0] || requests->own_curve ? flags[0] : "secp256r1", "0",
                                    NULL, NULL, "infinity"};
        memcpy((void *)flags, (const void *)term, sizeof term);
    } else {
        const char *const term[] = {"1", "0", flags[2] ? flags[2] : "2"};
        memcpy((void *)flags, (const void *)term, sizeof term);
    }
    return px_requests_from_flags(requests, error);
}

/* NULL if the operation has no flag on this command. */
static const px_option *flag_of(const px_operation *operation, const px_workload *workload) {
    for (size_t i = 0; i < PX_COUNT(operation->commands); i++) {
        if (operation->commands[i].workload == workload && operation->commands[i].flag.name) {
            return &operation->commands[i].flag;
        }
    }
    return NULL;
}

static bool read_operation(px_problem *problem, const px_args *args, px_error *error) {
    const px_option *chosen = NULL;
    problem->operation = px_plain_operation(problem->workload);
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        const px_option *flag = flag_of(*operation, problem->workload);
        if (flag && px_arg(args, flag->name)) {
            if (chosen) {
                return px_bad_input(error, "--%s does not work with --%s; leave it out", flag->name,
                                    chosen->name);
            }
            chosen = flag;
            problem->operation = *operation;
        }
    }
    return true;
}

static bool prepare(job *j, const px_args *args, px_error *error) {
    px_requests *requests = &j->requests;
    const px_request_columns wanted = px_columns_of(requests->workload);
    const px_column *columns = wanted.list;
    for (size_t i = 0; columns[i].name; i++) {
        requests->flags[i] = px_arg(args, columns[i].name);
    }
    const char *input = px_arg(args, "input");
    px_problem *problem = &j->problem;
    const bool combines = requests->one_domain = problem->operation->combines;
    if (!px_arg_format(&j->format, args, error) || !px_arg_method(&problem->method, args, error) ||
        !px_arg_notation(&requests->notation, args, error) || !read_own_curve(j, args, error) ||
        !(input ? read_file(requests, input, error) : px_requests_from_flags(requests, error)) ||
        (combines && requests->count == 0 && !add_neutral_term(requests, error))) {
        return false;
    }
    const size_t count = combines ? 1 : requests->count;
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

static bool lead(px_solver *solver, void *argument, px_error *error) {
    const px_invocation *call = argument;
    job j = {.requests.workload = call->command->workload,
             .problem = {.workload = call->command->workload, .checked = true}};
    px_domain_init(&j.own_curve);
    const bool ok = px_arg_mebibytes(&solver->table_memory, &call->args, "table-memory", error) &&
                    read_operation(&j.problem, &call->args, error) &&
                    prepare(&j, &call->args, error) && px_solve(solver, &j.problem, error);
    for (size_t i = 0; i < j.problem.count; i++) {
        if (ok) {
            px_print_value(call->out, &j.problem.results[i], j.problem.requests[i].domain,
                           j.format);
        }
        px_value_clear(&j.problem.results[i]);
    }
    if (j.problem.handle) {
        j.problem.operation->release(j.problem.handle);
    }
    free(j.problem.results);
    free((void *)j.problem.method.cuts);
    px_requests_free(&j.requests);
    px_domain_clear(&j.own_curve);
    return ok;
}

static bool compute(const px_invocation *call, px_error *error) {
    return px_solver_lead(call->solver, lead, (void *)call, error);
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

void px_make_workload_command(px_workload_command *r, const px_workload *spec) {
    *r = (px_workload_command){.command = {.name = spec->name,
                                           .summary = spec->summary,
                                           .usage = r->usage,
                                           .example = spec->example,
                                           .options = {r->operands, shared_options,
                                                       px_notation_options, px_method_options},
                                           .workload = spec,
                                           .run = compute}};
    snprintf(r->usage, sizeof r->usage, "(%s | --input FILE) [FLAGS]", spec->usage);
    for (size_t i = 0; i < PX_COUNT(spec->operands); i++) {
        r->operands[i] =
            (px_option){spec->operands[i].name, spec->operands[i].symbol, spec->operands[i].help};
    }
    px_option *next = r->operands + PX_COUNT(spec->operands);
    if (spec->on_curves) {
        *next++ = (px_option){"curve-file", "FILE",
                              "a curve of your own, as JSON or as `key = value` lines"};
    }
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        const px_option *flag = flag_of(*operation, spec);
        if (flag) {
            *next++ = *flag;
        }
    }
}
