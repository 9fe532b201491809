/* The transforms on four lanes, with AVX2 and FMA. */
#include "arith/field/fft/product.h"

#include <immintrin.h>

#define WIDTH 4
#define TARGET __attribute__((target("avx2,fma")))
#include "arith/field/fft/vector.h"

#define mul_add _mm256_fmadd_pd
#define mul_sub _mm256_fnmadd_pd
#define shift_in(a, b) _mm256_shuffle_pd(_mm256_permute2f128_pd(a, b, 0x21), b, 5)
#define widen(x) _mm256_cvtepi32_pd((__m128i)(x))
#define narrow(x) (packed_vector) _mm256_cvttpd_epi32(x)

PRIMITIVE void transpose(vector *v) {
    const vector a[WIDTH] = {_mm256_unpacklo_pd(v[0], v[1]), _mm256_unpackhi_pd(v[0], v[1]),
                             _mm256_unpacklo_pd(v[2], v[3]), _mm256_unpackhi_pd(v[2], v[3])};
    UNROLLED for (size_t i = 0; i < 2; i++) {
        v[i] = _mm256_permute2f128_pd(a[i], a[i + 2], 0x20);
        v[i + 2] = _mm256_permute2f128_pd(a[i], a[i + 2], 0x31);
    }
}

#include "arith/field/fft/rows_template.h"

const px_fft_ops px_fft_fma = OPERATIONS;
