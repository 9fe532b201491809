/* The commands that compute: one for each workload. */
#include <stdlib.h>
#include <string.h>

#include "cli/axes.h"
#include "cli/command.h"
#include "cli/job/job.h"
#include "survey/core/faults.h"

static bool read_format(px_format *format, const px_args *args, px_error *error) {
    const char *name = px_arg(args, "format");
    if (name && px_arg(args, "decimal")) {
        return px_bad_input(error, "--decimal and --format both choose the output; keep one");
    }
    *format = px_arg(args, "decimal") ? PX_DECIMAL : PX_HEX;
    return !name || px_format_parse(format, name, error) || px_blame(error, "--format");
}

static bool read_verifier(px_file_job *job, const px_world *world, px_error *error) {
    const char *share = px_arg(job->args, "verify");
    px_faults faults = {0};
    bool ok = px_faults_parse(&faults, px_arg(job->args, "inject"), world->size, error);
    for (size_t i = 0; ok && i < faults.count; i++) {
        ok = faults.items[i].kind == PX_FAULT_WRONG ||
             px_bad_input(error, "--inject: a job has only one kind of fault; write wrong:RANK");
    }
    job->verifier.injects = px_faults_of(&faults, world->rank).wrong_engine;
    job->verifies_by_time = !share;
    job->verifier.share = share && px_same_word(share, "all") ? 1 : 0;
    return ok && (job->verifier.share > 0 ||
                  px_arg_real(&job->verifier.share, job->args, "verify", 0, 1, error));
}

static bool check_row_flags(const px_args *args, const px_operation *operation, px_error *error) {
    const char *flag = px_arg(args, "keep") ? "keep" : px_arg(args, "rejects") ? "rejects" : NULL;
    if (flag && !px_arg(args, "input")) {
        return px_bad_input(error, "--%s is for the rows of a file; name one with --input", flag);
    }
    const char *output = px_arg(args, "output"), *rejects = px_arg(args, "rejects");
    if (rejects && strcmp(rejects, output ? output : "-") == 0) {
        return px_bad_input(error,
                            "--rejects names the place of the answers; give it another file");
    }
    return !px_arg(args, "keep") || !operation->combines ||
           px_bad_input(error, "--keep needs an answer for each row, and a --sum or --product has "
                               "only one; leave it out");
}

static bool compute(const px_invocation *call, px_error *error) {
    const px_args *args = &call->args;
    const px_workload *workload = call->command->workload;
    px_file_job job = {.problem = {.workload = workload, .checked = true},
                       .requests = px_requests_of(workload),
                       .answers = call->output,
                       .args = args};
    px_problem *problem = &job.problem;
    bool ok = px_arg_mebibytes(&call->solver->table_memory, args, "table-memory", error) &&
              px_arg_operation(&problem->operation, args, workload, PX_FOR_COMPUTING, error) &&
              read_format(&job.requests.format, args, error) &&
              px_arg_method(&problem->method, args, error) &&
              px_arg_notation(&job.requests.notation, args, error) &&
              read_verifier(&job, call->world, error) &&
              check_row_flags(args, problem->operation, error);
    job.requests.one_domain = ok && problem->operation->combines;
    ok = px_world_agree(call->world, ok, error) && px_file_job_run(&job, call->solver, error);
    free((void *)problem->method.cuts);
    return ok;
}

static const px_option shared_options[] = {
    {"input", "FILE...",
     "a CSV file of requests whose columns are named like the flags, a folder of them, or - for "
     "standard input; give it again for more"},
    {"output", "FILE",
     "the ranks write the answers to FILE, which appears only when it is whole; until then the "
     "same command resumes"},
    {"keep", "LIST", "write CSV with a header: these columns as they came, and then the answer"},
    {"rejects", "FILE",
     "go on past bad rows: each gives `error`, and FILE has its place and cause"},
    {"verify", "SHARE",
     "recompute this share of the rows by independent code, such as 0, 1% or all (default: as many "
     "as 2% of the time allows)"},
    {"inject", "LIST", "make ranks miscompute, to see that it is noticed: wrong:RANK"},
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
    static px_option operands[PX_MAX_OPTION_TABLES]; /* and the other operations' flags */
    static px_command command = {
        .usage = usage, .options = {operands, shared_options, px_common_options}, .run = compute};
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
