/* A field of one sparse modulus in XMM registers, and the formulas on it. The including file
 * defines FORMULAS and EXPONENTS: those of a trinomial t^m + t^k + 1 with 64 < k < 128, or of a
 * pentanomial whose lower terms fit in a word when shifted by SLACK.
 *
 * Values are reduced only modulo t^SLACK times the modulus, whose leading term is t^(64 WORDS), so
 * that whole words fold. If WORDS is odd, the last register's high word means nothing. */
#include "arith/group/binary/binary.h"
#include "arith/group/binary/x86_64/clmul.h"

#define FIRST_OF(first, ...) (first)
#define DEGREE_OF(...) FIRST_OF(__VA_ARGS__)
#define DEGREE DEGREE_OF(EXPONENTS)

enum {
    WORDS = (DEGREE + 63) / 64,
    REGISTERS = (WORDS + 1) / 2,
    TERMS = 2 * WORDS - 1,
    SLACK = 64 * WORDS - DEGREE
};

/* Sanitized builds keep the same source small and quick to compile. */
#ifdef PX_SANITIZED
#define ALWAYS_INLINE
#define UNROLL
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 20")
#endif

static const unsigned exponents[5] = {EXPONENTS};

/* The modulus without its leading term. */
static ALWAYS_INLINE px_double_word tail(void) {
    const px_double_word one = 1;
    return one << exponents[1] | one << exponents[2] | one << exponents[3] | one;
}

#if __has_include(<vpclmulqdqintrin.h>)
#include "arith/group/binary/x86_64/two_lane_template.h"
#define TWO_LANE_LADDER two_lane_ladder
#endif

#define INLINE static ALWAYS_INLINE TARGET
#define VECTOR one_lane
#define NAME(name) name
#define LANE_CLMUL CLMUL
#define LANE_PICK PICK
#include "arith/group/binary/x86_64/product_template.h"

/* Wider products no longer fit the registers, and inlining them only crowds the caches. */
#if DEGREE <= 320
#define PRODUCT INLINE
#else
#define PRODUCT static __attribute__((noinline)) TARGET
#endif

INLINE void get(const px_gf2m *f, element *r, const mp_limb_t *limbs, size_t index) {
    (void)f;
    UNROLL
    for (size_t i = 0; i < REGISTERS; i++) {
        r->pairs[i] = (one_lane)_mm_loadu_si128((const __m128i *)limbs + index * REGISTERS + i);
    }
}

INLINE void put(const px_gf2m *f, mp_limb_t *limbs, size_t index, const element *a) {
    (void)f;
    UNROLL
    for (size_t i = 0; i < REGISTERS; i++) {
        _mm_storeu_si128((__m128i *)limbs + index * REGISTERS + i, (__m128i)a->pairs[i]);
    }
}

INLINE void canonical(const px_gf2m *f, element *r) {
    (void)f;
    const mp_limb_t ones = ~(mp_limb_t)0;
    const one_lane constant = {(mp_limb_t)tail(), (mp_limb_t)(tail() >> 64)};
    one_lane *top = &r->pairs[REGISTERS - 1];
    const one_lane excess = (WORDS % 2 ? *top : PICK(*top, 1, *top, 1)) >> (64 - SLACK);
    *top &= WORDS % 2 ? (one_lane){ones >> SLACK, 0} : (one_lane){ones, ones >> SLACK};
    r->pairs[0] ^= CLMUL(excess, 0, constant, 0);
    if (exponents[1] >= 64) {
        r->pairs[0] ^= PICK((one_lane){0}, 0, CLMUL(excess, 0, constant, 1), 0);
    }
}

INLINE bool is_zero(const px_gf2m *f, const element *a) {
    element reduced = *a;
    canonical(f, &reduced);
    one_lane any = reduced.pairs[0];
    UNROLL
    for (int i = 1; i < REGISTERS; i++) {
        any |= reduced.pairs[i];
    }
    return _mm_testz_si128((__m128i)any, (__m128i)any);
}

#include "arith/group/binary/formulas_template.h"
