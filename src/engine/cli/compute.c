/* The commands that compute: one for each workload. */
#include <stdlib.h>

#include "cli/axes.h"
#include "cli/command.h"
#include "cli/sums.h"
#include "cli/table.h"
#include "io/console.h"
#include "io/csv/requests.h"
#include "io/files.h"
#include "io/format.h"
#include "io/number.h"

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

typedef struct {
    mpz_t numbers[PX_MAX_FACTORS];
    mpz_srcptr list[PX_MAX_FACTORS];
    size_t count;
    bool hex;
} factor_list;

static bool read_factor(void *context, char *item, px_error *error) {
    factor_list *factors = context;
    if (factors->count == PX_MAX_FACTORS) {
        return px_bad_input(error, "the limit is %d factors", PX_MAX_FACTORS);
    }
    mpz_ptr number = factors->numbers[factors->count];
    mpz_init(number);
    factors->list[factors->count++] = number;
    return px_number_parse(number, item, factors->hex, error);
}

static bool read_factors(job *j, const px_args *args, px_error *error) {
    const px_requests *requests = &j->requests;
    if (!px_arg(args, "factors") || requests->count == 0) {
        return true;
    }
    static factor_list factors;
    factors.hex = requests->notation.hex;
    bool ok = px_arg_items(args, "factors", "", read_factor, &factors, error);
    if (ok) {
        size_t row = 0;
        j->problem.crt = px_crt_create(factors.list, factors.count,
                                       requests->items->domain->modulus, NULL, error);
        ok = j->problem.crt != NULL;
        while (ok && ++row < requests->count) {
            ok = px_crt_check_modulus(j->problem.crt, requests->items[row].domain->modulus, error);
        }
        if (!ok) {
            px_error_prefix(error, row > 0 ? "--factors, for row %zu of the data" : "--factors",
                            row + 1);
        }
    }
    while (factors.count > 0) {
        mpz_clear(factors.numbers[--factors.count]);
    }
    return ok;
}

static bool prepare(job *j, const px_args *args, px_error *error) {
    px_requests *requests = &j->requests;
    const px_request_columns wanted = px_columns_of(requests->workload);
    const px_column *columns = wanted.list;
    for (size_t i = 0; columns[i].name; i++) {
        requests->flags[i] = px_arg(args, columns[i].name);
    }
    const char *input = px_arg(args, "input");
    requests->one_domain = px_arg(args, "product") || px_arg(args, "sum");
    if (requests->one_domain && px_arg(args, "factors")) {
        return px_bad_input(error, "--factors does not work with --product; leave it out");
    }
    if (!px_arg_format(&j->format, args, error) ||
        !px_arg_method(&j->problem.method, args, error) ||
        !px_arg_notation(&requests->notation, args, error) || !read_own_curve(j, args, error) ||
        !(input ? read_file(requests, input, error) : px_requests_from_flags(requests, error)) ||
        !read_factors(j, args, error)) {
        return false;
    }
    if (requests->one_domain) {
        return true;
    }
    j->problem.requests = requests->items;
    j->problem.results = calloc(requests->count + 1, sizeof *j->problem.results);
    if (!j->problem.results) {
        return px_no_memory(error);
    }
    for (; j->problem.count < requests->count; j->problem.count++) {
        px_value_init(&j->problem.results[j->problem.count]);
    }
    return true;
}

static bool lead(px_solver *solver, void *argument, px_error *error) {
    const px_invocation *call = argument;
    job j = {.requests.workload = call->command->workload,
             .problem.workload = call->command->workload};
    px_domain_init(&j.own_curve);
    size_t table_memory = PX_TABLE_MEMORY;
    bool ok = px_arg_table_memory(&table_memory, &call->args, error);
    px_solver_limit_tables(solver, table_memory);
    ok = ok && prepare(&j, &call->args, error) &&
         (j.requests.one_domain
              ? px_print_sum(call->out, solver, &j.requests, &j.problem.method, j.format, error)
              : px_solve(solver, &j.problem, error));
    for (size_t i = 0; i < j.problem.count; i++) {
        if (ok) {
            px_print_value(call->out, &j.problem.results[i], j.problem.requests[i].domain,
                           j.format);
        }
        px_value_clear(&j.problem.results[i]);
    }
    px_crt_destroy(j.problem.crt);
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

void px_make_workload_command(px_workload_command *r, const px_workload *workload) {
    const px_workload *spec = workload;
    *r = (px_workload_command){.command = {.name = spec->name,
                                           .summary = spec->summary,
                                           .usage = r->usage,
                                           .example = spec->example,
                                           .options = {r->operands, shared_options,
                                                       px_notation_options, px_method_options},
                                           .workload = workload,
                                           .run = compute}};
    snprintf(r->usage, sizeof r->usage, "(%s | --input FILE) [FLAGS]", spec->usage);
    for (size_t i = 0; i < PX_COUNT(spec->operands); i++) {
        r->operands[i] =
            (px_option){spec->operands[i].name, spec->operands[i].symbol, spec->operands[i].help};
    }
    if (workload == &px_modexp) {
        r->operands[PX_COUNT(spec->operands)] = (px_option){
            "factors", "P,Q",
            "the modulus's prime factors, each as often as it divides it: compute by CRT; "
            "@FILE keeps them out of `ps`"};
        r->operands[PX_COUNT(spec->operands) + 1] = (px_option){
            "product", NULL, "print one line: the product of every row's power, to one modulus"};
    }
    if (spec->on_curves) {
        r->operands[PX_COUNT(spec->operands)] = (px_option){
            "curve-file", "FILE", "a curve of your own, as JSON or as `key = value` lines"};
    }
    if (workload == &px_kp) {
        r->operands[PX_COUNT(spec->operands) + 1] = (px_option){
            "sum", NULL, "print one line: the sum of every row's multiple, on one curve"};
    }
}
