/* Preloaded into parexp-mpi, this gives it a clock and a machine that the test decides.
 *
 * Each reading of a thread's clock takes PRETEND_STEP nanoseconds, so every request lasts exactly
 * that long, and the thread has run for PRETEND_SHARE of the time. PRETEND_IDLE is the share of all
 * CPUs' time that /proc/stat counts as idle. A file below the folder PRETEND_ROOT stands in for the
 * one with the same path. The libraries of MPI still see the real machine. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BILLION = 1000000000 };

static _Thread_local long long nanoseconds;

static double setting(const char *name, double otherwise) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : otherwise;
}

static bool is_engine(const void *caller) {
    Dl_info found;
    return dladdr(caller, &found) && strstr(found.dli_fname, "parexp-mpi");
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (!is_engine(__builtin_return_address(0))) {
        int (*real)(clockid_t, struct timespec *) = dlsym(RTLD_NEXT, "clock_gettime");
        return real(clock, time);
    }
    const double share = clock == CLOCK_THREAD_CPUTIME_ID ? setting("PRETEND_SHARE", 1) : 1;
    nanoseconds += (long long)setting("PRETEND_STEP", 50000);
    const long long now = (long long)((double)nanoseconds * share);
    *time = (struct timespec){now / BILLION, now % BILLION};
    return 0;
}

FILE *fopen(const char *path, const char *mode) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    static char text[4096];
    const bool engine = is_engine(__builtin_return_address(0));
    if (engine && strcmp(path, "/proc/stat") == 0) {
        static double ticks;
        ticks += 1e6;
        const double idle = ticks * setting("PRETEND_IDLE", 1);
        snprintf(text, sizeof text, "cpu  %.0f 0 0 %.0f 0 0 0 0 0 0\n", ticks - idle, idle);
        return fmemopen(text, strlen(text), "r");
    }
    char other[4096];
    const char *root = getenv("PRETEND_ROOT");
    snprintf(other, sizeof other, "%s%s", root ? root : "", path);
    FILE *file = engine && root ? real(other, mode) : NULL;
    return file ? file : real(path, mode);
}
