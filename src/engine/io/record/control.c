/* How a user or a job script stops a run, and learns how far it has come. */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/record/record.h"

enum { FILE_MODE = 0666 };
static const double SECONDS_BETWEEN_LOOKS = 0.1;

static atomic_bool requested;
static const char *stop_file;

static void request_stop(int signal_number) {
    (void)signal_number;
    atomic_store(&requested, true);
}

void px_stop_watch(bool waking) {
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = waking ? 0 : SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

void px_stop_watch_file(void) {
    stop_file = getenv("PAREXP_STOP_FILE");
}

bool px_stop_requested(void) {
    static _Thread_local double next_look;
    if (stop_file && px_real_seconds() >= next_look) {
        if (access(stop_file, F_OK) == 0) {
            atomic_store(&requested, true);
        }
        next_look = px_real_seconds() + SECONDS_BETWEEN_LOOKS;
    }
    return atomic_load(&requested);
}

/* The file stays open, so that a round costs no trip to a file server. A failure is harmless: the
 * script then repeats rounds, and the analysis takes each of them once. */
void px_progress_record(size_t rounds) {
    static int file = -1;
    const char *path = getenv("PAREXP_PROGRESS_FILE");
    if (path && file < 0) {
        file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, FILE_MODE);
    }
    if (file >= 0 && lseek(file, 0, SEEK_SET) == 0) {
        dprintf(file, "%zu\n", rounds);
    }
}
