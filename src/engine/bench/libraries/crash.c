/* Names the user's contender whose code was running when the program crashed or exited. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/libraries/built_in.h"

static const char *_Atomic running_contender;

void px_set_running_contender(const char *name) {
    atomic_store_explicit(&running_contender, name, memory_order_relaxed);
}

static const char *const fatal_words[NSIG] = {
    [SIGSEGV] = "crashed with a segmentation fault",
    [SIGBUS] = "crashed with a bus error",
    [SIGILL] = "crashed on an illegal instruction",
    [SIGTRAP] = "crashed on a trap",
    [SIGFPE] = "crashed with an arithmetic error, such as a division by zero",
    [SIGABRT] = "aborted"};

static struct sigaction former_actions[NSIG];

/* Does nothing unless a contender's code is running. The heap may be damaged, so this makes only
 * calls that are safe in a signal handler. The launcher then ends the other ranks. */
static void blame_contender(const char *words) {
    const char *name = running_contender;
    if (!name) {
        return;
    }
    const char *const advice =
        "; the finished rounds are kept. Build it with -g, and run the same command under gdb\n";
    const char *const pieces[] = {"parexp-mpi: contender ", name, " ", words, advice};
    char line[1024] = "";
    for (size_t i = 0; i < PX_COUNT(pieces); i++) {
        strncat(line, pieces[i], 400);
    }
    const ssize_t written = write(STDERR_FILENO, line, strlen(line));
    (void)written;
    _exit(PX_FAILED);
}

static void on_fatal_signal(int number) {
    blame_contender(fatal_words[number]);
    sigaction(number, &former_actions[number], NULL);
    raise(number);
}

static void on_exit_call(void) {
    blame_contender("called exit");
}

void px_watch_for_crashes(void) {
    static char stack[1 << 16]; /* for a contender that has overflowed its own */
    const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (int number = 1; number < NSIG; number++) {
        sigaction(number, fatal_words[number] ? &action : NULL, &former_actions[number]);
    }
    atexit(on_exit_call);
}
