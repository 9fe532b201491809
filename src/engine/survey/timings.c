#include "survey/timings.h"

#include <stdlib.h>

void px_timings_add(px_timings *timings, double seconds) {
    const uint64_t seen = timings->count++;
    const uint64_t slot =
        seen < PX_TIMINGS_KEPT ? seen : px_rng_next(&timings->rng) % timings->count;
    if (slot < PX_TIMINGS_KEPT) {
        timings->kept[slot] = seconds;
    }
    timings->fastest = seen == 0 ? seconds : PX_MIN(timings->fastest, seconds);
    timings->total += seconds;
}

static int by_length(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

px_timing_summary px_timings_take(px_timings *timings) {
    const size_t kept = PX_MIN(timings->count, PX_TIMINGS_KEPT);
    qsort(timings->kept, kept, sizeof timings->kept[0], by_length);
    const px_timing_summary summary = {timings->fastest, timings->kept[kept / 2],
                                       timings->total / (double)timings->count};
    timings->count = 0;
    timings->total = 0;
    return summary;
}
