#include "survey/spans.h"

#include <stdlib.h>

void px_spans_add(px_spans *spans, double seconds) {
    const uint64_t seen = spans->count++;
    const uint64_t slot = seen < PX_SPANS_KEPT ? seen : px_rng_next(&spans->rng) % spans->count;
    if (slot < PX_SPANS_KEPT) {
        spans->kept[slot] = seconds;
    }
    spans->fastest = seen == 0 ? seconds : PX_MIN(spans->fastest, seconds);
    spans->total += seconds;
}

static int by_length(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

px_span_summary px_spans_take(px_spans *spans) {
    const size_t kept = PX_MIN(spans->count, PX_SPANS_KEPT);
    qsort(spans->kept, kept, sizeof spans->kept[0], by_length);
    const px_span_summary summary = {spans->fastest, spans->kept[kept / 2],
                                     spans->total / (double)spans->count};
    spans->count = 0;
    spans->total = 0;
    return summary;
}
