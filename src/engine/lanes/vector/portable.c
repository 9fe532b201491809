/* The arithmetic of two lanes in plain C. */
#include "lanes/vector/portable.h"

#include "lanes/templates/montgomery.h"
#include "lanes/templates/primes.h"
#include "lanes/templates/rows.h"

DEFINE_MONTGOMERY(10)
DEFINE_MONTGOMERY(8)
DEFINE_MONTGOMERY(5)
DEFINE_MONTGOMERY(3)

static const px_lane_montgomery montgomery[] = {
    MONTGOMERY(10), MONTGOMERY(8), MONTGOMERY(5), MONTGOMERY(3), {0}};

const px_lane_arithmetic px_arithmetic_portable = {.width = WIDTH,
                                                   .enter = enter,
                                                   .leave = leave,
                                                   .gather = gather,
                                                   .scatter = scatter,
                                                   .repack = repack,
                                                   .to_factors = to_factors,
                                                   .montgomery = montgomery,
                                                   .karatsuba_square = 20,
                                                   .karatsuba_product = 16,
                                                   .paired = 20,
                                                   .primes = primes};
