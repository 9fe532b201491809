/* What the transforms' vector headers share. Each first defines WIDTH and TARGET. */
#ifndef PX_FFT_VECTOR_H
#define PX_FFT_VECTOR_H

#include "arith/field/fft/ring.h"

typedef double vector __attribute__((vector_size(8 * WIDTH), may_alias));
typedef double unaligned_vector __attribute__((vector_size(8 * WIDTH), may_alias, aligned(8)));
typedef int32_t packed_vector __attribute__((vector_size(4 * WIDTH), may_alias, aligned(4)));

#define PRIMITIVE static inline __attribute__((always_inline)) TARGET
#define FUNCTION static __attribute__((noinline)) TARGET

/* Loops of constant length are unrolled, so that their arrays become registers. Sanitizers would
 * take minutes to compile that. */
#if defined(PX_SANITIZED)
#define INLINE FUNCTION
#define UNROLLED
#else
#define INLINE PRIMITIVE
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#endif
