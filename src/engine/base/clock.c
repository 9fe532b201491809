#include "base/clock.h"

#include <time.h>

#ifdef PX_SIMULATED
#include <mpi.h>
#undef clock_gettime /* SMPI's replacement reads the simulated clock */
#endif

double px_real_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void px_sleep(double seconds) {
    const time_t whole = (time_t)seconds;
    const struct timespec span = {whole, (long)(1e9 * (seconds - (double)whole))};
    px_clock_suspend();
    nanosleep(&span, NULL);
    px_clock_resume();
}

#ifdef PX_SIMULATED
/* SMPI's own timing either adds the simulator's overhead to each message or drops short bursts,
 * such as one combining product. So it is switched off (smpi/simulate-computation:no) and every
 * burst is timed here. SMPI gives each rank its own copy of this variable. */
static double burst_start;

void px_clock_suspend(void) {
    if (burst_start > 0) {
        smpi_execute(px_real_seconds() - burst_start);
    }
}

void px_clock_resume(void) {
    burst_start = px_real_seconds();
}

double px_now(void) {
    px_clock_suspend();
    const double now = MPI_Wtime();
    px_clock_resume();
    return now;
}
#else
double px_now(void) {
    return px_real_seconds();
}
#endif
