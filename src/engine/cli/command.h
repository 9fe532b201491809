/* A command of parexp-mpi. To add one, define it in a file of its own and list it in main.c. */
#ifndef PX_COMMAND_H
#define PX_COMMAND_H

#include <stdio.h>

#include "io/output.h"
#include "ops/operation.h"

/* Which of the operations' own flags a command takes. */
typedef enum { PX_FOR_NOTHING, PX_FOR_COMPUTING, PX_FOR_PLAN, PX_FOR_BENCH } px_flag_use;

typedef struct px_command px_command;

typedef struct {
    const px_command *command;
    px_args args;
    const char *const *argv; /* the whole command line, for manifests; it ends with NULL */
    px_world *world;         /* of one rank for a `local` command */
    px_solver *solver;       /* NULL for a `local` command */
    px_output *output;       /* on rank 0: that of --output, or standard output; main.c closes it */
} px_invocation;

struct px_command {
    const char *name;
    const char *summary; /* one line, starting in upper case, without a full stop */
    const char *note;    /* optional: lines that its help prints below the summary */
    const char *usage;   /* what follows the name */
    const char *example; /* whole command lines */
    const px_option *options[PX_MAX_OPTION_TABLES + 1];
    px_flag_use operation_flags; /* the operations' own, which main.c adds to those */
    const px_workload *workload; /* of a command that computes */
    bool takes_operand;
    bool local;      /* runs in one process, and never starts MPI */
    bool every_copy; /* a launcher's copies of a local command all run, not only the first */
    /* Runs on every rank, and prints only on rank 0. Afterwards the ranks agree on the verdict, and
     * the error is printed once, unless it is empty. Before a collective call, agree on any failure
     * so far. */
    bool (*run)(const px_invocation *call, px_error *error);
};

/* The command that computes a workload. It lasts until the next call. */
const px_command *px_workload_command(const px_workload *workload);
/* Those, and then the others. NULL after the last. */
const px_command *px_command_at(size_t index);

extern const px_command px_plan_command, px_bench_command, px_count_command, px_list_command;
extern const px_command px_nodes_command, px_check_command;

/* NULL if the operation has none for this use. For computing a workload it has one flag at most,
 * and otherwise a table. */
const px_option *px_operation_options(const px_operation *operation, const px_workload *workload,
                                      px_flag_use use);

/* The operation whose flag is given, or else the workload's plain one. Refuses several, one that
 * does not serve the workload, and a flag of an operation that was not asked for. */
bool px_arg_operation(const px_operation **r, const px_args *args, const px_workload *workload,
                      px_flag_use use, px_error *error);

void px_print_overview(void);
void px_print_help(const px_command *command);

#endif
