/* The digits of a product or a square, for any range of its columns. */
#ifndef PX_FOLD_PRODUCT_H
#define PX_FOLD_PRODUCT_H

#include "arith/field/x86_64/fold/digits.h"

/* from <= i < to. A range of columns is counted in vectors. */
typedef struct {
    size_t from, to;
} px_fold_range;

static inline size_t px_fold_product_vectors(const px_fold_shape *shape) {
    return px_ceil_div(2 * shape->digits, PX_FOLD_LANES);
}

/* Writes the range's digits, and in vector `to` the two that it carries out. The factors are
 * padded elements. If they are the same pointer, half the work is saved. */
void px_fold_product(double *digits, const double *a, const double *b, const px_fold_shape *shape,
                     px_fold_range range);

#endif
