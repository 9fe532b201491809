/* Two lanes in plain C. vector.h describes the operations. */
#ifndef PX_LANES_PORTABLE_H
#define PX_LANES_PORTABLE_H

#define WIDTH 2
#define TARGET
#define PORTABLE
#include "arith/lanes/vector/integer.h"

/* The twin takes the templates' paths for AVX2. The tests compile those for IFMA too. */
#ifndef NATIVE_PRODUCTS
#define NATIVE_PRODUCTS 0
#endif

PRIMITIVE factor low_factor(vector v) {
    return v & PX_DIGIT_MASK;
}

PRIMITIVE factor low_product(vector v, factor a) {
    return (v * a) & PX_DIGIT_MASK;
}

PRIMITIVE void add_high(column *high, factor a, factor b) {
    high->sum += (vector){(px_word)((__uint128_t)a[0] * b[0] >> PX_DIGIT_BITS),
                          (px_word)((__uint128_t)a[1] * b[1] >> PX_DIGIT_BITS)};
}

PRIMITIVE void add_product(column *low, column *high, factor a, factor b) {
    low->sum += low_product(a, b);
    add_high(high, a, b);
}

PRIMITIVE void transpose(vector *v) {
    const vector first = {v[0][0], v[1][0]};
    v[1] = (vector){v[0][1], v[1][1]};
    v[0] = first;
}

#endif
