/* What the three vector headers share. Sums, shifts and masks are the operators of the compiler's
 * vector extension. Each header defines WIDTH and TARGET, includes this file, and adds:
 *
 *   to_factor(v)             a digit, below 2^52, in the form that the multiplier takes
 *   low_factor(v)            the same for the low 52 bits of any v
 *   from_factor(a)           the digit of a factor that low_product made
 *   add_product(l, h, a, b)  adds the low 52 bits of ab to the column l, and the rest to h
 *   add_high(h, a, b)        adds only the rest
 *   low_product(v, a)        the low 52 bits of va, as a factor
 *   total(c)                 a column's value
 *   pass_carry(next, c)      adds c / 2^52, rounded down, to the next column, and returns a vector
 *                            with the low 52 bits of c
 *   transpose(v)             transposes WIDTH vectors in place
 *   enter(), leave(mode)     as in px_lane_arithmetic
 * HIGH_BIAS               what a high half adds to a column's bias; a low half takes it away
 *   NATIVE_PRODUCTS          1 if digits are factors as they are, and a product is cheaper than
 *                            two shifts */
#ifndef PX_LANES_VECTOR_H
#define PX_LANES_VECTOR_H

#include "arith/lanes/arithmetic.h"

typedef px_word vector __attribute__((vector_size(8 * WIDTH), may_alias));
typedef px_word unaligned_vector __attribute__((vector_size(8 * WIDTH), may_alias, aligned(8)));
typedef int64_t signed_vector __attribute__((vector_size(8 * WIDTH)));
typedef vector factor;

/* A signed sum of halves of products, whose value is sum - bias modulo 2^64. In unrolled code the
 * bias is a constant, which the compiler works out. */
typedef struct {
    vector sum;
    px_word bias;
} column;

#define PRIMITIVE static inline __attribute__((always_inline, unused)) TARGET
#define FUNCTION static __attribute__((noinline, unused)) TARGET

/* Loops of constant length are unrolled, so that their arrays become registers. Sanitizers would
 * take minutes to compile that, and the portable twin need not be fast. */
#if defined(PX_SANITIZED) || defined(PORTABLE)
#define INLINE FUNCTION
#define UNROLLED
#elif defined(__clang__)
#define INLINE PRIMITIVE
#define UNROLLED _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed" /* a loop left rolled is only slower */
#else
#define INLINE PRIMITIVE
#define UNROLLED _Pragma("GCC unroll 24")
#endif

PRIMITIVE column to_column(vector v) {
    return (column){v, 0};
}

PRIMITIVE column column_sum(column a, column b) {
    return (column){a.sum + b.sum, a.bias + b.bias};
}

PRIMITIVE column column_difference(column a, column b) {
    return (column){a.sum - b.sum, a.bias - b.bias};
}

PRIMITIVE column column_plus(column a, px_word constant) {
    return (column){a.sum, a.bias - constant};
}

#endif
