/* The fold kernels' numbers: signed digits in base B = 2^width, held in doubles.
 *
 * An element has N digits of magnitude at most D = B/2 + 2^(53 - width) + 1, and is congruent to
 * its value, not reduced. A product's lowest N - 1 digits stay where they are; each higher digit
 * is multiplied by a tabulated power of B modulo m and added to them. digits.c proves that
 * every step is exact and that the result is again an element. */
#ifndef PX_FOLD_DIGITS_H
#define PX_FOLD_DIGITS_H

#include "base/limbs.h"

enum {
    PX_FOLD_LANES = 4,
    PX_FOLD_MAX_STRIDE = 4,
    PX_FOLD_MAX_BITS = 32768,
    PX_FOLD_PAD = 8 /* zeros that a factor needs on either side of its vectors */
};

typedef struct {
    unsigned width;
    size_t digits;       /* N */
    size_t vectors;      /* that hold N digits */
    size_t table_digits; /* of a residue */
    size_t stride;       /* adjacent high digits that share one row of the table: 1, 2 or 4 */
} px_fold_shape;

/* The widest digits that are safe when a product is computed in `shares` pieces. */
px_fold_shape px_fold_shape_for(size_t bits, size_t shares);

/* digits[0 .. count) = x[0 .. n), which must be below B^count / 2. */
void px_fold_split(double *digits, size_t count, unsigned width, const mp_limb_t *x, size_t n);

#endif
