/* The arithmetic of two lanes in plain C. */
#include "arith/lanes/vector/portable.h"

#include "arith/lanes/templates/all.h"

DEFINE_MONTGOMERY(10)
DEFINE_MONTGOMERY(8)
DEFINE_MONTGOMERY(5)
DEFINE_MONTGOMERY(3)

static const px_lane_montgomery montgomery[] = {
    MONTGOMERY(10), MONTGOMERY(8), MONTGOMERY(5), MONTGOMERY(3), {0}};

const px_lane_arithmetic px_arithmetic_portable = {OPERATIONS, .montgomery = montgomery,
                                                   .karatsuba_square = 20, .karatsuba_product = 16,
                                                   .paired = 20};
