/* The latency between two nodes. */
#ifndef PX_LINKS_H
#define PX_LINKS_H

#include "comm/comm.h"
#include "survey/spans.h"

/* A node meets at most PX_LINK_ROUNDS others, so the work grows linearly with the node count. */
enum { PX_LINK_ROUNDS = 8, PX_LINK_SIZES = 3 };

extern const size_t px_link_bytes[PX_LINK_SIZES];

/* Pointer-free. */
typedef struct {
    int partner; /* a rank; negative where there is nothing to report */
    uint64_t trips[PX_LINK_SIZES];
    px_span_summary one_way[PX_LINK_SIZES];
} px_link;

/* Both partners call this; the lower rank gets the report. `spans` is empty scratch. */
px_link px_link_measure(const px_comm *comm, int partner, px_spans *spans);

#endif
