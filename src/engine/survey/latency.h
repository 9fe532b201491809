/* The latency between two nodes. */
#ifndef PX_LATENCY_H
#define PX_LATENCY_H

#include "ranks/comm.h"
#include "survey/timings.h"

/* A node meets at most PX_LINK_ROUNDS others, so the work grows linearly with the node count. */
enum { PX_LINK_ROUNDS = 8, PX_LATENCY_SIZES = 3 };

extern const size_t px_latency_bytes[PX_LATENCY_SIZES];

/* Pointer-free. */
typedef struct {
    int partner; /* a rank; negative where there is nothing to report */
    uint64_t trips[PX_LATENCY_SIZES];
    px_timing_summary one_way[PX_LATENCY_SIZES];
} px_latency;

/* Both partners call this; the lower rank gets the report. `timings` is empty scratch. */
px_latency px_latency_measure(const px_comm *comm, int partner, px_timings *timings);

#endif
