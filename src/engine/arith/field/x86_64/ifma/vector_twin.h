/* The rest of vector.h, which describes it, in plain C. It serves the tests alone, and
 * aborts where a sum that should fit 64 bits does not. */
#ifndef PX_IFMA_VECTOR_TWIN_H
#define PX_IFMA_VECTOR_TWIN_H

#include <stdlib.h>

#define PX_RETURN_LANES(value_of_lane_i)                                                           \
    px_v8 r;                                                                                       \
    for (size_t i = 0; i < PX_V8_LANES; i++) {                                                     \
        r[i] = (long long)(value_of_lane_i);                                                       \
    }                                                                                              \
    return r

static inline mp_limb_t px_checked_sum(mp_limb_t a, mp_limb_t b) {
    if (a + b < a) {
        (void)fputs("an accumulator of an IFMA kernel has overflowed\n", stderr);
        abort();
    }
    return a + b;
}

/* The half of x * y that starts at bit 0 or bit 52. */
static inline mp_limb_t px_half_product(mp_limb_t x, mp_limb_t y, unsigned first_bit) {
    const unsigned __int128 product = (unsigned __int128)(x & PX_DIGIT_MAX) * (y & PX_DIGIT_MAX);
    return (mp_limb_t)(product >> first_bit) & PX_DIGIT_MAX;
}

PX_V8_INLINE px_v8 px_v8_load_repeated(const mp_limb_t *from, size_t period) {
    PX_RETURN_LANES(from[i % period]);
}

#define px_v8_load_once px_v8_load

PX_V8_INLINE px_v8 px_v8_add_exact(px_v8 a, px_v8 b) {
    PX_RETURN_LANES(px_checked_sum(a[i], b[i]));
}

PX_V8_INLINE bool px_v8_overlap(px_v8 a, px_v8 b) {
    mp_limb_t common = 0;
    for (size_t i = 0; i < PX_V8_LANES; i++) {
        common |= a[i] & b[i];
    }
    return common != 0;
}

PX_V8_INLINE px_v8 px_v8_keep(px_v8 a, unsigned lanes) {
    PX_RETURN_LANES(lanes >> i & 1 ? a[i] : 0);
}

PX_V8_INLINE px_v8 px_v8_add_low(px_v8 sum, px_v8 x, px_v8 y, unsigned lanes) {
    PX_RETURN_LANES(px_checked_sum(sum[i], lanes >> i & 1 ? px_half_product(x[i], y[i], 0) : 0));
}

PX_V8_INLINE px_v8 px_v8_add_high(px_v8 sum, px_v8 x, px_v8 y, unsigned lanes) {
    PX_RETURN_LANES(
        px_checked_sum(sum[i], lanes >> i & 1 ? px_half_product(x[i], y[i], PX_DIGIT_BITS) : 0));
}

PX_V8_INLINE px_v8 px_v8_move_up(px_v8 a, px_v8 below, size_t lanes) {
    PX_RETURN_LANES(i < lanes ? below[PX_V8_LANES - lanes + i] : a[i - lanes]);
}

PX_V8_INLINE px_v8 px_v8_permute(px_v8 a, px_v8 index) {
    PX_RETURN_LANES(a[index[i]]);
}

PX_V8_INLINE px_v8 px_v8_permute_two(px_v8 a, px_v8 b, px_v8 index) {
    PX_RETURN_LANES((index[i] < PX_V8_LANES ? a : b)[index[i] % PX_V8_LANES]);
}

#endif
