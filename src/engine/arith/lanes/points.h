/* Points of a prime curve in the lanes.
 *
 * The formulas keep w = 2y in place of y, which spares a doubling its factors of two. They have no
 * special cases: a sum of equal or opposite points, or one with infinity, has Z = 0, and so has
 * everything that is computed from it. */
#ifndef PX_LANES_POINTS_H
#define PX_LANES_POINTS_H

#include "arith/curve/domain.h"
#include "arith/lanes/field.h"

typedef struct {
    px_lane_field field;
    enum { PX_LANE_A_ANY, PX_LANE_A_ZERO, PX_LANE_A_MINUS_3 } shape;
    px_lane_element minus_a, half;
} px_lane_curve;

/* x and w are at most 2, in the units of field.h. */
typedef struct {
    px_lane_element x, w;
} px_lane_affine;

/* The point x = X/Z^2, w = W/Z^3. X is below 2, W below 4 and Z below 1.4. */
typedef struct {
    px_lane_element x, w, z;
} px_lane_jacobian;

typedef struct {
    px_lane_affine point;
    unsigned present; /* a mask of the lanes that are not at infinity */
} px_lane_term;

/* A sum in Jacobian coordinates. It moves between two places, since an addition needs both.
 * It starts with `point` at one of them, and no lane present. */
typedef struct {
    px_lane_jacobian places[2], *point;
    unsigned present;
} px_lane_total;

void px_lane_curve_init(px_lane_curve *curve, const px_lane_arithmetic *arithmetic,
                        const px_domain *domain);

/* r = the finite points, one for each lane. */
void px_lane_encode_points(const px_lane_curve *curve, px_lane_affine *r,
                           const px_value *const *points);
/* results[i] = lane i of p. A lane whose result is NULL is skipped. */
void px_lane_decode_points(const px_lane_curve *curve, px_value *const *results,
                           const px_lane_affine *p);

/* p = 2^times p */
void px_lane_double(const px_lane_curve *curve, px_lane_jacobian *p, unsigned times);
/* Adds a term to the sum. Its Z is z, or 1 if that is NULL. */
void px_lane_add_term(const px_lane_curve *curve, px_lane_total *sum, const px_lane_term *t,
                      const px_lane_element *z);
/* r and z = the sum's coordinates, with `absent_z` for the Z of infinity. */
void px_lane_take_total(const px_lane_field *f, px_lane_affine *r, px_lane_element *z,
                        const px_lane_total *sum, const px_lane_element *absent_z);

/* r = (x s^2, w s^3), for x below 2, w below 4 and s below 2. */
void px_lane_scale(const px_lane_curve *curve, px_lane_affine *r, const px_lane_element *x,
                   const px_lane_element *w, const px_lane_element *s);

/* A multiple of a point whose Z is not kept: the next multiple's Z is `ratio` times as large. */
typedef struct {
    px_lane_element x, w, ratio;
} px_lane_multiple;

/* r[i] = (i + 2) p for i < count, where count >= 1. z = the Z of the last, below 2. */
void px_lane_small_multiples(const px_lane_curve *curve, px_lane_multiple *r, px_lane_element *z,
                             const px_lane_affine *p, size_t count);

#endif
