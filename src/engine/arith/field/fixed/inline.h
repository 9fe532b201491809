/* What arithmetic on a fixed number of limbs needs from the compiler. */
#ifndef PX_FIXED_INLINE_H
#define PX_FIXED_INLINE_H

#include "base/limbs.h"

enum { PX_FIXED_MAX_LIMBS = 9 };

#define PX_EACH_FIXED_LENGTH(apply)                                                                \
    apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) apply(8) apply(9)

/* Limb counts are constants once chains are inlined and loops unrolled, and limb arrays then live
 * in registers. Where that cannot happen, it would only cost compile time. */
#if !defined(__OPTIMIZE__) || defined(PX_SANITIZED)
#define PX_CHAIN static inline
#define PX_UNROLLED
#else
#define PX_CHAIN static inline __attribute__((always_inline))
#ifdef __clang__
#define PX_UNROLLED _Pragma("clang loop unroll(full)")
#else
#define PX_UNROLLED _Pragma("GCC unroll 24")
#endif
#endif

#endif
