/* The arithmetic of eight lanes with AVX-512 IFMA. */
#include "arith/lanes/arithmetic.h"

#if defined(__x86_64__)
#include "arith/lanes/vector/ifma.h"

#include "arith/lanes/templates/all.h"

DEFINE_MONTGOMERY(10)
DEFINE_MONTGOMERY(8)
DEFINE_MONTGOMERY(5)
DEFINE_MONTGOMERY(3)

static const px_lane_montgomery montgomery[] = {
    MONTGOMERY(10), MONTGOMERY(8), MONTGOMERY(5), MONTGOMERY(3), {0}};

const px_lane_arithmetic px_arithmetic_ifma = {OPERATIONS, .montgomery = montgomery,
                                               .karatsuba_square = 72, .karatsuba_product = 40,
                                               .paired = 40};
#endif
