/* A summary of any number of measured times, in bounded memory. */
#ifndef PX_TIMINGS_H
#define PX_TIMINGS_H

#include "base/rng.h"

enum { PX_TIMINGS_KEPT = 4096 };

/* Start from {0}. Past PX_TIMINGS_KEPT, the median is that of a uniform sample. */
typedef struct {
    uint64_t count;
    double total, fastest;
    px_rng rng;
    double kept[PX_TIMINGS_KEPT];
} px_timings;

typedef struct {
    double fastest, median, mean;
} px_timing_summary;

void px_timings_add(px_timings *timings, double seconds);

/* Summarises at least one time, and empties the collection. */
px_timing_summary px_timings_take(px_timings *timings);

#endif
