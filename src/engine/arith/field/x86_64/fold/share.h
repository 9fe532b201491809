/* One thread's part of a modular product: some of the columns, and the rows of the table that
 * fold them. The serial kernel has a single share that covers every column. */
#ifndef PX_FOLD_SHARE_H
#define PX_FOLD_SHARE_H

#include "arith/field/x86_64/fold/digits.h"

/* Columns, counted in vectors, with lower.to <= upper.from. Unless they meet, no digit of `lower`,
 * nor its carry, is folded. */
typedef struct {
    px_range lower, upper;
} px_fold_ranges;

typedef struct {
    px_fold_shape shape;
    px_fold_ranges ranges;
    size_t first_folded; /* the lowest digit that is folded */
    size_t pairs;        /* of rows in the table */
    double *a, *b;       /* padded elements, for the factors */
    double *digits;      /* the product's; zero outside the ranges and their carries */
    double *table;
} px_fold_share;

/* Which of the digits that a range of columns yields are folded. */
px_range px_fold_folded_digits(const px_fold_shape *shape, px_range columns);

/* NULL without memory. Release with px_free. */
px_fold_share *px_fold_share_create(const px_fold_shape *shape, px_fold_ranges ranges,
                                    const mpz_t modulus);

/* The rest need round-to-nearest mode. Arrays of columns are aligned and shape.vectors long. */

/* Writes the digits of a range of columns, and in vector `to` the two that it carries out. The
 * factors are padded elements. If they are the same pointer, half the work is saved. */
void px_fold_product(double *digits, const double *a, const double *b, const px_fold_shape *shape,
                     px_range range);

/* The share's part of share->a * b modulo m, as columns without carries. b is either factor. */
void px_fold_share_multiply(px_fold_share *share, double *columns, const double *b);

/* share->a = the element that `count` arrays of columns, `spacing` doubles apart, add up to. */
void px_fold_share_gather(px_fold_share *share, const double *columns, size_t count,
                          size_t spacing);

#endif
