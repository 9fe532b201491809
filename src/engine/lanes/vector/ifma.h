/* Eight lanes with AVX-512 IFMA. vector.h describes the operations. */
#ifndef PX_LANES_IFMA_H
#define PX_LANES_IFMA_H

#include <immintrin.h>

#define WIDTH 8
#define TARGET __attribute__((target("avx512f,avx512dq,avx512ifma")))
#include "lanes/vector/vector.h"

/* The multiplier ignores the top 12 bits of a factor. */
typedef vector factor;
typedef vector column;
enum { DIGITS_ARE_FACTORS = 1 };

PRIMITIVE factor to_factor(vector v) {
    return v;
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

PRIMITIVE void add_high(column *high, factor a, factor b) {
    *high = (column)_mm512_madd52hi_epu64((__m512i)*high, (__m512i)a, (__m512i)b);
}

PRIMITIVE void add_product(column *low, column *high, factor a, factor b) {
    *low = (column)_mm512_madd52lo_epu64((__m512i)*low, (__m512i)a, (__m512i)b);
    add_high(high, a, b);
}

PRIMITIVE factor low_product(factor a, factor b) {
    return (factor)_mm512_madd52lo_epu64(_mm512_setzero_si512(), (__m512i)a, (__m512i)b);
}

PRIMITIVE void transpose(vector *v) {
    __m512i pairs[8];
    __m512i quads[8];
    UNROLLED for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm512_unpacklo_epi64((__m512i)v[i], (__m512i)v[i + 1]);
        pairs[i + 1] = _mm512_unpackhi_epi64((__m512i)v[i], (__m512i)v[i + 1]);
    }
    UNROLLED for (int i = 0; i < 4; i++) {
        const int at = i / 2 * 4 + i % 2;
        quads[at] = _mm512_shuffle_i64x2(pairs[at], pairs[at + 2], 0x88);
        quads[at + 2] = _mm512_shuffle_i64x2(pairs[at], pairs[at + 2], 0xDD);
    }
    UNROLLED for (int i = 0; i < 4; i++) {
        v[i] = (vector)_mm512_shuffle_i64x2(quads[i], quads[i + 4], 0x88);
        v[i + 4] = (vector)_mm512_shuffle_i64x2(quads[i], quads[i + 4], 0xDD);
    }
}

FUNCTION unsigned enter(void) {
    return 0;
}

FUNCTION void leave(unsigned mode) {
    (void)mode;
}

#endif
