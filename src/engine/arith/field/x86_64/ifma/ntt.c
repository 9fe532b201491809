/* The transforms of ntt/cyclic.h on unsigned residues, eight to a vector. A fixed factor's
 * companion is floor(w * 2^52 / p), as in Shoup's multiplication (see Harvey 2014). */
#include "arith/field/kernels.h"

#if defined(PX_HAVE_IFMA)
#include "arith/field/ntt/cyclic.h"
#include "arith/field/x86_64/ifma/vector.h"
#include "base/limits.h"

#define TARGET PX_IFMA
#define INLINE PX_IFMA_INLINE
#define UNROLLED PX_V8_UNROLLED
#define LANES ((size_t)PX_V8_LANES)
#define PRODUCT_SHIFT PX_DIGIT_BITS

typedef px_v8 residues;

typedef struct {
    mp_limb_t prime;
    px_v8 p;
    px_v8 minus_p; /* modulo 2^52 */
    px_v8 inverse; /* 1/p modulo 2^52 */
    px_v8 deficit; /* 2^48 - p */
} ring;

typedef struct {
    px_v8 value, companion;
} factor;

#define all px_v8_all
#define load px_v8_load
#define load_repeated px_v8_load_repeated
#define store px_v8_store
#define add px_v8_add

INLINE unsigned enter(void) {
    return 0;
}

INLINE void leave(unsigned mode) {
    (void)mode;
}

INLINE ring ring_of(mp_limb_t p) {
    return (ring){p, all(p), all(-p), all(px_limb_inverse(p)),
                  all(((mp_limb_t)1 << PX_NTT_PRIME_BITS) - p)};
}

INLINE px_v8 add_low(px_v8 sum, px_v8 x, px_v8 y) {
    return px_v8_add_low(sum, x, y, PX_ALL_LANES);
}

INLINE px_v8 add_high(px_v8 sum, px_v8 x, px_v8 y) {
    return px_v8_add_high(sum, x, y, PX_ALL_LANES);
}

INLINE residues sub(const ring *f, residues x, residues y, mp_limb_t k) {
    return px_v8_sub(add(x, all(k * f->prime)), y);
}

INLINE residues times(const ring *f, residues x, factor w) {
    const px_v8 quotient = add_high(all(0), x, w.companion);
    const px_v8 low = add_low(add_low(all(0), x, w.value), quotient, f->minus_p);
    return px_v8_and(low, all(PX_DIGIT_MAX));
}

/* Montgomery's product: x * y / 2^52. */
INLINE residues product(const ring *f, residues x, residues y) {
    const px_v8 quotient = add_low(all(0), add_low(all(0), x, y), f->inverse);
    return px_v8_sub(add_high(f->p, x, y), add_high(all(0), quotient, f->p));
}

INLINE residues shrink(const ring *f, residues x) {
    const px_v8 low = px_v8_and(x, all(((mp_limb_t)1 << PX_NTT_PRIME_BITS) - 1));
    return add_low(low, px_v8_shift_right(x, PX_NTT_PRIME_BITS), f->deficit);
}

INLINE residues reduce(const ring *f, residues x) {
    const residues small = shrink(f, x);
    return px_v8_min(small, px_v8_sub(small, f->p));
}

INLINE residues from_limbs(const ring *f, const mp_limb_t *limbs) {
    return shrink(f, load(limbs));
}

/* w * 2^52 less its remainder is a multiple of p, which can be divided modulo 2^52. */
INLINE factor factor_of(const ring *f, residues w) {
    px_v8 remainder = w;
    UNROLLED for (int quarter = 0; quarter < 4; quarter++) {
        remainder = reduce(f, px_v8_shift_left(remainder, PX_DIGIT_BITS / 4));
    }
    return (factor){w, add_low(all(0), px_v8_sub(all(0), remainder), f->inverse)};
}

INLINE void rearrange(residues *x, residues *y, const mp_limb_t *indexes) {
    const px_v8 first = px_v8_permute_two(*x, *y, load(indexes));
    *y = px_v8_permute_two(*x, *y, load(indexes + LANES));
    *x = first;
}

INLINE void interleave(residues *x, residues *y) {
    static const mp_limb_t indexes[] = {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15};
    rearrange(x, y, indexes);
}

INLINE void deinterleave(residues *x, residues *y) {
    static const mp_limb_t indexes[] = {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15};
    rearrange(x, y, indexes);
}

INLINE residues reverse(residues x) {
    static const mp_limb_t indexes[] = {7, 6, 5, 4, 3, 2, 1, 0};
    return px_v8_permute(x, load(indexes));
}

/* d[0] + p[0] * d[1] + p[0] * p[1] * d[2], first in 52-bit digits and then in limbs. */
INLINE void store_coefficients(const px_ntt_coefficients *r, size_t at, const residues *d,
                               const mp_limb_t *p) {
    const __uint128_t both = (__uint128_t)p[0] * p[1];
    const px_v8 both_low = all((mp_limb_t)both);
    const px_v8 both_high = all((mp_limb_t)(both >> PX_DIGIT_BITS));
    const px_v8 low = add_low(add_low(d[0], d[1], all(p[0])), d[2], both_low);
    const px_v8 cross = add_high(add_high(all(0), d[1], all(p[0])), d[2], both_low);
    const px_v8 middle = add(add_low(cross, d[2], both_high), px_v8_shift_right(low, 52));
    const px_v8 high = add_high(px_v8_shift_right(middle, 52), d[2], both_high);
    const px_v8 mask = all(PX_DIGIT_MAX);
    store(r->limb[0] + at, px_v8_or(px_v8_and(low, mask), px_v8_shift_left(middle, 52)));
    store(r->limb[1] + at,
          px_v8_or(px_v8_shift_right(px_v8_and(middle, mask), 12), px_v8_shift_left(high, 40)));
    store(r->limb[2] + at, px_v8_shift_right(high, 24));
}

#include "arith/field/ntt/transform_template.h"

const px_kernel px_ntt_ifma_kernel = {
    .name = "ntt-ifma",
    .summary = "Barrett's reduction on number-theoretic transforms (x86-64 AVX-512 IFMA)",
    .kinds = PX_RESIDUES,
    .features = PX_IFMA_FEATURES,
    .auto_min_bits = 24577,
    .auto_max_bits = PX_MAX_BITS,
    .create = create,
};

const px_kernel px_parallel_ntt_ifma_kernel = {
    .name = "parallel-ntt-ifma",
    .summary = "ntt-ifma with the six parts of each convolution shared out (x86-64)",
    .kinds = PX_RESIDUES,
    .features = PX_IFMA_FEATURES,
    .auto_min_bits = 65537,
    .auto_max_bits = PX_MAX_BITS,
    .takes_threads = px_two_or_more,
    .threads = "2 or more",
    .create = create,
};
#endif
