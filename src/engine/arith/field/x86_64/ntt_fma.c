/* The transforms of ntt/cyclic.h on signed residues in doubles, four to a vector. A fixed factor's
 * companion is w / p.
 *
 * A product is exact: it is a rounded part, which loses the nearest multiple of p, and the error of
 * that rounding, which a fused multiply-add recovers. For |x| <= 2^51 the quotient is off by at
 * most one, so `times` leaves |x| <= p. That is half of what the template allows, as is all that
 * follows from it, so no value passes 8p < 2^51. Each step is hidden from the compiler, as in
 * fold/vector.h. */
#include "arith/field/kernels.h"

#if defined(__x86_64__)
#include "arith/field/fixed/inline.h"
#include "arith/field/ntt/cyclic.h"
#include "arith/field/x86_64/fold/vector.h"
#include "base/cpu.h"
#include "base/limits.h"

#define TARGET PX_FMA
#define INLINE PX_FMA_INLINE
#define UNROLLED PX_UNROLLED
#define LANES ((size_t)4)
#define PRODUCT_SHIFT 0

typedef px_vector residues;

typedef struct {
    px_vector p, inverse;
    __m256i deficit; /* 2^48 - p */
} ring;

typedef struct {
    px_vector value, companion;
} factor;

#define enter px_round_to_nearest
#define leave px_restore_rounding
#define add px_add

INLINE residues all(mp_limb_t x) {
    return _mm256_set1_pd((double)(int64_t)x);
}

INLINE residues load(const mp_limb_t *words) {
    return _mm256_loadu_pd((const double *)words);
}

INLINE void store(mp_limb_t *words, residues x) {
    _mm256_storeu_pd((double *)words, x);
}

INLINE residues load_repeated(const mp_limb_t *words, size_t period) {
    if (period == 1) {
        return _mm256_castsi256_pd(_mm256_set1_epi64x((long long)words[0]));
    }
    return period == 2 ? _mm256_broadcast_pd((const __m128d *)words) : load(words);
}

/* With p = 2^48 * (1 - d), 1/p is (1 + d) / 2^48 but for d^2 < 2^-53.8. Both terms are exact, so
 * no flag can trade this for a rougher reciprocal. */
INLINE ring ring_of(mp_limb_t p) {
    const mp_limb_t deficit = ((mp_limb_t)1 << PX_NTT_PRIME_BITS) - p;
    const px_vector inverse = _mm256_mul_pd(all(p + 2 * deficit), _mm256_set1_pd(0x1p-96));
    return (ring){all(p), px_opaque(inverse), _mm256_set1_epi64x((long long)deficit)};
}

INLINE residues sub(const ring *f, residues x, residues y, mp_limb_t k) {
    (void)f;
    (void)k;
    return px_sub(x, y);
}

/* The integer nearest to x * y, which is below 2^51 in size. */
INLINE px_vector rounded_product(px_vector x, px_vector y) {
    const px_vector bias = _mm256_set1_pd(0x1.8p52);
    return px_sub(px_opaque(_mm256_fmadd_pd(x, y, bias)), bias);
}

INLINE residues remove_multiple(const ring *f, px_vector x, px_vector quotient) {
    return px_opaque(_mm256_fnmadd_pd(quotient, f->p, x));
}

INLINE residues times(const ring *f, residues x, factor w) {
    const px_vector high = px_opaque(_mm256_mul_pd(x, w.value));
    const px_vector low = px_opaque(_mm256_fmsub_pd(x, w.value, high));
    return px_add(remove_multiple(f, high, rounded_product(x, w.companion)), low);
}

INLINE factor factor_of(const ring *f, residues w) {
    return (factor){w, px_opaque(_mm256_mul_pd(w, f->inverse))};
}

INLINE residues product(const ring *f, residues x, residues y) {
    return times(f, x, factor_of(f, y));
}

INLINE residues shrink(const ring *f, residues x) {
    return remove_multiple(f, x, rounded_product(x, f->inverse));
}

