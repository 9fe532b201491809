/* A field of one sparse modulus in XMM registers, and the formulas on it. The including file
 * defines FORMULAS and EXPONENTS: those of a trinomial t^m + t^k + 1 with 64 < k < 128, or of a
 * pentanomial whose lower terms fit in a word when shifted by SLACK.
 *
 * Values are reduced only modulo t^SLACK times the modulus, whose leading term is t^(64 WORDS), so
 * that whole words fold. If WORDS is odd, the last register's high word means nothing. */
#include "group/binary/binary.h"
#include "group/binary/x86_64/clmul.h"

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
#define INLINE static TARGET
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLL _Pragma("GCC unroll 20")
#endif

/* Wider products no longer fit the registers, and inlining them only crowds the caches. */
#if DEGREE <= 320
#define PRODUCT INLINE
#else
#define PRODUCT static __attribute__((noinline)) TARGET
#endif

typedef struct {
    __m128i pairs[REGISTERS];
} element;

/* The sum of terms[k] * t^(64k); neighbours overlap by a word. */
typedef struct {
    __m128i terms[TERMS];
} wide;

static const unsigned exponents[5] = {EXPONENTS};

/* The modulus without its leading term, times t^shift. */
INLINE __m128i tail(unsigned shift) {
    px_double_word bits = 1;
    UNROLL
    for (int i = 1; i < 4; i++) {
        bits |= (px_double_word)1 << exponents[i];
    }
    bits <<= shift;
    return _mm_set_epi64x((long long)(bits >> 64), (long long)bits);
}

INLINE void get(const px_gf2m *f, element *r, const mp_limb_t *limbs, size_t index) {
    (void)f;
    UNROLL
    for (size_t i = 0; i < REGISTERS; i++) {
        r->pairs[i] = _mm_loadu_si128((const __m128i *)limbs + index * REGISTERS + i);
    }
}

INLINE void put(const px_gf2m *f, mp_limb_t *limbs, size_t index, const element *a) {
    (void)f;
    UNROLL
    for (size_t i = 0; i < REGISTERS; i++) {
        _mm_storeu_si128((__m128i *)limbs + index * REGISTERS + i, a->pairs[i]);
    }
}

INLINE void add(const px_gf2m *f, element *r, const element *a, const element *b) {
    (void)f;
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        r->pairs[i] = a->pairs[i] ^ b->pairs[i];
    }
}

INLINE void canonical(const px_gf2m *f, element *r) {
    (void)f;
    const long long kept = (long long)(~0ULL >> SLACK);
    __m128i *top = &r->pairs[REGISTERS - 1];
    const __m128i excess = _mm_srli_epi64(WORDS % 2 ? *top : _mm_srli_si128(*top, 8), 64 - SLACK);
    *top &= WORDS % 2 ? _mm_set_epi64x(0, kept) : _mm_set_epi64x(kept, -1);
    r->pairs[0] ^= CLMUL(excess, 0, tail(0), 0);
    if (exponents[1] >= 64) {
        r->pairs[0] ^= _mm_slli_si128(CLMUL(excess, 0, tail(0), 1), 8);
    }
}

INLINE bool is_zero(const px_gf2m *f, const element *a) {
    element reduced = *a;
    canonical(f, &reduced);
    __m128i any = reduced.pairs[0];
    UNROLL
    for (int i = 1; i < REGISTERS; i++) {
        any |= reduced.pairs[i];
    }
    return _mm_testz_si128(any, any);
}

INLINE void clear(const px_gf2m *f, wide *w) {
    (void)f;
    UNROLL
    for (int k = 0; k < TERMS; k++) {
        w->terms[k] = _mm_setzero_si128();
    }
}

/* Karatsuba's identity on every pair of words (Weimerskirch and Paar 2006): WORDS (WORDS + 1) / 2
 * products. Word i of both operands shares a register, so one XOR forms both factors. */
INLINE void add_product(const px_gf2m *f, wide *w, const element *a, const element *b) {
    (void)f;
    __m128i both[WORDS];
    __m128i diagonal[WORDS];
    __m128i running = _mm_setzero_si128();
    UNROLL
    for (int k = 0; k < TERMS; k++) {
        if (k < WORDS) {
            both[k] = k % 2 ? _mm_unpackhi_epi64(a->pairs[k / 2], b->pairs[k / 2])
                            : _mm_unpacklo_epi64(a->pairs[k / 2], b->pairs[k / 2]);
            diagonal[k] = CLMUL(both[k], 0, both[k], 1);
        }
        running ^= diagonal[k % WORDS]; /* the sum of those that term k's pairs involve */
        __m128i term = *(k + 1 < TERMS ? &running : &diagonal[WORDS - 1]);
        UNROLL
        for (int i = 0; i < WORDS; i++) {
            if (k - i < WORDS && i < k - i) {
                const __m128i sums = both[i] ^ both[k - i];
                term ^= CLMUL(sums, 0, sums, 1);
            }
        }
        w->terms[k] ^= term;
    }
}

INLINE void add_square(const px_gf2m *f, wide *w, const element *a) {
    (void)f;
    UNROLL
    for (int i = 0; i < WORDS; i++) {
        const __m128i pair = a->pairs[i / 2];
        w->terms[2 * i] ^= i % 2 ? CLMUL(pair, 1, pair, 1) : CLMUL(pair, 0, pair, 0);
    }
}

/* Words k and k + 1 of the sum, for an even k. */
INLINE __m128i gather(const wide *w, int k) {
    const __m128i zero = _mm_setzero_si128();
    const __m128i below = k > 0 ? w->terms[k - 1] : zero;
    const __m128i above = k + 1 < TERMS ? w->terms[k + 1] : zero;
    return w->terms[k] ^ (__m128i) { below[1], above[0] };
}

/* Adds word k >= WORDS of the sum, times the tail, WORDS words lower down. */
INLINE void fold(wide *w, int k, __m128i pair) {
    const __m128i constant = tail(SLACK);
    w->terms[k - WORDS] ^= k % 2 ? CLMUL(pair, 1, constant, 0) : CLMUL(pair, 0, constant, 0);
    if (exponents[1] >= 64) {
        w->terms[k - WORDS + 1] ^=
            k % 2 ? CLMUL(pair, 1, constant, 1) : CLMUL(pair, 0, constant, 1);
    }
}

/* From the top down, because the highest words land on ones that are still to be folded. */
INLINE void reduce(const px_gf2m *f, element *r, wide *w) {
    (void)f;
    UNROLL
    for (int k = TERMS - 1; k + 1 >= WORDS; k -= 2) {
        const __m128i pair = gather(w, k);
        fold(w, k + 1, k == TERMS - 1 ? w->terms[k] : pair);
        if (k >= WORDS) {
            fold(w, k, pair);
        }
    }
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        r->pairs[i] = gather(w, 2 * i);
    }
}

INLINE void count(const px_gf2m *f, unsigned products, unsigned squarings) {
    (void)f;
    (void)products;
    (void)squarings;
}

#include "group/binary/formulas_template.h"
