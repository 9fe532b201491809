#include "cli/bench/contenders.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/libraries/library.h"
#include "io/console.h"

static const struct {
    int number;
    const char *words;
} fatal_signals[] = {{SIGSEGV, "crashed with a segmentation fault"},
                     {SIGBUS, "crashed with a bus error"},
                     {SIGILL, "crashed on an illegal instruction"},
                     {SIGTRAP, "crashed on a trap"},
                     {SIGFPE, "crashed with an arithmetic error, such as a division by zero"},
                     {SIGABRT, "aborted"}};

static struct sigaction former_actions[PX_COUNT(fatal_signals)];

/* Does nothing unless a contender's code is running. The heap may be damaged, so this makes only
 * calls that are safe in a signal handler. The launcher then ends the other ranks. */
static void blame_contender(const char *words) {
    const char *name = px_running_contender();
    if (!name) {
        return;
    }
    const char *const advice =
        "; the finished rounds are kept. Build it with -g, and run the same command under gdb\n";
    const char *const pieces[] = {"parexp-mpi: contender ", name, " ", words, advice};
    char line[1024];
    size_t length = 0;
    for (size_t i = 0; i < PX_COUNT(pieces); i++) {
        const size_t size = strnlen(pieces[i], 400);
        memcpy(line + length, pieces[i], size);
        length += size;
    }
    const ssize_t written = write(STDERR_FILENO, line, length);
    (void)written;
    _exit(PX_FAILED);
}

static void on_fatal_signal(int number) {
    for (size_t i = 0; i < PX_COUNT(fatal_signals); i++) {
        if (fatal_signals[i].number == number) {
            blame_contender(fatal_signals[i].words);
            sigaction(number, &former_actions[i], NULL);
        }
    }
    raise(number);
}

static void on_exit_call(void) {
    blame_contender("called exit");
}

static void watch_for_crashes(void) {
    static char stack[1 << 16]; /* for a contender that has overflowed its own */
    const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < PX_COUNT(fatal_signals); i++) {
        sigaction(fatal_signals[i].number, &action, &former_actions[i]);
    }
    atexit(on_exit_call);
}

typedef struct {
    char *items[PX_MAX_CONTENDERS];
    size_t count;
    bool may_repeat; /* a build raced against itself shows the noise */
} path_list;

static bool read_path(void *context, char *item, px_error *error) {
    path_list *paths = context;
    for (size_t i = 0; !paths->may_repeat && i < paths->count; i++) {
        if (strcmp(paths->items[i], item) == 0) {
            return true;
        }
    }
    if (paths->count == PX_MAX_CONTENDERS) {
        return px_bad_input(error, "at most %d can race at a time", PX_MAX_CONTENDERS);
    }
    paths->items[paths->count] = strdup(item);
    return paths->items[paths->count++] || px_no_memory(error);
}

static bool load_files(const px_invocation *call, const char *flag, px_origin origin,
                       px_error *error) {
    path_list paths = {.may_repeat = origin == PX_BUILD};
    bool ok =
        !px_arg(&call->args, flag) || px_arg_items(&call->args, flag, "", read_path, &paths, error);
    ok = px_world_agree(call->world, ok, error) &&
         px_contenders_load(call->world, origin, paths.items, paths.count, error);
    for (size_t i = 0; i < paths.count; i++) {
        (free)(paths.items[i]); /* the C library's memory, so not through SimGrid's macro */
    }
    return ok;
}

static bool read_library(void *context, char *item, px_error *error) {
    (void)context;
    for (char *letter = item; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    return px_library_choose(item, error);
}

bool px_arg_contenders(const px_invocation *call, px_error *error) {
    const px_world *world = call->world;
    const px_args *args = &call->args;
    px_error warning = {0};
    if (!px_libraries_load(&warning) && world->rank == 0) {
        px_say("warning: %s", warning.message);
    }
    if (px_arg(args, "against") && world->simulated) {
        return px_bad_input(
            error, "the simulator cannot time the builds of --against; run it under a real MPI");
    }
    /* Simulated ranks share one process, and its handlers belong to the simulator. */
    if (px_arg(args, "contender") && !world->simulated) {
        watch_for_crashes();
    }
    const bool ok = !px_arg(args, "libraries") ||
                    px_arg_items(args, "libraries", "", read_library, NULL, error);
    return px_world_agree(world, ok, error) && load_files(call, "contender", PX_CONTENDER, error) &&
           load_files(call, "against", PX_BUILD, error);
}
