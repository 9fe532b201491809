/* The commands bench and count. */
#include <stdlib.h>

#include "base/cpu.h"
#include "bench/bench.h"
#include "bench/libraries/library.h"
#include "cli/bench/grid.h"
#include "cli/command.h"
#include "io/console.h"
#include "io/record/record.h"
#include "io/text.h"

enum { COUNTED_RANKS = 8, COUNTED_ROUNDS = 16 };

static bool read_config(px_bench_config *config, const px_args *args, px_error *error) {
    config->out = px_arg(args, "out") ? px_arg(args, "out") : "results/bench";
    config->trace = px_arg(args, "trace") != NULL;
    config->precision = 0.01;
    config->seconds = 5;
    return px_arg_real(&config->precision, args, "precision", PX_PRECISION_RANGE, error) &&
           px_arg_real(&config->seconds, args, "seconds", PX_SECONDS_RANGE, error) &&
           px_arg_size(&config->rounds, args, "rounds", 1, PX_MAX_ROUNDS, error) &&
           px_arg_size(&config->first_round, args, "first-round", 0, PX_MAX_ROUNDS, error);
}

static bool read_instruction_set(void *names, char *item, px_error *error) {
    static const char *const words[] = {"adx", "clmul", "avx2", "ifma", "all", "none", NULL};
    if (px_find_word(item, words) < 0) {
        return px_bad_input(
            error, "unknown instruction set '%s'; write adx, clmul, avx2, ifma, all or none",
            px_excerpt(item).text);
    }
    const bool all = px_same_word(item, "all");
    return setenv(all ? "PAREXP_PORTABLE" : "PAREXP_DISABLE", all ? "1" : names, 1) == 0 ||
           px_no_memory(error);
}

/* Collective. It sets the variables, since the builds of --against read them too. */
static bool read_disable(const px_invocation *call, px_error *error) {
    void *names = (void *)px_arg(&call->args, "disable");
    const bool ok = px_arg_items(&call->args, "disable", "", read_instruction_set, names, error);
    call->world->features &= px_cpu_features();
    return px_world_agree(call->world, ok, error);
}

static bool read_library(void *world, char *name, px_error *error) {
    (void)world;
    return px_library_choose(name, error);
}

static bool read_contender(void *world, char *path, px_error *error) {
    const px_library *loaded = px_contender_load(path, PX_CONTENDER, error);
    return loaded && (!loaded->calls.collective || !((px_world *)world)->simulated ||
                      px_bad_input(error,
                                   "contender %s is collective, and the simulator cannot carry its "
                                   "MPI calls; run it under a real MPI",
                                   loaded->name));
}

static bool read_split(void *world, char *path, px_error *error) {
    (void)world;
    const px_library *loaded = px_contender_load(path, PX_CONTENDER, error);
    return loaded && (px_is_split(loaded) ||
                      px_bad_input(error,
                                   "contender %s has its own arithmetic, which cannot be counted; "
                                   "time it with `bench`, or write it on parexp_split.h",
                                   loaded->name));
}

static bool read_build(void *world, char *path, px_error *error) {
    return ((px_world *)world)->simulated
               ? px_bad_input(error, "the simulator cannot time builds; run it under a real MPI")
               : px_contender_load(path, PX_BUILD, error) != NULL;
}

/* Collective. Loads the optional libraries, the contenders and the builds on every rank. */
static bool read_contenders(const px_invocation *call, px_grid *grid, px_error *error) {
    px_world *world = call->world;
    const px_args *args = &call->args;
    px_error warning = {0};
    if (!px_libraries_load(&warning) && world->rank == 0) {
        px_say("warning: %s", warning.message);
    }
    /* Simulated ranks share one process, and so one set of handlers. */
    if (px_arg(args, "contender") && (!world->simulated || world->rank == 0)) {
        px_watch_for_crashes();
    }
    const bool ok =
        world->rank != 0 || (px_arg_items(args, "libraries", "", read_library, world, error) &&
                             px_arg_items(args, "contender", "", read_contender, world, error) &&
                             px_arg_items(args, "against", "", read_build, world, error) &&
                             px_grid_add_splits(grid, error));
    return px_world_agree(world, ok, error) && px_contenders_share(world, error);
}

