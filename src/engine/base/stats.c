#include "base/stats.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The largest k such that fewer than k of n values fall below the median at most 2.5% of the
 * time. The binomial terms are summed as logarithms, since 2^-n underflows. */
static size_t interval_rank(size_t n) {
    double log_term = -(double)n * log(2);
    double tail = exp(log_term);
    size_t k = 0;
    while (tail <= 0.025) {
        k++;
        log_term += log((double)(n - k + 1) / (double)k);
        tail += exp(log_term);
    }
    return k;
}

px_estimate px_median(double *values, size_t count) {
    if (count == 0) {
        return (px_estimate){NAN, NAN, NAN};
    }
    qsort(values, count, sizeof *values, compare_doubles);
    const size_t k = interval_rank(count);
    return (px_estimate){(values[(count - 1) / 2] + values[count / 2]) / 2, k ? values[k - 1] : NAN,
                         k ? values[count - k] : NAN};
}
