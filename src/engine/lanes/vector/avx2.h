/* Four lanes with AVX2 and FMA. vector.h describes the operations.
 *
 * Factors are doubles. Rounded toward zero, ab + 2^104 has the high 52 bits of ab as its mantissa,
 * and a second multiply-add recovers the low 52 bits (Emmart, Zheng and Weems 2018). Columns add up
 * the bit patterns as integers. The exponent fields add a bias, which a column counts beside its
 * sum; in unrolled code the compiler does that counting. The floating-point steps are assembly, so
 * that no flag such as -ffast-math can rearrange them. */
#ifndef PX_LANES_AVX2_H
#define PX_LANES_AVX2_H

#include <immintrin.h>

#define WIDTH 4
#define TARGET __attribute__((target("avx2,fma")))
#include "lanes/vector/vector.h"

typedef vector factor;
typedef struct {
    vector sum;
    px_word bias;
} column;
enum { DIGITS_ARE_FACTORS = 0 };

/* The bit patterns of the doubles 2^52 and 2^104. */
#define LOW_BIAS ((px_word)(1023 + 52) << 52)
#define HIGH_BIAS ((px_word)(1023 + 104) << 52)

PRIMITIVE factor without_low_bias(vector biased) {
    factor r;
    __asm__("vsubpd %2, %1, %0" : "=x"(r) : "x"(biased), "x"(broadcast(LOW_BIAS)));
    return r;
}

PRIMITIVE factor to_factor(vector v) {
    return without_low_bias((v & PX_DIGIT_MASK) | LOW_BIAS);
}

PRIMITIVE vector from_factor(factor a) {
    vector r;
    __asm__("vaddpd %2, %1, %0" : "=x"(r) : "x"(a), "x"(broadcast(LOW_BIAS)));
    return r & PX_DIGIT_MASK;
}

PRIMITIVE column to_column(vector v) {
    return (column){v, 0};
}

PRIMITIVE vector total(column c) {
    return c.sum - c.bias;
}

/* 2^104 + 2^52 floor(ab / 2^52) */
PRIMITIVE vector biased_high(factor a, factor b) {
    vector r = broadcast(HIGH_BIAS);
    __asm__("vfmadd231pd %2, %1, %0" : "+x"(r) : "x"(a), "x"(b));
    return r;
}

/* 2^52 + ab mod 2^52 */
PRIMITIVE vector biased_low(factor a, factor b, vector high) {
    vector r;
    __asm__("vsubpd %4, %3, %0\n\t"
            "vfmadd231pd %2, %1, %0"
            : "=&x"(r)
            : "x"(a), "x"(b), "x"(broadcast(HIGH_BIAS + 1)), "x"(high));
    return r;
}

/* The empty assembly keeps the compiler from putting off the sums, and spilling their terms. */
PRIMITIVE void add_biased(column *c, vector term, px_word bias) {
    vector sum = c->sum + term;
    __asm__("" : "+x"(sum));
    *c = (column){sum, c->bias + bias};
}

PRIMITIVE void add_high(column *high, factor a, factor b) {
    add_biased(high, biased_high(a, b), HIGH_BIAS);
}

PRIMITIVE void add_product(column *low, column *high, factor a, factor b) {
    const vector upper = biased_high(a, b);
    add_biased(high, upper, HIGH_BIAS);
    add_biased(low, biased_low(a, b, upper), LOW_BIAS);
}

PRIMITIVE factor low_product(factor a, factor b) {
    return without_low_bias(biased_low(a, b, biased_high(a, b)));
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
    _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_TOWARD_ZERO);
    return mode;
}

FUNCTION void leave(unsigned mode) {
    _mm_setcsr(mode);
}

#endif
