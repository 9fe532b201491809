/* The command nodes. */
#include "cli/command.h"
#include "io/console.h"
#include "survey/nodes/survey.h"

static bool read_config(px_survey_config *config, const px_invocation *call, px_error *error) {
    const px_args *args = &call->args;
    const char *faults = px_arg(args, "inject");
    config->out = px_arg(args, "out") ? px_arg(args, "out") : "results/nodes";
    const bool ok =
        px_arg_size(&config->reserved_cores, args, "reserved-cores", 0, PX_MAX_CPUS, error) &&
        px_arg_real(&config->seconds, args, "seconds", 0.001, PX_MAX_SURVEY_SECONDS, error) &&
        px_arg_real(&config->alone_seconds, args, "one-at-a-time", 0, PX_MAX_ALONE_SECONDS,
                    error) &&
        px_arg_seed(&config->seed, args, error) &&
        px_faults_parse(&config->faults, faults, call->world->size, error);
    if (ok && faults) {
        px_say("warning: injecting %s; this run tests the detector, not the machine", faults);
    }
    return ok;
}

static bool run_nodes(const px_invocation *call, px_error *error) {
    px_survey_config config = {.seconds = 10, .argv = call->argv};
    const bool read = call->world->rank != 0 || read_config(&config, call, error);
    return px_world_agree(call->world, read, error) && px_survey(call->world, &config, error);
}

static const px_option nodes_options[] = {
    {"seconds", "S", "how long every core computes (default 10)"},
    {"one-at-a-time", "S",
     "first let each core compute this long while the rest of its node sleeps"},
    {"reserved-cores", "N", "the cores of each node that no job can use (default 0)"},
    {"out", "DIR", "the folder for the records (default results/nodes)"},
    {"seed", "N", "the seed of the inputs (default 1)"},
    {"inject", "LIST", "add faults: wrong:RANK, library:RANK or slow:RANK:PERCENT"},
    {0},
};

const px_command px_nodes_command = {
    .name = "nodes",
    .summary = "Survey every rank's core for speed and wrong results, and the links between nodes",
    .usage = "[FLAGS]",
    .example = "mpirun parexp-mpi nodes --seconds 10 --out results/nodes\n"
               "mpirun -n 4 parexp-mpi nodes --inject wrong:1,slow:2:10 --out results/drill",
    .options = {nodes_options},
    .run = run_nodes,
};
