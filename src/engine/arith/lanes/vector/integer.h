/* The operations of vector.h for a multiplier that takes integers. */
#ifndef PX_LANES_INTEGER_H
#define PX_LANES_INTEGER_H

#include "arith/lanes/vector/vector.h"

#define HIGH_BIAS 0

PRIMITIVE factor to_factor(vector v) {
    return v;
}

PRIMITIVE vector from_factor(factor a) {
    return a;
}

PRIMITIVE vector total(column c) {
    return c.sum - c.bias;
}

PRIMITIVE vector pass_carry(column *next, column c) {
    next->sum += (vector)((signed_vector)total(c) >> PX_DIGIT_BITS);
    return total(c);
}

FUNCTION unsigned enter(void) {
    return 0;
}

FUNCTION void leave(unsigned mode) {
    (void)mode;
}

#endif
