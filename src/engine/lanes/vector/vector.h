/* What the three vector headers share. Each defines WIDTH and TARGET, includes this file, and adds:
 *
 *   factor                 a digit in the form that the multiplier takes
 *   to_factor(v)           the low 52 bits of v as a factor
 *   column                 a sum of halves of products, modulo 2^64
 *   to_column(v), total(c) a column from and to a vector
 *   add_product(l, h, a, b) adds the low 52 bits of ab to the column l, and the rest to h
 *   add_high(h, a, b)      adds only the rest
 *   low_product(a, b)      the low 52 bits of ab, as a factor
 *   from_factor(a)         a factor that low_product made, as a vector
 *   transpose(v)           transposes WIDTH vectors in place
 *   enter(), leave(mode)   as in px_lane_arithmetic
 *
 * Sums, shifts and masks are the operators of the compiler's vector extension. */
#ifndef PX_LANES_VECTOR_H
#define PX_LANES_VECTOR_H

#include "lanes/arithmetic.h"

typedef px_word vector __attribute__((vector_size(8 * WIDTH), may_alias));
typedef px_word unaligned_vector __attribute__((vector_size(8 * WIDTH), may_alias, aligned(8)));
typedef int64_t signed_vector __attribute__((vector_size(8 * WIDTH)));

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
#else
#define INLINE PRIMITIVE
#define UNROLLED _Pragma("GCC unroll 24")
#endif

PRIMITIVE vector broadcast(px_word word) {
    return (vector){0} + word;
}

/* What a signed column carries into the next. */
PRIMITIVE vector carry_of(vector v) {
    return (vector)((signed_vector)v >> PX_DIGIT_BITS);
}

#endif
