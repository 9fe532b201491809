/* The paths that the lanes' templates take with IFMA, in plain C, so that any machine tests them.
 */
#define NATIVE_PRODUCTS 1
#include "arith/lanes/vector/portable.h"

#include "arith/lanes/templates/all.h"
#include "arith/lanes/templates/tabled.h"
#include "lane_batches.h"

DEFINE_MONTGOMERY(10)
DEFINE_TABLED(8, 16)
DEFINE_TABLED(7, 21)

static const px_lane_montgomery tens[] = {MONTGOMERY(10), {0}};
static const px_lane_montgomery tabled[] = {TABLED(16), TABLED(21), {0}};

const px_lane_arithmetic native_twin = {
    OPERATIONS,   .montgomery = tens,     .karatsuba_square = 72, .karatsuba_product = 40,
    .paired = 40, .tabled_shared = tabled};
