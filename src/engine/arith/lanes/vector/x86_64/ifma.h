/* Eight lanes with AVX-512 IFMA. vector.h describes the operations. */
#ifndef PX_LANES_IFMA_H
#define PX_LANES_IFMA_H

#include <immintrin.h>

#define WIDTH 8
#define TARGET __attribute__((target("avx512f,avx512dq,avx512ifma")))
#include "arith/lanes/vector/integer.h"

enum { NATIVE_PRODUCTS = 1 };

/* The multiplier ignores the top 12 bits. */
PRIMITIVE factor low_factor(vector v) {
    return v;
}

PRIMITIVE void add_high(column *high, factor a, factor b) {
    high->sum = (vector)_mm512_madd52hi_epu64((__m512i)high->sum, (__m512i)a, (__m512i)b);
}

PRIMITIVE void add_product(column *low, column *high, factor a, factor b) {
    low->sum = (vector)_mm512_madd52lo_epu64((__m512i)low->sum, (__m512i)a, (__m512i)b);
    add_high(high, a, b);
}

PRIMITIVE factor low_product(vector v, factor a) {
    return (factor)_mm512_madd52lo_epu64(_mm512_setzero_si512(), (__m512i)v, (__m512i)a);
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

#endif
