/* Timing methods against each other and the libraries, and counting their operations. */
#ifndef PX_BENCH_H
#define PX_BENCH_H

#include "bench/case.h"

typedef struct {
    px_grid grid;
    const char *out;
    double precision;        /* half-width of the median's interval, as a share of it */
    double seconds;          /* per case */
    size_t rounds;           /* if not 0, exactly this many */
    size_t first_round;      /* to continue an interrupted run with the inputs that it had left */
    bool trace;              /* also write trace.csv */
    const char *const *argv; /* ends with NULL */
} px_bench_config;

/* Collective. Only rank 0's configuration is read, and rank 0 records and prints. Every rank
 * returns the same verdict and error. All libraries and contenders that are loaded take part. */
bool px_bench(px_solver *solver, const px_bench_config *config, px_error *error);

/* Not collective. Prints the header and rows of counts.csv: means over `rounds` seeded inputs, on
 * as many virtual ranks as each method asks for. An addition weighs `phi` doublings on the
 * critical path; 0 measures it. */
bool px_count(const px_grid *grid, size_t rounds, double phi, px_error *error);

#endif
