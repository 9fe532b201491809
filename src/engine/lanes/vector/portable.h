/* Two lanes in plain C. vector.h describes the operations. */
#ifndef PX_LANES_PORTABLE_H
#define PX_LANES_PORTABLE_H

#define WIDTH 2
#define TARGET
#define PORTABLE
#include "lanes/vector/vector.h"

typedef vector factor;
typedef vector column;
enum { DIGITS_ARE_FACTORS = 1 };

PRIMITIVE factor to_factor(vector v) {
    return v & PX_DIGIT_MASK;
}

PRIMITIVE vector from_factor(factor a) {
    return a;
}

PRIMITIVE column to_column(vector v) {
    return v;
}

PRIMITIVE vector total(column c) {
    return c;
}

PRIMITIVE factor low_product(factor a, factor b) {
    return (a * b) & PX_DIGIT_MASK;
}

PRIMITIVE void add_high(column *high, factor a, factor b) {
    *high += (vector){(px_word)((__uint128_t)a[0] * b[0] >> PX_DIGIT_BITS),
                      (px_word)((__uint128_t)a[1] * b[1] >> PX_DIGIT_BITS)};
}

PRIMITIVE void add_product(column *low, column *high, factor a, factor b) {
    *low += low_product(a, b);
    add_high(high, a, b);
}

PRIMITIVE void transpose(vector *v) {
    const vector first = {v[0][0], v[1][0]};
    v[1] = (vector){v[0][1], v[1][1]};
    v[0] = first;
}

FUNCTION unsigned enter(void) {
    return 0;
}

FUNCTION void leave(unsigned mode) {
    (void)mode;
}

#endif
