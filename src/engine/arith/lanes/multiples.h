/* kP on a prime curve in the lanes. The contracts are those of lanes.h. */
#ifndef PX_LANES_MULTIPLES_H
#define PX_LANES_MULTIPLES_H

#include "arith/lanes/arithmetic.h"
#include "arith/lanes/lanes.h"

typedef struct px_lane_multiples px_lane_multiples;

/* NULL if memory is short. */
px_lane_multiples *px_lane_multiples_create(const px_lane_arithmetic *arithmetic,
                                            const px_domain *curve);
void px_lane_multiples_destroy(px_lane_multiples *multiples);
uint64_t px_lane_multiples_run(px_lane_multiples *multiples, px_value *const *results,
                               const px_request *const *requests, size_t count, px_cancel *cancel);

#endif
