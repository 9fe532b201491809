/* Operations on eight 64-bit lanes, in AVX-512 IFMA. The IFMA kernels use no other
 * vector instruction. With PX_IFMA_TWIN defined they are built on vector_twin.h, which has the
 * same operations in plain C, so that the tests can run them on any processor. */
#ifndef PX_IFMA_VECTOR_H
#define PX_IFMA_VECTOR_H

#include "arith/field/digits.h"
#include "base/cpu.h"

#if defined(PX_IFMA_TWIN)
#define PX_IFMA_FEATURES 0
#define PX_IFMA
#define PX_V8_INLINE static __attribute__((noinline, unused)) /* which is quick to compile */
#define PX_IFMA_INLINE static inline
#define PX_V8_UNROLLED
#else
#include <immintrin.h>

#include "arith/field/fixed/inline.h"

#define PX_IFMA_FEATURES PX_CPU_IFMA
#define PX_IFMA __attribute__((target("avx512f,avx512dq,avx512ifma")))
#define PX_V8_INLINE static inline __attribute__((always_inline)) PX_IFMA
#define PX_IFMA_INLINE PX_V8_INLINE
#define PX_V8_UNROLLED PX_UNROLLED
#endif

/* ---- What the compiler's vector types do alike with and without AVX-512 ---- */

typedef long long px_v8 __attribute__((vector_size(64), may_alias));
typedef mp_limb_t px_v8_words __attribute__((vector_size(64), may_alias, aligned(8)));

PX_V8_INLINE px_v8 px_v8_of(mp_limb_t a, mp_limb_t b, mp_limb_t c, mp_limb_t d, mp_limb_t e,
                            mp_limb_t f, mp_limb_t g, mp_limb_t h) {
    return (px_v8)(px_v8_words){a, b, c, d, e, f, g, h};
}

PX_V8_INLINE px_v8 px_v8_all(mp_limb_t x) {
    return px_v8_of(x, x, x, x, x, x, x, x);
}

PX_V8_INLINE px_v8 px_v8_load(const mp_limb_t *from) {
    return (px_v8) * (const px_v8_words *)from;
}

PX_V8_INLINE void px_v8_store(mp_limb_t *to, px_v8 a) {
    *(px_v8_words *)to = (px_v8_words)a;
}

/* Stores the lower four lanes. */
PX_V8_INLINE void px_v8_store_half(mp_limb_t *to, px_v8 a) {
    __builtin_memcpy(to, &a, sizeof a / 2);
}

/* Sums and differences wrap around. */
PX_V8_INLINE px_v8 px_v8_add(px_v8 a, px_v8 b) {
    return (px_v8)((px_v8_words)a + (px_v8_words)b);
}

PX_V8_INLINE px_v8 px_v8_sub(px_v8 a, px_v8 b) {
    return (px_v8)((px_v8_words)a - (px_v8_words)b);
}

/* The low 64 bits of the product. */
PX_V8_INLINE px_v8 px_v8_times(px_v8 a, px_v8 b) {
    return (px_v8)((px_v8_words)a * (px_v8_words)b);
}

/* A shift is by fewer than 64 bits. */
PX_V8_INLINE px_v8 px_v8_shift_right(px_v8 a, unsigned bits) {
    return (px_v8)((px_v8_words)a >> bits);
}

/* To the right, keeping the sign. */
PX_V8_INLINE px_v8 px_v8_shift_signed(px_v8 a, unsigned bits) {
    return a >> bits;
}

/* To the left, each lane by its own count. */
PX_V8_INLINE px_v8 px_v8_shift_each(px_v8 a, px_v8 bits) {
    return (px_v8)((px_v8_words)a << (px_v8_words)bits);
}

/* ---- What has a twin ---- */

#if defined(PX_IFMA_TWIN)
#include "arith/field/x86_64/ifma/vector_twin.h"
#else
/* The first 1, 2, 4 or 8 words, as often as they fit. */
PX_V8_INLINE px_v8 px_v8_load_repeated(const mp_limb_t *from, size_t period) {
    switch (period) {
    case 1:
        return px_v8_all(*from);
    case 2:
        return _mm512_broadcast_i64x2(_mm_loadu_si128((const __m128i *)from));
    case 4:
        return _mm512_broadcast_i64x4(_mm256_loadu_si256((const __m256i *)from));
    default:
        return px_v8_load(from);
    }
}

/* A load that the compiler cannot repeat as the memory operand of each use. */
PX_V8_INLINE px_v8 px_v8_load_once(const mp_limb_t *from) {
    px_v8 a = px_v8_load(from);
    __asm__("" : "+v"(a));
    return a;
}

/* A sum that the caller knows to fit 64 bits. The twin checks that it does. */
PX_V8_INLINE px_v8 px_v8_add_exact(px_v8 a, px_v8 b) {
    return px_v8_add(a, b);
}

/* Whether a and b have a set bit in common. */
PX_V8_INLINE bool px_v8_overlap(px_v8 a, px_v8 b) {
    return _mm512_test_epi64_mask(a, b) != 0;
}

/* Zeroes the lanes whose bit in `lanes` is clear. */
PX_V8_INLINE px_v8 px_v8_keep(px_v8 a, unsigned lanes) {
    return lanes == PX_ALL_LANES ? a : _mm512_maskz_mov_epi64((__mmask8)lanes, a);
}

/* Adds the low or the high 52 bits of x * y to the sum, in the lanes whose bit in `lanes` is set.
 * Only the low 52 bits of x and y count. The sum must fit 64 bits, which the twin checks. */
PX_V8_INLINE px_v8 px_v8_add_low(px_v8 sum, px_v8 x, px_v8 y, unsigned lanes) {
    return lanes == PX_ALL_LANES ? _mm512_madd52lo_epu64(sum, x, y)
                                 : _mm512_mask_madd52lo_epu64(sum, (__mmask8)lanes, x, y);
}

PX_V8_INLINE px_v8 px_v8_add_high(px_v8 sum, px_v8 x, px_v8 y, unsigned lanes) {
    return lanes == PX_ALL_LANES ? _mm512_madd52hi_epu64(sum, x, y)
                                 : _mm512_mask_madd52hi_epu64(sum, (__mmask8)lanes, x, y);
}

/* Moves a up by 0 to 7 lanes, and fills in the top lanes of `below`. */
PX_V8_INLINE px_v8 px_v8_move_up(px_v8 a, px_v8 below, size_t lanes) {
    switch (lanes) {
#define BY(count)                                                                                  \
    case count:                                                                                    \
        return _mm512_alignr_epi64(a, below, PX_V8_LANES - (count));
        BY(1) BY(2) BY(3) BY(4) BY(5) BY(6) BY(7)
#undef BY
    }
    return a;
}

/* Lane i of the result is lane index[i] of a. */
PX_V8_INLINE px_v8 px_v8_permute(px_v8 a, px_v8 index) {
    return _mm512_permutexvar_epi64(index, a);
}

/* The same, where indexes 8 to 15 stand for the lanes of b. */
PX_V8_INLINE px_v8 px_v8_permute_two(px_v8 a, px_v8 b, px_v8 index) {
    return _mm512_permutex2var_epi64(a, index, b);
}
#endif

#endif
