/* A summary of any number of timed spans, in bounded memory. */
#ifndef PX_SPANS_H
#define PX_SPANS_H

#include "base/rng.h"

enum { PX_SPANS_KEPT = 4096 };

/* Start from {0}. Past PX_SPANS_KEPT, the median is that of a uniform sample. */
typedef struct {
    uint64_t count;
    double total, fastest;
    px_rng rng;
    double kept[PX_SPANS_KEPT];
} px_spans;

typedef struct {
    double fastest, median, mean;
} px_span_summary;

void px_spans_add(px_spans *spans, double seconds);

/* Summarises at least one span, and empties the collection. */
px_span_summary px_spans_take(px_spans *spans);

#endif
