/* The two kinds of px_lanes: modular exponentiation, and kP on a prime curve. */
#ifndef PX_LANES_KINDS_H
#define PX_LANES_KINDS_H

#include "arith/lanes/arithmetic.h"
#include "arith/lanes/lanes.h"

/* The first member of each kind's own state. */
struct px_lanes {
    /* What requests are sorted by, or 0 for one that is left out. */
    uint64_t (*length)(const px_lanes *lanes, const px_request *request);
    /* px_lanes_run on sorted requests, within the arithmetic's `enter`. */
    uint64_t (*run)(px_lanes *lanes, px_value *const *results, const px_request *const *requests,
                    size_t count);
    const px_lane_arithmetic *arithmetic;
    px_poller poller;
};

/* The fixed window with the fewest operations, where an entry costs about as much as an addition.
 * Signed digits give one more bit from the same table. */
static inline unsigned px_fixed_window(size_t bits, bool is_signed, size_t most_entries) {
    unsigned window = 1 + is_signed;
    for (size_t entries = 2;
         entries < most_entries && entries + bits / (window + 1) < bits / window; entries *= 2) {
        window++;
    }
    return window;
}

/* NULL if memory is short. */
px_lanes *px_lane_powers_create(const px_lane_arithmetic *arithmetic, size_t bits);
px_lanes *px_lane_multiples_create(const px_lane_arithmetic *arithmetic, const px_domain *curve);

#endif
