/* parexp-mpi: finds the command, starts MPI if it needs that, and ends every rank alike. */
#include <string.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "io/console.h"
#include "io/text.h"
#include "ranks/launch.h"

const px_command *px_command_at(size_t index) {
    static const px_command *const others[] = {&px_plan_command,
                                               &px_bench_command,
                                               &px_count_command,
                                               &px_nodes_command,
                                               &px_check_command,
                                               &px_list_command,
                                               NULL};
    size_t workloads = 0;
    while (px_workload_at(workloads)) {
        workloads++;
    }
    return index < workloads ? px_workload_command(px_workload_at(index))
                             : others[index - workloads];
}

/* A copy of the command that also has the operations' own flags. */
static const px_command *completed(const px_command *command) {
    static px_command copy;
    copy = *command;
    const px_option **table = copy.options;
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        while (*table) {
            table++;
        }
        *table = px_operation_options(*operation, NULL, copy.operation_flags);
    }
    return &copy;
}

static bool has_word(int argc, char *const *argv, const char *word) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], word) == 0) {
            return true;
        }
    }
    return false;
}

static const px_command *find_command(const char *name, px_error *error) {
    px_suggestion suggestion = {.typed = name};
    for (size_t i = 0; name && px_command_at(i); i++) {
        if (strcmp(px_command_at(i)->name, name) == 0) {
            return completed(px_command_at(i));
        }
        px_suggest(&suggestion, px_command_at(i)->name);
    }
    if (name && name[0] != '-') {
        px_error_set(error, PX_BAD_INPUT,
                     "unknown command '%s'; the nearest is %s, and "
                     "`parexp-mpi --help` lists all",
                     px_excerpt(name).text, suggestion.nearest);
    } else {
        px_error_set(error, PX_BAD_INPUT,
                     "a command must come first, such as modexp, kp or "
                     "bench; `parexp-mpi --help` lists all");
    }
    return NULL;
}

static bool read_arguments(px_invocation *call, int argc, char **argv, px_error *error) {
    const px_command *command = call->command;
    return px_args_parse(&call->args, command->options, argc - 2, argv + 2, error) &&
           (!call->args.operand || command->takes_operand ||
            px_bad_input(error, "'%s' belongs to no flag; the usage is `parexp-mpi %s %s`",
                         px_excerpt(call->args.operand).text, command->name, command->usage));
}

static int conclude(bool ok, bool speaks, const px_error *error) {
    if (!ok && speaks && error->message[0]) {
        fflush(stdout);
        px_say("%s", error->message);
    }
    return (int)(ok ? PX_OK : error->status ? error->status : PX_FAILED);
}

static void print_solver_line(void *context, bool warning, const char *line) {
    const px_invocation *call = context;
    if (warning || px_arg(&call->args, "verbose")) {
        px_say("%s%s", warning ? "warning: " : "", line);
    }
}

/* The output is opened first, so that no work is done for a file that cannot be written. */
static bool run_command(px_invocation *call, px_error *error) {
    const px_world *world = call->world;
    px_output output;
    bool ok = px_output_open(&output, "output",
                             world->rank == 0 ? px_arg(&call->args, "output") : NULL, error);
    call->output = &output;
    ok = px_world_agree(world, ok, error) && px_args_load(&call->args, world, error) &&
         px_world_agree(world, call->command->run(call, error), error);
    px_args_free(&call->args);
    return px_world_agree(world, px_output_close(&output, ok, error), error);
}

static bool run_on_world(px_invocation *call, px_error *error) {
    call->solver = px_solver_open(call->world, error);
    if (!call->solver) {
        return false;
    }
    call->solver->listener = print_solver_line;
    call->solver->listener_context = call;
    const bool ok = run_command(call, error);
    px_solver_close(call->solver);
    return ok;
}

/* Bad usage starts MPI too: that is how it is reported only once. */
static int launch(px_invocation *call, bool understood, int argc, char **argv, px_error *error) {
    bool speaks = false;
    px_error launching = {0};
    call->world = px_launch_start(&argc, &argv, &speaks, &launching);
    const bool ok = call->world && px_world_agree(call->world, understood, error) && understood &&
                    run_on_world(call, error);
    const int status = conclude(ok, speaks, call->world ? error : &launching);
    if (call->world) {
        /* A launcher ends every rank once one has failed, so the message must be out by then. */
        px_world_barrier(call->world);
    }
    px_launch_finish(call->world);
    return status;
}

static bool print_about(const px_command *command, bool version, px_error *error) {
    px_output output;
    px_output_open(&output, NULL, NULL, error);
    if (version) {
        puts("parexp-mpi " PX_VERSION);
    } else if (command) {
        px_print_help(command);
    } else {
        px_print_overview();
    }
    return px_output_close(&output, true, error);
}

int main(int argc, char **argv) {
    px_error error = {0};
    const bool help_first = argc > 1 && strcmp(argv[1], "help") == 0;
    const bool version = has_word(argc, argv, "--version");
    const px_command *command = find_command(argc > 1 ? argv[1 + help_first] : NULL, &error);
    if (version || help_first || has_word(argc, argv, "--help") || has_word(argc, argv, "-h")) {
        return conclude(!px_launched_first() || print_about(command, version, &error), true,
                        &error);
    }
    px_invocation call = {command, .argv = (const char *const *)argv};
    const bool understood = command && read_arguments(&call, argc, argv, &error);
    if (!understood || !command->local) {
        return launch(&call, understood, argc, argv, &error);
    }
    const bool runs = command->every_copy || px_launched_first();
    const bool ok = !runs || ((call.world = px_world_alone(&error)) && run_command(&call, &error));
    px_world_close(call.world);
    return conclude(ok, true, &error);
}
