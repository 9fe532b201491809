/* The command check: one node's health, against a baseline. */
#include <ctype.h>

#include "cli/command.h"
#include "io/record/record.h"
#include "survey/health/health.h"

/* A baseline takes all the rounds. A check takes a further one only while the node looks degraded.
 */
enum { MOST_ROUNDS = 3 };

typedef struct {
    const char *save, *baseline, *faults;
    double seconds, max_slowdown;
    uint64_t seed;
} check_flags;

static bool read_flags(check_flags *flags, const px_args *args, px_error *error) {
    /* The default slowdown lies between a shared host's noise, about 50%, and half speed. */
    *flags = (check_flags){px_arg(args, "save"), px_arg(args, "baseline"), px_arg(args, "inject"),
                           .seconds = 1.5, .max_slowdown = 0.75};
    if (!flags->save == !flags->baseline) {
        return px_bad_input(error, "give either --save FILE, on a sound node, or --baseline FILE");
    }
    return px_arg_real(&flags->seconds, args, "seconds", 0.001, 600, error) &&
           px_arg_real(&flags->max_slowdown, args, "max-slowdown", 0.01, 1.9, error) &&
           px_arg_seed(&flags->seed, args, error);
}

static bool save_baseline(px_node *node, const check_flags *flags, px_error *verdict) {
    const px_node_health *health = NULL;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        health = px_node_measure(node, flags->seconds, verdict);
        if (!health || !px_health_answers_are_right(health, verdict)) {
            return false;
        }
    }
    const px_baseline baseline = px_baseline_of(health);
    if (!px_health_was_idle(health, verdict) ||
        !px_health_judge(health, &baseline, flags->max_slowdown, verdict) ||
        !px_baseline_write(&baseline, flags->save, verdict)) {
        return false;
    }
    px_error_prefix(verdict, "%s", flags->save);
    return true;
}

static bool judge_node(px_node *node, const px_baseline *baseline, const check_flags *flags,
                       px_error *verdict) {
    for (int round = 1;; round++) {
        const px_node_health *health = px_node_measure(node, flags->seconds, verdict);
        if (health && px_health_judge(health, baseline, flags->max_slowdown, verdict)) {
            return true;
        }
        if (verdict->status != PX_SLOW || round == MOST_ROUNDS) {
            return false;
        }
    }
}

/* The verdict goes to standard output whatever it is, on one line, to serve as a drain reason. */
static void print_verdict(const char *word, const char *reason) {
    printf("%s: ", word);
    for (; *reason; reason++) {
        putchar(iscntrl((unsigned char)*reason) ? ' ' : *reason);
    }
    putchar('\n');
}

/* Prints the failure, and leaves only its exit status in `verdict`. */
static bool report_failure(px_error *verdict) {
    if (verdict->status == PX_WRONG) {
        print_verdict("wrong", verdict->message);
    } else if (verdict->status == PX_SLOW) {
        print_verdict("degraded", verdict->message);
    } else {
        verdict->status = PX_STOPPED;
        print_verdict("could not tell", verdict->message);
    }
    verdict->message[0] = '\0';
    return false;
}

static bool run_check(const px_invocation *call, px_error *error) {
    check_flags flags;
    px_baseline baseline = {0};
    if (!read_flags(&flags, &call->args, error)) {
        return false;
    }
    if (flags.baseline && !px_baseline_read(&baseline, flags.baseline, error)) {
        return report_failure(error);
    }
    px_stop_watch();
    px_node *node = px_node_open(flags.seed, flags.faults, error);
    if (!node && error->status == PX_BAD_INPUT) {
        px_error_prefix(error, "--inject");
        return false;
    }
    const bool ok = node && (flags.save ? save_baseline(node, &flags, error)
                                        : judge_node(node, &baseline, &flags, error));
    px_node_close(node);
    if (ok) {
        print_verdict(flags.save ? "saved" : "sound", error->message);
    }
    return ok || report_failure(error);
}

static const px_option check_options[] = {
    {"save", "FILE", "measure this node, which must be sound and idle, and write its baseline"},
    {"baseline", "FILE", "judge this node against that baseline"},
    {"max-slowdown", "SHARE", "how much longer than the baseline a core may take (default 75%)"},
    {"seconds", "S", "the length of a round, of which there are up to three (default 1.5)"},
    {"seed", "N", "the seed of the inputs (default 1)"},
    {"inject", "LIST", "add faults: wrong:CORE, library:CORE or slow:CORE:PERCENT"},
    {0},
};

const px_command px_check_command = {
    .name = "check",
    .summary = "Check this node's cores in a few seconds, without mpirun",
    .note = "It exits with 0 if the node is sound, 3 if it is wrong, 4 if it is degraded,\nand 5 "
            "if it could not tell.",
    .usage = "(--save FILE | --baseline FILE) [FLAGS]",
    .example = "parexp-mpi check --save node.baseline\n"
               "parexp-mpi check --baseline node.baseline",
    .options = {check_options},
    .local = true,
    .every_copy = true,
    .run = run_check,
};
