#include "survey/core/timings.h"

#include "base/stats.h"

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

px_timing_summary px_timings_take(px_timings *timings) {
    const size_t kept = PX_MIN(timings->count, PX_TIMINGS_KEPT);
    const px_timing_summary summary = {timings->fastest, px_median(timings->kept, kept).median,
                                       timings->total / (double)timings->count};
    timings->count = 0;
    timings->total = 0;
    return summary;
}
