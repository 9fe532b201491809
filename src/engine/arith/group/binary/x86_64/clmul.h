/* Carry-less multiplication in one 128-bit lane (PX_CPU_CLMUL) and in two (PX_CPU_VPCLMUL). */
#ifndef PX_BINARY_CLMUL_H
#define PX_BINARY_CLMUL_H

#include <immintrin.h>

#include "base/limbs.h"

#define TARGET __attribute__((target("pclmul,sse4.1")))
#define TWO_LANE_TARGET __attribute__((target("pclmul,avx2,vpclmulqdq")))

typedef mp_limb_t one_lane __attribute__((vector_size(16)));
typedef mp_limb_t two_lanes __attribute__((vector_size(32)));

#if defined(__clang__)
#define SHUFFLE(type, a, b, ...) __builtin_shufflevector((a), (b), __VA_ARGS__)
#else
#define SHUFFLE(type, a, b, ...) __builtin_shuffle((a), (b), (type){__VA_ARGS__})
#endif

/* In each lane, the product of word i of a and word j of b; i and j are the constants 0 or 1. */
#define CLMUL(a, i, b, j)                                                                          \
    ((one_lane)_mm_clmulepi64_si128((__m128i)(a), (__m128i)(b), (i) | (j) << 4))
#define CLMUL2(a, i, b, j)                                                                         \
    ((two_lanes)_mm256_clmulepi64_epi128((__m256i)(a), (__m256i)(b), (i) | (j) << 4))

/* In each lane, word i of a and then word j of b. */
#define PICK(a, i, b, j) SHUFFLE(one_lane, a, b, (i), 2 + (j))
#define PICK2(a, i, b, j) SHUFFLE(two_lanes, a, b, (i), 4 + (j), 2 + (i), 6 + (j))

#endif
