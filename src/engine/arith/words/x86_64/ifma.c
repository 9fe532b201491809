/* The odd powers of words.c in four registers of eight lanes, with AVX-512 IFMA.
 *
 * A number has two digits of 52 bits, and Montgomery's radix is R = 2^104. A product of numbers
 * below 2^66 is then below m + 2^28, so nothing is subtracted until the end. */
#include "arith/words/words.h"

#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512dq,avx512ifma")))
#define INLINE static inline __attribute__((always_inline)) TARGET
#define ADD_LOW _mm512_madd52lo_epu64
#define ADD_HIGH _mm512_madd52hi_epu64

enum { WIDTH = 8, REGISTERS = PX_WORD_BLOCK / WIDTH };

/* The multiplier ignores the top 12 bits of `low`, which `high` holds as well. */
typedef struct {
    __m512i low, high;
} number;

typedef struct {
    number m;
    __m512i minus_inverse;
} ring;

INLINE number load(const uint64_t *words) {
    const __m512i low = _mm512_loadu_si512(words);
    return (number){low, _mm512_srli_epi64(low, 52)};
}

/* (t0 + 2^52 t1 + 2^104 t2) / R. A column that is cleared carries its value over 2^52, rounded up.
 */
INLINE number reduce(const ring *r, __m512i t0, __m512i t1, __m512i t2) {
    const __m512i zero = _mm512_setzero_si512();
    const __m512i q0 = ADD_LOW(zero, t0, r->minus_inverse);
    t1 += _mm512_min_epu64(t0, _mm512_set1_epi64(1));
    t1 = ADD_HIGH(ADD_LOW(t1, q0, r->m.high), q0, r->m.low);
    const __m512i q1 = ADD_LOW(zero, t1, r->minus_inverse);
    t2 = ADD_HIGH(t2, q0, r->m.high) + _mm512_srli_epi64(t1 + ((1LL << 52) - 1), 52);
    t2 = ADD_HIGH(ADD_LOW(t2, q1, r->m.high), q1, r->m.low);
    return (number){t2, ADD_HIGH(_mm512_srli_epi64(t2, 52), q1, r->m.high)};
}

INLINE number mul(const ring *r, number a, number b) {
    const __m512i zero = _mm512_setzero_si512();
    return reduce(r, ADD_LOW(zero, a.low, b.low),
                  ADD_LOW(ADD_LOW(ADD_HIGH(zero, a.low, b.low), a.low, b.high), a.high, b.low),
                  ADD_LOW(ADD_HIGH(ADD_HIGH(zero, a.low, b.high), a.high, b.low), a.high, b.high));
}

INLINE number sqr(const ring *r, number a) {
    const __m512i zero = _mm512_setzero_si512();
    const __m512i twice = a.high + a.high;
    return reduce(r, ADD_LOW(zero, a.low, a.low),
                  ADD_LOW(ADD_HIGH(zero, a.low, a.low), a.low, twice),
                  ADD_LOW(ADD_HIGH(zero, a.low, twice), a.high, a.high));
}

/* a, but b in the lanes of the mask. */
INLINE number blend(number a, __mmask8 mask, number b) {
    return (number){_mm512_mask_mov_epi64(a.low, mask, b.low),
                    _mm512_mask_mov_epi64(a.high, mask, b.high)};
}

#define EACH_REGISTER _Pragma("GCC unroll 4") for (size_t i = 0; i < REGISTERS; i++)

TARGET void px_odd_word_powers_ifma(uint64_t *results, const px_word_block *block,
                                    const uint64_t *moduli, unsigned bits) {
    uint64_t seeds[PX_WORD_BLOCK], inverses[PX_WORD_BLOCK];
    for (size_t i = 0; i < PX_WORD_BLOCK; i++) {
        seeds[i] = (uint64_t)(((__uint128_t)1 << 117) % moduli[i]); /* 2^13 in Montgomery's form */
        inverses[i] = -px_limb_inverse(moduli[i]);
    }
    const number unit = {_mm512_set1_epi64(1), _mm512_setzero_si512()};
    ring rings[REGISTERS];
    number x[REGISTERS], ones[REGISTERS], twos[REGISTERS], threes[REGISTERS];
    for (size_t i = 0; i < REGISTERS; i++) {
        const ring *r = &rings[i];
        rings[i] = (ring){load(moduli + WIDTH * i), load(inverses + WIDTH * i).low};
        const number r_squared = sqr(r, sqr(r, sqr(r, load(seeds + WIDTH * i))));
        x[i] = mul(r, load(block->bases + WIDTH * i), r_squared);
        ones[i] = twos[i] = threes[i] = mul(r, unit, r_squared);
    }
    for (unsigned at = 0; at < bits; at += 2) {
        number squares[REGISTERS];
        EACH_REGISTER {
            squares[i] = sqr(&rings[i], x[i]);
        }
        EACH_REGISTER {
            const __m512i digits = load(block->exponents + WIDTH * i).low >> at & 3;
            const __mmask8 one = _mm512_cmpeq_epi64_mask(digits, _mm512_set1_epi64(1));
            const __mmask8 two = _mm512_cmpeq_epi64_mask(digits, _mm512_set1_epi64(2));
            const __mmask8 three = _mm512_cmpeq_epi64_mask(digits, _mm512_set1_epi64(3));
            const number product =
                mul(&rings[i], blend(blend(ones[i], two, twos[i]), three, threes[i]), x[i]);
            ones[i] = blend(ones[i], one, product);
            twos[i] = blend(twos[i], two, product);
            threes[i] = blend(threes[i], three, product);
        }
        EACH_REGISTER {
            x[i] = sqr(&rings[i], squares[i]);
        }
    }
    for (size_t i = 0; i < REGISTERS; i++) {
        const ring *r = &rings[i];
        const number twice = sqr(r, mul(r, twos[i], threes[i]));
        /* Leaving Montgomery's form gives at most m. */
        const number power = mul(r, mul(r, mul(r, ones[i], threes[i]), twice), unit);
        const __m512i word = (power.low & ((1LL << 52) - 1)) | _mm512_slli_epi64(power.high, 52);
        _mm512_storeu_si512(results + WIDTH * i,
                            _mm512_maskz_mov_epi64(_mm512_cmpneq_epi64_mask(word, r->m.low), word));
    }
}
