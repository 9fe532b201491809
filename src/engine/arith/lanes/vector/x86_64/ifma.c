/* The arithmetic of eight lanes with AVX-512 IFMA. */
#include "arith/lanes/arithmetic.h"

#include "arith/lanes/vector/x86_64/ifma.h"

#include "arith/lanes/templates/all.h"
#include "arith/lanes/templates/tabled.h"

DEFINE_MONTGOMERY(10)
DEFINE_MONTGOMERY(8)
DEFINE_MONTGOMERY(5)
DEFINE_MONTGOMERY(3)
DEFINE_TABLED(6, 12)
DEFINE_TABLED(7, 14)
DEFINE_TABLED(8, 16)
DEFINE_TABLED(7, 21)
DEFINE_TABLED(9, 27)
DEFINE_TABLED(8, 32)

static const px_lane_montgomery montgomery[] = {
    MONTGOMERY(10), MONTGOMERY(8), MONTGOMERY(5), MONTGOMERY(3), {0}};
static const px_lane_montgomery tabled[] = {TABLED(12), TABLED(14), TABLED(16), TABLED(21),
                                            TABLED(27), TABLED(32), {0}};

const px_lane_arithmetic px_arithmetic_ifma = {
    OPERATIONS,
    .montgomery = montgomery,
    .karatsuba_square = 72,
    .karatsuba_product = 40,
    .paired = 40,
    .tabled_shared = tabled,
    .narrow = {{px_ifma_pairs, &px_arithmetic_portable}, {px_ifma_fours, &px_arithmetic_avx2}}};
