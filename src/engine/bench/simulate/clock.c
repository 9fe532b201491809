/* SMPI's own timing of computation is switched off (smpi/simulate-computation:no), since it would
 * let in the host's noise and the simulator's overhead. Each rank has its own copy of the variables
 * here. */
#include <mpi.h>

#include "base/clock.h"
#include "bench/simulate/costs.h"

/* Recoding, packing, queues and the like are charged by the basic block: about two cycles. */
static const double BLOCK_SECONDS = 0.6e-9;
static const double CLOCK_READING_SECONDS = 20e-9;

uint64_t px_unpaid_blocks;
static double unpaid_seconds;

/* Code that is compiled with -fsanitize-coverage=trace-pc calls this in every basic block. */
__attribute__((visibility("hidden"))) void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_trace_pc(void) {
    px_unpaid_blocks++;
}

void px_charge(double seconds) {
    unpaid_seconds += seconds;
}

#ifdef PX_SIMULATED
static double unpaid(void) {
    return unpaid_seconds + BLOCK_SECONDS * (double)px_unpaid_blocks;
}

/* The simulated seconds that this rank's host takes for a second of computation. */
static double host_pace(void) {
    static double pace;
    if (pace == 0) {
        const double probe = 1e-3;
        const double before = MPI_Wtime();
        smpi_execute(probe);
        pace = (MPI_Wtime() - before) / probe;
    }
    return pace;
}

void px_clock_catch_up(void) {
    smpi_execute(unpaid());
    unpaid_seconds = 0;
    px_unpaid_blocks = 0;
}

/* Paying takes a step of the whole simulation, so it waits for the next message. */
double px_now(void) {
    const double pace = host_pace();
    px_charge(CLOCK_READING_SECONDS);
    return MPI_Wtime() + pace * unpaid();
}
#endif
