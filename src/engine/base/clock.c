#include "base/clock.h"

#include <time.h>

#ifdef PX_SIMULATED
#include <mpi.h>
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
 * burst is timed here. SMPI gives each rank its own copy of these variables. */
static double burst_start, burst_start_on_cpu, uncharged;

/* The simulated seconds that a real second of computation takes on this rank's host. */
static double host_pace(void) {
    static double pace;
    if (pace == 0) {
        const double real = 1e-3;
        const double before = MPI_Wtime();
        smpi_execute(real);
        pace = (MPI_Wtime() - before) / real;
    }
    return pace;
}

/* The wall clock also counts other programs' turns on this core, and the CPU clock its own slow
 * reading. The smaller of the two counts neither. */
static void end_burst(void) {
    if (burst_start > 0) {
        const double wall = px_real_seconds() - burst_start;
        const double on_cpu = read_clock(CLOCK_THREAD_CPUTIME_ID) - burst_start_on_cpu;
        uncharged += on_cpu > 0 && on_cpu < wall ? on_cpu : wall;
    }
}

void px_clock_suspend(void) {
    end_burst();
    smpi_execute(uncharged);
    uncharged = 0;
}

void px_clock_resume(void) {
    burst_start_on_cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    burst_start = px_real_seconds();
}

/* Charging costs a step of the whole simulation, so it waits for the next message. */
double px_now(void) {
    end_burst();
    const double pace = host_pace();
    const double now = MPI_Wtime() + pace * uncharged;
    px_clock_resume();
    return now;
}
#else
double px_now(void) {
    return px_real_seconds();
}
#endif
