#ifndef PX_STATS_H
#define PX_STATS_H

#include "bench/bench.h"

/* The median, with the distribution-free 95% interval that order statistics give from six values
 * up. Sorts the values. */
px_estimate px_median(double *values, size_t count);

#endif
