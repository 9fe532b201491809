#include "base/clock.h"

#include <time.h>

#ifdef PX_SIMULATED
#undef clock_gettime /* SMPI's replacement reads the simulated clock */
#endif

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double px_real_seconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double px_thread_seconds(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void px_sleep(double seconds) {
    const time_t whole = (time_t)seconds;
    const struct timespec span = {whole, (long)(1e9 * (seconds - (double)whole))};
    px_clock_catch_up();
    nanosleep(&span, NULL);
}

#ifndef PX_SIMULATED /* otherwise in bench/simulate/clock.c */
double px_now(void) {
    return px_real_seconds();
}
#endif