INLINE residues reduce(const ring *f, residues x) {
    const residues small = shrink(f, x);
    return px_add(small, _mm256_and_pd(_mm256_cmp_pd(small, all(0), _CMP_LT_OQ), f->p));
}

/* From 2^52 up, a double's low bits are the integer that was added. */
INLINE residues from_limbs(const ring *f, const mp_limb_t *limbs) {
    const px_vector bias = _mm256_set1_pd(0x1p52);
    const __m256i x = _mm256_loadu_si256((const __m256i *)limbs);
    const __m256i low = _mm256_blend_epi16(x, _mm256_castpd_si256(bias), 0x88);
    const __m256i high = _mm256_mul_epu32(_mm256_srli_epi64(x, PX_NTT_PRIME_BITS), f->deficit);
    return px_sub(_mm256_castsi256_pd(_mm256_add_epi64(low, high)), bias);
}

/* These two exchange halves of vectors, and within halves single lanes. */
INLINE void interleave(residues *x, residues *y) {
    const px_vector even = _mm256_unpacklo_pd(*x, *y);
    const px_vector odd = _mm256_unpackhi_pd(*x, *y);
    *x = _mm256_permute2f128_pd(even, odd, 0x20);
    *y = _mm256_permute2f128_pd(even, odd, 0x31);
}

INLINE void deinterleave(residues *x, residues *y) {
    const px_vector even = _mm256_permute2f128_pd(*x, *y, 0x20);
    const px_vector odd = _mm256_permute2f128_pd(*x, *y, 0x31);
    *x = _mm256_unpacklo_pd(even, odd);
    *y = _mm256_unpackhi_pd(even, odd);
}

INLINE residues reverse(residues x) {
    return _mm256_permute4x64_pd(x, 0x1B);
}

/* d[0] + p[0] * (d[1] + p[1] * d[2]), lane by lane. */
INLINE void store_coefficients(const px_ntt_coefficients *r, size_t at, const residues *d,
                               const mp_limb_t *p) {
    const px_vector bias = _mm256_set1_pd(0x1p52);
    mp_limb_t digits[PX_NTT_PRIMES][LANES];
    UNROLLED for (size_t i = 0; i < PX_NTT_PRIMES; i++) {
        store(digits[i], _mm256_xor_pd(px_add(d[i], bias), bias));
    }
    __asm__("" : "+m"(digits)); /* loads are cheaper than extracting lanes */
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        const __uint128_t inner = (__uint128_t)digits[2][lane] * p[1] + digits[1][lane];
        const __uint128_t low = (__uint128_t)(mp_limb_t)inner * p[0] + digits[0][lane];
        const __uint128_t high = (__uint128_t)(mp_limb_t)(inner >> 64) * p[0] + (low >> 64);
        r->limb[0][at + lane] = (mp_limb_t)low;
        r->limb[1][at + lane] = (mp_limb_t)high;
        r->limb[2][at + lane] = (mp_limb_t)(high >> 64);
    }
}

#include "arith/field/ntt/transform_template.h"

const px_kernel px_ntt_fma_kernel = {
    .name = "ntt-fma",
    .summary = "Barrett's reduction on number-theoretic transforms (x86-64 AVX2 and FMA)",
    .kinds = PX_RESIDUES,
    .features = PX_CPU_FMA,
    .auto_min_bits = 12289,
    .auto_max_bits = PX_MAX_BITS,
    .superseded_by = {PX_CPU_IFMA, 0},
    .create = create,
};

const px_kernel px_parallel_ntt_fma_kernel = {
    .name = "parallel-ntt-fma",
    .summary = "ntt-fma with the six parts of each convolution shared out (x86-64)",
    .kinds = PX_RESIDUES,
    .features = PX_CPU_FMA,
    .auto_min_bits = 16385,
    .auto_max_bits = PX_MAX_BITS,
    .superseded_by = {PX_CPU_IFMA, 0},
    .takes_threads = px_two_or_more,
    .threads = "2 or more",
    .create = create,
};
#endif
