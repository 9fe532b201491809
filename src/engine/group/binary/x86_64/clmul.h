/* PCLMULQDQ, for functions that run only when the processor has PX_CPU_CLMUL. */
#ifndef PX_BINARY_CLMUL_H
#define PX_BINARY_CLMUL_H

#include <smmintrin.h>
#include <wmmintrin.h>

#define TARGET __attribute__((target("pclmul,sse4.1")))

/* The product of word i of a and word j of b; i and j are the constants 0 or 1. */
#define CLMUL(a, i, b, j) _mm_clmulepi64_si128((a), (b), (i) | (j) << 4)

#endif
