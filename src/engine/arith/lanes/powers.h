/* Modular exponentiation in the lanes. The contracts are those of lanes.h. */
#ifndef PX_LANES_POWERS_H
#define PX_LANES_POWERS_H

#include "arith/lanes/arithmetic.h"
#include "arith/lanes/lanes.h"

typedef struct px_lane_powers px_lane_powers;

/* For odd moduli of at most `bits` bits. NULL if memory is short. */
px_lane_powers *px_lane_powers_create(const px_lane_arithmetic *arithmetic, size_t bits);
void px_lane_powers_destroy(px_lane_powers *powers);
uint64_t px_lane_powers_run(px_lane_powers *powers, px_value *const *results,
                            const px_request *const *requests, size_t count, px_cancel *cancel);

#endif
