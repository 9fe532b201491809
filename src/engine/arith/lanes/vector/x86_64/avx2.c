/* The arithmetic of four lanes with AVX2 and FMA. */
#include "arith/lanes/arithmetic.h"

#include "arith/lanes/vector/x86_64/avx2.h"

#include "arith/lanes/templates/all.h"

DEFINE_MONTGOMERY(5)
DEFINE_MONTGOMERY(4)

static const px_lane_montgomery montgomery[] = {MONTGOMERY(5), MONTGOMERY(4), {0}};

const px_lane_arithmetic px_arithmetic_avx2 = {OPERATIONS, .montgomery = montgomery,
                                               .karatsuba_square = 30, .karatsuba_product = 20,
                                               .paired = 20};
