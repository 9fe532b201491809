/* The one clock that every measurement reads. */
#ifndef PX_CLOCK_H
#define PX_CLOCK_H

/* Monotonic seconds; simulated seconds in the SimGrid build. */
double px_now(void);

/* Monotonic seconds of the host, in every build: for time limits. */
double px_real_seconds(void);

/* The processor time that the host has given to this thread, in every build. */
double px_thread_seconds(void);

void px_sleep(double seconds);

/* Call this before an MPI call. The SimGrid build then lets the simulated time pass that this rank
 * has computed for; the ordinary build does nothing. */
#ifdef PX_SIMULATED
void px_clock_catch_up(void);
#else
static inline void px_clock_catch_up(void) {
}
#endif

#endif
