/* Curves, points and groups for tests. */
#ifndef TESTS_CURVE_SAMPLES_H
#define TESTS_CURVE_SAMPLES_H

#include "prime_support.h"

/* Each initialises the curve, with no generator or order, and does not validate it. */
void sample_small_curve(px_domain *curve, px_kind kind, unsigned long modulus, long a, long b);

/* A binary curve with seeded b, and a as given or seeded if negative, on the first irreducible
 * polynomial from a seeded dense one or from t^degree. */
void sample_binary_curve(px_domain *curve, size_t degree, bool dense, int a);

enum { SAMPLE_MAX_POINTS = 160 };

typedef struct {
    size_t count;
    px_value at[SAMPLE_MAX_POINTS]; /* infinity comes first */
} sample_points;

/* Every point of a tiny curve, by trying every x and y. */
void sample_all_points(sample_points *points, const px_domain *curve);
void sample_points_clear(sample_points *points);

/* NULL if this processor cannot run the kernel. */
px_group *sample_group(const px_domain *curve, px_group_config config);

#endif
