/* The one clock that every measurement reads. */
#ifndef PX_CLOCK_H
#define PX_CLOCK_H

/* Monotonic seconds; simulated seconds in the SimGrid build. */
double px_now(void);

/* Monotonic seconds of the host, in every build: for time limits. */
double px_real_seconds(void);

void px_sleep(double seconds);

/* Bracket every MPI call. The SimGrid build charges the simulated clock with the real time
 * that passes outside these brackets; the ordinary build does nothing. */
#ifdef PX_SIMULATED
void px_clock_suspend(void);
void px_clock_resume(void);
#else
static inline void px_clock_suspend(void) {
}
static inline void px_clock_resume(void) {
}
#endif

#endif
