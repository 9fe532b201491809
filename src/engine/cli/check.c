/* The command check: one node's health, against a baseline. */
#include <ctype.h>

#include "cli/command.h"
#include "io/record/record.h"
#include "survey/health/health.h"

/* The verdict goes to standard output whatever it is, on one line, to serve as a drain reason. Only
 * its exit status is left. */
static bool report(px_error *verdict, const char *if_sound) {
    const char *const words[] = {[PX_OK] = if_sound,
                                 [PX_WRONG] = "wrong",
                                 [PX_SLOW] = "degraded",
                                 [PX_STOPPED] = "could not tell"};
    verdict->status = words[verdict->status] ? verdict->status : PX_STOPPED;
    printf("%s: ", words[verdict->status]);
    for (const char *reason = verdict->message; *reason; reason++) {
        putchar(iscntrl((unsigned char)*reason) ? ' ' : *reason);
    }
    putchar('\n');
    verdict->message[0] = '\0';
    return verdict->status == PX_OK;
}

static bool run_check(const px_invocation *call, px_error *error) {
    const px_args *args = &call->args;
    const char *save = px_arg(args, "save");
    const char *stored = px_arg(args, "baseline");
    if (!save == !stored) {
        return px_bad_input(error, "give either --save FILE, on a sound node, or --baseline FILE");
    }
    /* The default slowdown lies between a shared host's noise, about 50%, and half speed. */
    px_health_config config = {.place = &call->world->place,
                               .renews = !stored,
                               .seconds = 1.5,
                               .max_slowdown = 0.75,
                               .faults = px_arg(args, "inject")};
    if (!px_arg_real(&config.seconds, args, "seconds", 0.001, 600, error) ||
        !px_arg_real(&config.max_slowdown, args, "max-slowdown", 0.01, 1.9, error) ||
        !px_arg_seed(&config.seed, args, error)) {
        return false;
    }
    px_baseline baseline = {0};
    if (stored && !px_baseline_read(&baseline, stored, error)) {
        return report(error, NULL);
    }
    px_stop_watch(false);
    const bool sound = px_health_check(&config, &baseline, error);
    if (!sound && error->status == PX_BAD_INPUT) {
        return false;
    }
    if (sound && save && px_baseline_write(&baseline, save, error)) {
        px_error_prefix(error, "%s", save);
    }
    return report(error, save ? "saved" : "sound");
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
