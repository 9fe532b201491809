/* The commands bench and count. */
#include "cli/bench/contenders.h"
#include "cli/bench/grid.h"
#include "cli/bench/summary.h"
#include "cli/command.h"
#include "io/console.h"
#include "io/record/record.h"

enum { COUNTED_RANKS = 8, COUNTED_ROUNDS = 16 };

static void show_folder(void *context, const char *folder) {
    (void)context;
    px_say("recording to %s", folder);
}

static void show_progress(void *context, const char *name, size_t rounds, double done) {
    const px_summary *summary = context;
    px_progress_record(rounds);
    px_progress_show(done, "%s %s, round %zu", summary->workload->name, name, rounds);
}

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

static bool run_bench(const px_invocation *call, px_error *error) {
    px_owned_grid owned = {0};
    px_summary summary = {0};
    px_bench_config config = {
        .argc = call->argc,
        .argv = call->argv,
        .observer = {&summary, show_folder, px_summary_skipped, show_progress, px_summary_table,
                     px_summary_wrong, px_summary_missing},
    };
    const bool read =
        call->world->rank != 0 || (px_arg_grid(&owned, &call->args, call->world->size, error) &&
                                   read_config(&config, &call->args, error));
    config.grid = owned.grid;
    summary.workload = owned.grid.workload;
    px_stop_watch();
    const bool ok = px_world_agree(call->world, read, error) && px_arg_contenders(call, error) &&
                    px_bench(call->solver, &config, error);
    px_summary_finish(&summary);
    px_owned_grid_free(&owned);
    return ok;
}

static bool run_count(const px_invocation *call, px_error *error) {
    if (call->world->rank != 0) {
        return true;
    }
    px_owned_grid owned = {0};
    px_summary summary = {0};
    const px_bench_observer observer = {.context = &summary, .skipped = px_summary_skipped};
    size_t rounds = COUNTED_ROUNDS;
    double phi = 0;
    const bool ok = px_arg_grid(&owned, &call->args, COUNTED_RANKS, error) &&
                    px_arg_size(&rounds, &call->args, "rounds", 1, PX_MAX_ROUNDS, error) &&
                    px_arg_real(&phi, &call->args, "phi", 1e-6, 1e6, error) &&
                    px_count(stdout, &owned.grid, rounds, phi, &observer, error);
    px_summary_finish(&summary);
    px_owned_grid_free(&owned);
    return ok;
}

static const px_option scalar_options[] = {
    {"exponent-bits", "N", "the exponent's or scalar's length (default: the modulus's or order's)"},
    {"density", "SHARE",
     "the exact share of non-zero digits, such as 1/3; needs the recoding binary or naf"},
    {0},
};

static const px_option bench_options[] = {
    {"moduli", "LIST", "shared (the default), or distinct for a new modulus in every request"},
    {"fixed-base", NULL, "time requests that share a base; building its table is timed apart"},
    {"table-memory", "MIB", "with --fixed-base: the most memory on each rank (default 256)"},
    {"table", "KIND", "with --fixed-base: comb or bgmw"},
    {"teeth", "N", "with --fixed-base: the exponent bits that select one table entry"},
    {"split", "WHAT",
     "with --fixed-base: divide bits, requests or bits+requests among all the ranks"},
    {"terms", "LIST", "time products or sums of this many terms"},
    {"primes", "LIST", "time powers modulo a product of this many known primes"},
    {"contender", "LIST", "shared objects with your own code to time"},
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
    .options = {px_grid_options, px_method_options, scalar_options, px_notation_options,
                bench_options},
    .takes_operand = true,
    .run = run_bench,
};

const px_command px_count_command = {
    .name = "count",
    .summary =
        "Count each rank's operations and the critical path, for any number of ranks, as CSV",
    .usage = "modexp|kp [FLAGS]",
    .example = "parexp-mpi count kp --curve P-256 --schedule balanced --recoding naf --ranks 1..16",
    .options = {px_grid_options, px_method_options, scalar_options, px_notation_options,
                count_options},
    .takes_operand = true,
    .run = run_count,
};
