/* Timing an adder, for the planner of sums. */
#ifndef PX_MEASURE_ADDERS_H
#define PX_MEASURE_ADDERS_H

#include "plan/sums.h"

/* False if memory is short. */
bool px_time_adder(px_adder_costs *costs, px_adder *adder, const px_domain *domain);

#endif
