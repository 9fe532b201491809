/* Preloaded into parexp-mpi, this gives it a clock and a machine that the test decides.
 *
 * Each reading of a thread's clock takes one step, so every request lasts exactly that long. The
 * thread has run for PRETEND_SHARE of that time, by default all of it. A file below the folder
 * PRETEND_ROOT stands in for the one with the same path, and no CPU is idle by /proc/uptime if
 * PRETEND_BUSY is set. The libraries of MPI still see the real machine. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEP_NANOSECONDS = 50000, BILLION = 1000000000 };

static _Thread_local long long nanoseconds;

static bool is_engine(const void *caller) {
    Dl_info found;
    return dladdr(caller, &found) && strstr(found.dli_fname, "parexp-mpi");
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (!is_engine(__builtin_return_address(0))) {
        int (*real)(clockid_t, struct timespec *) = dlsym(RTLD_NEXT, "clock_gettime");
        return real(clock, time);
    }
    const char *share = clock == CLOCK_THREAD_CPUTIME_ID ? getenv("PRETEND_SHARE") : NULL;
    nanoseconds += STEP_NANOSECONDS;
    const long long now = (long long)((double)nanoseconds * (share ? strtod(share, NULL) : 1));
    *time = (struct timespec){now / BILLION, now % BILLION};
    return 0;
}

FILE *fopen(const char *path, const char *mode) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    static char text[4096];
    const bool engine = is_engine(__builtin_return_address(0));
    if (engine && strcmp(path, "/proc/uptime") == 0) {
        static int idle;
        idle += getenv("PRETEND_BUSY") ? 0 : 1000;
        return fmemopen(text, (size_t)snprintf(text, sizeof text, "1.00 %d.00\n", idle), "r");
    }
    char other[4096];
    const char *root = getenv("PRETEND_ROOT");
    snprintf(other, sizeof other, "%s%s", root ? root : "", path);
    FILE *file = engine && root ? real(other, mode) : NULL;
    return file ? file : real(path, mode);
}
