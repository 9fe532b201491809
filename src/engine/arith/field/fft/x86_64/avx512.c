/* The transforms on eight lanes, with AVX-512. */
#include "arith/field/fft/product.h"

#include <immintrin.h>

#define WIDTH 8
#define TARGET __attribute__((target("avx512f")))
#include "arith/field/fft/vector.h"

#define mul_add _mm512_fmadd_pd
#define mul_sub _mm512_fnmadd_pd
#define shift_in(a, b) (vector) _mm512_alignr_epi64((__m512i)(b), (__m512i)(a), 7)
#define widen(x) _mm512_cvtepi32_pd((__m256i)(x))
#define narrow(x) (packed_vector) _mm512_cvttpd_epi32(x)

PRIMITIVE void transpose(vector *v) {
    vector a[WIDTH], b[WIDTH];
    UNROLLED for (size_t i = 0; i < WIDTH; i += 2) {
        a[i] = _mm512_unpacklo_pd(v[i], v[i + 1]);
        a[i + 1] = _mm512_unpackhi_pd(v[i], v[i + 1]);
    }
    UNROLLED for (size_t j = 0; j < 4; j++) {
        const size_t i = j / 2 * 4 + j % 2;
        b[i] = _mm512_shuffle_f64x2(a[i], a[i + 2], 0x88);
        b[i + 2] = _mm512_shuffle_f64x2(a[i], a[i + 2], 0xdd);
    }
    UNROLLED for (size_t i = 0; i < 4; i++) {
        v[i] = _mm512_shuffle_f64x2(b[i], b[i + 4], 0x88);
        v[i + 4] = _mm512_shuffle_f64x2(b[i], b[i + 4], 0xdd);
    }
}

#include "arith/field/fft/rows_template.h"

const px_fft_ops px_fft_avx512 = OPERATIONS;