static bool run_bench(const px_invocation *call, px_error *error) {
    px_bench_config config = {.argv = call->argv};
    const bool read = call->world->rank != 0 ||
                      (px_arg_grid(&config.grid, &call->args, call->world->size, error) &&
                       read_config(&config, &call->args, error));
    px_stop_watch(false);
    const bool ok = px_world_agree(call->world, read, error) && read_disable(call, error) &&
                    read_contenders(call, &config.grid, error) &&
                    px_bench(call->solver, &config, error);
    px_grid_free(&config.grid);
    return ok;
}

static bool run_count(const px_invocation *call, px_error *error) {
    if (call->world->rank != 0) {
        return true;
    }
    PX_SCOPED(px_grid, grid);
    size_t rounds = COUNTED_ROUNDS;
    double phi = 0;
    px_watch_for_crashes();
    return px_arg_grid(&grid, &call->args, COUNTED_RANKS, error) &&
           px_arg_size(&rounds, &call->args, "rounds", 1, PX_MAX_ROUNDS, error) &&
           px_arg_real(&phi, &call->args, "phi", 1e-6, 1e6, error) &&
           px_arg_items(&call->args, "contender", "", read_split, NULL, error) &&
           px_grid_add_splits(&grid, error) && px_count(&grid, rounds, phi, error);
}

static const px_option bench_options[] = {
    {"moduli", "LIST",
     "shared (the default), distinct for a new modulus in every request, or special for 27 * 2^n + "
     "1"},
    {"bases", "WORD",
     "distinct (the default), or shared for one base in a batch and no prepared table: a curve's "
     "generator, or else a new one each round"},
    {"exponent", "N",
     "the exponent of every request, such as 65537, or private for an RSA key's with --primes 2 "
     "(default random)"},
    {"contender", "LIST", "your own code to time: shared objects, or splits in Python"},
    {"against", "LIST",
     "builds of libparexp.so to time through parexp.h, or singly for this one on one core, with a "
     "call for each request"},
    {"libraries", "LIST", "the only libraries to time, or none (default: all that are installed)"},
    {"disable", "LIST",
     "instruction sets that parexp does without: adx, clmul, avx2, ifma, all or none"},
    {"out", "DIR", "the folder for the records (default results/bench)"},
    {"precision", "SHARE",
     "end a case once each median's 95% interval is this narrow (default 1%)"},
    {"seconds", "S", "end a case after this long at the latest (default 5)"},
    {"rounds", "N", "run exactly this many rounds instead"},
    {"first-round", "N", "start at this round's inputs, to continue an interrupted run"},
    {"trace", NULL, "also write each rank's timeline to trace.csv"},
    {"verbose", NULL, "print each plan to standard error"},
    {0},
};

static const px_option count_options[] = {
    {"rounds", "N", "average over this many seeded inputs (default 16)"},
    {"contender", "LIST", "your own splits to count: shared objects or Python files"},
    {"phi", "X", "an addition's cost in doublings (default: measured)"},
    {0},
};

const px_command px_bench_command = {
    .name = "bench",
    .summary = "Time methods against each other and against the installed libraries",
    .note = "A LIST is written 1,2,4 or 1..8. The flags that choose a method take lists too,\nor "
            "`all`, and every combination is timed.",
    .usage = "modexp|kp|modmul [FLAGS]",
    .example = "mpirun -n 2 parexp-mpi bench modexp --bits 1024,2048 --out results/first\n"
               "mpirun -n 2 parexp-mpi bench kp --curve P-384,K-163 --batch 1,64 --out results/kp\n"
               "parexp-mpi bench modmul --kernel all --threads 1,2 --out results/products",
    .options = {px_grid_options, px_common_options, bench_options},
    .operation_flags = PX_FOR_BENCH,
    .takes_operand = true,
    .run = run_bench,
};

const px_command px_count_command = {
    .name = "count",
    .summary =
        "Count each rank's operations and the critical path, for any number of ranks, as CSV",
    .usage = "modexp|kp [FLAGS]",
    .example = "parexp-mpi count kp --curve P-256 --schedule balanced --recoding naf --ranks 1..16",
    .options = {px_grid_options, px_common_options, count_options},
    .takes_operand = true,
    .run = run_count,
};
