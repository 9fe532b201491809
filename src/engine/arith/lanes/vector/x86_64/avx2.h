/* Four lanes with AVX2 and FMA. vector.h describes the operations.
 *
 * Factors are doubles. Rounded up, 2^105 - ab has the high 52 bits of ab in its mantissa, and a
 * second multiply-add recovers the low 52 bits (after Emmart, Zheng and Weems 2018). Columns sum
 * the bit patterns as integers, so the exponent fields add a bias. Factors are scaled by 2^-39,
 * which makes the biases of a high and a low half cancel modulo 2^64. The floating-point steps are
 * assembly, so that no flag such as -ffast-math can rearrange them. */
#ifndef PX_LANES_AVX2_H
#define PX_LANES_AVX2_H

#include <immintrin.h>

#define WIDTH 4
#define TARGET __attribute__((target("avx2,fma")))
#include "arith/lanes/vector/vector.h"

enum { NATIVE_PRODUCTS = 0 };

/* The bit pattern of the double 2^exponent. */
#define POWER(exponent) ((px_word)(1023 + (exponent)) << 52)
#define NEGATIVE (UINT64_C(1) << 63)
enum { SCALE = -39 };
#define HIGH_PATTERN POWER(105 + 2 * SCALE)
#define LOW_PATTERN (NEGATIVE | POWER(53 + 2 * SCALE))
#define HIGH_BIAS (-HIGH_PATTERN)
_Static_assert(HIGH_PATTERN + LOW_PATTERN == 0, "the biases must cancel");

/* As doubles, constants are loaded from memory. GCC builds integer ones in three instructions. */
PRIMITIVE __m256d constant(px_word word) {
    return (__m256d)((vector){0} + word);
}

/* Offered a choice, clang always goes through memory. */
#if defined(__clang__)
#define ANYWHERE "x"
#else
#define ANYWHERE "xm"
#endif
#define BINARY(instruction, r, a, b)                                                               \
    __asm__(instruction " %2, %1, %0" : "=x"(r) : "x"(a), ANYWHERE(b))
#define FUSED(instruction, r, a, b)                                                                \
    __asm__(instruction " %2, %1, %0" : "+x"(r) : "x"(b), ANYWHERE(a))

PRIMITIVE factor to_factor(vector v) {
    factor r;
    BINARY("vpor", r, v, constant(POWER(52 + SCALE)));
    BINARY("vsubpd", r, r, constant(POWER(52 + SCALE)));
    return r;
}

PRIMITIVE factor low_factor(vector v) {
    return to_factor(v & PX_DIGIT_MASK);
}

PRIMITIVE vector from_factor(factor a) {
    vector r;
    BINARY("vaddpd", r, a, constant(POWER(52 + SCALE)));
    return r & PX_DIGIT_MASK;
}

/* The empty assembly keeps the compiler from putting off the sums, and spilling their terms. */
PRIMITIVE void subtract_pattern(column *c, vector term, px_word pattern) {
    vector sum = c->sum - term;
    __asm__("" : "+x"(sum));
    *c = (column){sum, c->bias - pattern};
}

/* Returns 2^105 - 2^52 floor(ab / 2^52), scaled. Its bits are HIGH_PATTERN less the high half. */
PRIMITIVE vector add_high(column *high, factor a, factor b) {
    __m256d upper = constant(HIGH_PATTERN);
    FUSED("vfnmadd231pd", upper, a, b);
    subtract_pattern(high, (vector)upper, HIGH_PATTERN);
    return (vector)upper;
}

/* HIGH_PATTERN + 1 is 2^105 + 2^53, so `lower` is the low half less 2^53. */
PRIMITIVE void add_product(column *low, column *high, factor a, factor b) {
    vector lower = add_high(high, a, b);
    BINARY("vsubpd", lower, lower, constant(HIGH_PATTERN + 1));
    FUSED("vfmadd231pd", lower, a, b);
    subtract_pattern(low, lower, LOW_PATTERN);
}

/* This is on a reduction's critical path, so it multiplies by v + 2^52, which is ready sooner. The
 * offset 2^52 (a - 2^52) takes that 2^52 out of the high half. */
PRIMITIVE factor low_product(vector v, factor a) {
    vector offset, b, r;
    BINARY("vsubpd", offset, a, constant(POWER(52 + SCALE)));
    BINARY("vmulpd", offset, offset, constant(POWER(52)));
    BINARY("vpor", b, v & PX_DIGIT_MASK, constant(POWER(52)));
    r = offset;
    FUSED("vfnmadd231pd", r, a, b);
    BINARY("vsubpd", r, r, offset);
    FUSED("vfmadd231pd", r, a, b);
    return r;
}

PRIMITIVE vector total(column c) {
    vector r = c.sum;
    if (c.bias) {
        BINARY("vpsubq", r, r, constant(c.bias));
    }
    return r;
}

/* AVX2 has no signed shift of 64 bits, so the column is moved up by 2^63. */
PRIMITIVE vector pass_carry(column *next, column c) {
    const vector raised = total(column_plus(c, UINT64_C(1) << 63));
    *next = column_sum(*next, (column){raised >> PX_DIGIT_BITS, 1 << (63 - PX_DIGIT_BITS)});
    return raised;
}

PRIMITIVE void transpose(vector *v) {
    const __m256i even01 = _mm256_unpacklo_epi64((__m256i)v[0], (__m256i)v[1]);
    const __m256i odd01 = _mm256_unpackhi_epi64((__m256i)v[0], (__m256i)v[1]);
    const __m256i even23 = _mm256_unpacklo_epi64((__m256i)v[2], (__m256i)v[3]);
    const __m256i odd23 = _mm256_unpackhi_epi64((__m256i)v[2], (__m256i)v[3]);
    v[0] = (vector)_mm256_permute2x128_si256(even01, even23, 0x20);
    v[1] = (vector)_mm256_permute2x128_si256(odd01, odd23, 0x20);
    v[2] = (vector)_mm256_permute2x128_si256(even01, even23, 0x31);
    v[3] = (vector)_mm256_permute2x128_si256(odd01, odd23, 0x31);
}

FUNCTION unsigned enter(void) {
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_UP);
    return mode;
}

FUNCTION void leave(unsigned mode) {
    _mm_setcsr(mode);
}

#endif
