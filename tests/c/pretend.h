/* A made-up machine under the engine, so that a test reaches the same paths whatever the real cores
 * and their load. The linker wraps the functions that pretend.c names. */
#ifndef TESTS_PRETEND_H
#define TESTS_PRETEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set between calls. */
extern struct pretence {
    uint64_t seed;    /* of the kernels' costs */
    bool ample_cores; /* every rank and thread has a core */
    double tick;     /* the most seconds by which reading the clock moves it on; 0 for a calm one */
    double slowness; /* the share by which this rank is measured to be slower than a sound one */
    double step_seconds; /* of one request on a table outside the lanes, or of one term of an MSM */
    bool eager_polling;  /* every poll asks the stop test */
    long failing;        /* the allocation that fails, counted from 1; 0 for none */
} pretend;

/* The engine's blocks of memory that have not been freed. */
long blocks_in_use(void);
/* How many such steps this rank has computed. */
long steps_computed(void);
/* How often a kernel has been timed. */
long kernels_timed(void);

#endif
