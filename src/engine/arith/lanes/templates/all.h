/* Compiles the arithmetic for the vector header that was included first. */
#include "arith/lanes/templates/montgomery.h"
#include "arith/lanes/templates/primes.h"
#include "arith/lanes/templates/rows.h"

/* The members of a px_lane_arithmetic that every instruction set fills alike. */
#define OPERATIONS                                                                                 \
    .width = WIDTH, .enter = enter, .leave = leave, .gather = gather, .scatter = scatter,          \
    .swap_lanes = swap_lanes, .repack = repack, .to_factors = to_factors, .primes = primes
