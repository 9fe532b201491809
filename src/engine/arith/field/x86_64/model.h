/* The critical path of the threaded kernels that multiply digits and exchange them once. */
#ifndef PX_DIGIT_MODEL_H
#define PX_DIGIT_MODEL_H

#include "arith/field/field.h"

/* The digit products in the vectors `from` to `to` - 1 of a product of two different numbers. */
static inline size_t px_column_terms(size_t digits, size_t lanes, size_t from, size_t to) {
    size_t terms = 0;
    for (size_t column = lanes * from; column < PX_MIN(lanes * to, 2 * digits - 1); column++) {
        terms += PX_MIN(column + 1, 2 * digits - 1 - column);
    }
    return terms;
}

/* A product of two digits counts as the fraction of a limb product that it covers. */
static inline px_kernel_model px_digit_model(size_t bits, size_t terms, unsigned digit_bits) {
    const double n = (double)px_limbs_for(bits);
    const double fraction = digit_bits / (double)GMP_NUMB_BITS;
    return (px_kernel_model){.path = (double)terms * fraction * fraction,
                             .serial = 2 * n * n + n,
                             .synchronisations = 1};
}

#endif
