/* Exact arithmetic on four digits at once, in round-to-nearest mode. Every step that rounds on
 * purpose is hidden from the compiler, so no flag such as -ffast-math can rearrange it. */
#ifndef PX_FOLD_VECTOR_H
#define PX_FOLD_VECTOR_H

#include <immintrin.h>
#include <stdint.h>

#include "arith/field/x86_64/fold/digits.h"
#include "base/floats.h"

#define PX_FMA __attribute__((target("avx2,fma")))
#define PX_FMA_INLINE static inline __attribute__((always_inline)) PX_FMA
#define PX_FOLD_UNROLLED _Pragma("GCC unroll 4")

/* Sums that are kept in registers together: enough to cover the latency of a multiply-add. */
enum { PX_FOLD_BLOCK = 4 };

typedef __m256d px_vector;

/* Four exact sums, each high - bias + low. */
typedef struct {
    px_vector high, low;
} px_sum;

typedef struct {
    px_vector base, inverse; /* B and 1/B */
    px_vector bias;          /* makes the unit of a sum's `high` 2B */
} px_radix;

PX_FMA_INLINE px_radix px_radix_of(unsigned width) {
    const double base = (double)((int64_t)1 << width);
    const double inverse = (double)((int64_t)1 << (62 - width)) * 0x1p-62;
    return (px_radix){_mm256_set1_pd(base), _mm256_set1_pd(inverse),
                      _mm256_set1_pd(base * 0x1.8p53)};
}

PX_FMA_INLINE px_vector px_opaque(px_vector a) {
    __asm__("" : "+x"(a));
    return a;
}

PX_FMA_INLINE px_vector px_add(px_vector a, px_vector b) {
    return px_opaque(_mm256_add_pd(a, b));
}

PX_FMA_INLINE px_vector px_sub(px_vector a, px_vector b) {
    return px_opaque(_mm256_sub_pd(a, b));
}

PX_FMA_INLINE px_vector px_round(px_vector a) {
    return _mm256_round_pd(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

/* sum += x * y. The new `high` starts as a copy of x, which should be the factor that is ready
 * first: copying a value that is still being computed costs a fifth of the speed on Zen 3. */
PX_FMA_INLINE void px_accumulate(px_sum *sum, px_vector x, px_vector y) {
    px_vector high;
    __asm__("vmovapd %[x], %[high]\n\t"
            "vfmadd213pd %[old], %[y], %[high]\n\t"
            "vsubpd %[high], %[old], %[old]\n\t"
            "vfmadd231pd %[x], %[y], %[old]\n\t"
            "vaddpd %[old], %[low], %[low]"
            : [high] "=&x"(high), [old] "+&x"(sum->high), [low] "+x"(sum->low)
            : [x] "x"(x), [y] "x"(y));
    sum->high = high;
}

/* Multiplies a stream of vectors by B: returns the next one, and remembers it in *previous. */
PX_FMA_INLINE px_vector px_shift_up(px_vector *previous, px_vector next) {
    const px_vector straddle = _mm256_permute2f128_pd(*previous, next, 0x21);
    *previous = next;
    return _mm256_shuffle_pd(straddle, next, 0x5);
}

/* Turns a stream of columns, each at most 2^53, into digits. *carries starts at zero. */
PX_FMA_INLINE px_vector px_carry(const px_radix *radix, px_vector *carries, px_vector columns) {
    const px_vector carry = px_round(_mm256_mul_pd(columns, radix->inverse));
    const px_vector rest = px_opaque(_mm256_fnmadd_pd(carry, radix->base, columns));
    return px_add(rest, px_shift_up(carries, carry));
}

#endif
