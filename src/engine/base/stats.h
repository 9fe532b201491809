/* The one median that the engine uses. */
#ifndef PX_STATS_H
#define PX_STATS_H

#include <stddef.h>

typedef struct {
    double median, low, high; /* with its 95% interval; NAN where there is none */
} px_estimate;

/* The median, with the distribution-free 95% interval that order statistics give from six values
 * up. Sorts the values. */
px_estimate px_median(double *values, size_t count);

#endif
