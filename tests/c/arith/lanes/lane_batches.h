/* Batches of requests for the lanes, checked against GMP and the affine reference code. */
#ifndef TESTS_LANE_BATCHES_H
#define TESTS_LANE_BATCHES_H

#include "arith/lanes/lanes.h"

typedef struct {
    px_domain domains[PX_LANES_MAX_REQUESTS]; /* request i starts in domain i */
    px_request requests[PX_LANES_MAX_REQUESTS];
} lane_batch;

/* cmocka's fixtures, which make each test's state a lane_batch. */
int lane_batch_set_up(void **state);
int lane_batch_tear_down(void **state);

extern const struct px_lane_arithmetic native_twin;

/* Both portable twins and each kernel that this processor runs. Ends with NULL. */
const px_lanes_kernel *const *usable_lanes(void);

/* Runs the first `count` requests on every usable kernel, set up for `like`: into results of their
 * own, and again over their bases. Checks every result, that a request that is left out is
 * untouched, and that GMP allocates nothing. Returns the mask of the requests that any kernel left
 * out. */
uint64_t check_lanes(const lane_batch *batch, size_t count, const px_domain *like);

/* Checks that the first `count` requests end once they are cancelled, with k made too long to wait
 * for. */
void check_lanes_stop(lane_batch *batch, size_t count);

/* True if PAREXP_TEST_FULL=1 asks for the long checks. */
bool full_lane_tests(void);

#endif
