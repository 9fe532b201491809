#include <signal.h>
#include <stdatomic.h>

#include "record/record.h"

static atomic_bool requested;

static void request_stop(int signal_number) {
    (void)signal_number;
    atomic_store(&requested, true);
}

void px_stop_watch(void) {
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

bool px_stop_requested(void) {
    return atomic_load(&requested);
}
