/* The operations of vector.h, which describes them, in plain C. It serves the tests alone, and
 * aborts where a sum that should fit 64 bits does not. */
#ifndef PX_IFMA_VECTOR_TWIN_H
#define PX_IFMA_VECTOR_TWIN_H

#include <stdlib.h>

#include "arith/field/x86_64/ifma/digits.h"

#define PX_IFMA_FEATURES 0
#define PX_IFMA
#define PX_IFMA_INLINE static inline
#define PX_V8_UNROLLED

/* Out of line, which keeps the twin quick to compile. */
#define PX_V8_FUNCTION static __attribute__((noinline, unused))

typedef struct {
    mp_limb_t lane[PX_V8_LANES];
} px_v8;

#define PX_RETURN_LANES(value_of_lane_i)                                                           \
    px_v8 r;                                                                                       \
    for (size_t i = 0; i < PX_V8_LANES; i++) {                                                     \
        r.lane[i] = (value_of_lane_i);                                                             \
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

PX_V8_FUNCTION px_v8 px_v8_all(mp_limb_t x) {
    PX_RETURN_LANES(x);
}

PX_V8_FUNCTION px_v8 px_v8_of(mp_limb_t a, mp_limb_t b, mp_limb_t c, mp_limb_t d, mp_limb_t e,
                              mp_limb_t f, mp_limb_t g, mp_limb_t h) {
    return (px_v8){{a, b, c, d, e, f, g, h}};
}

PX_V8_FUNCTION px_v8 px_v8_load(const mp_limb_t *from) {
    PX_RETURN_LANES(from[i]);
}

PX_V8_FUNCTION px_v8 px_v8_load_repeated(const mp_limb_t *from, size_t period) {
    PX_RETURN_LANES(from[i % period]);
}

static inline px_v8 px_v8_load_once(const mp_limb_t *from) {
    return px_v8_load(from);
}

PX_V8_FUNCTION void px_v8_store(mp_limb_t *to, px_v8 a) {
    for (size_t i = 0; i < PX_V8_LANES; i++) {
        to[i] = a.lane[i];
    }
}

PX_V8_FUNCTION void px_v8_store_half(mp_limb_t *to, px_v8 a) {
    for (size_t i = 0; i < PX_V8_LANES / 2; i++) {
        to[i] = a.lane[i];
    }
}

PX_V8_FUNCTION px_v8 px_v8_add(px_v8 a, px_v8 b) {
    PX_RETURN_LANES(a.lane[i] + b.lane[i]);
}

PX_V8_FUNCTION px_v8 px_v8_sub(px_v8 a, px_v8 b) {
    PX_RETURN_LANES(a.lane[i] - b.lane[i]);
}

PX_V8_FUNCTION px_v8 px_v8_add_exact(px_v8 a, px_v8 b) {
    PX_RETURN_LANES(px_checked_sum(a.lane[i], b.lane[i]));
}

PX_V8_FUNCTION px_v8 px_v8_min(px_v8 a, px_v8 b) {
    PX_RETURN_LANES(PX_MIN(a.lane[i], b.lane[i]));
}

PX_V8_FUNCTION px_v8 px_v8_and(px_v8 a, px_v8 b) {
    PX_RETURN_LANES(a.lane[i] & b.lane[i]);
}

PX_V8_FUNCTION px_v8 px_v8_or(px_v8 a, px_v8 b) {
    PX_RETURN_LANES(a.lane[i] | b.lane[i]);
}

PX_V8_FUNCTION px_v8 px_v8_shift_right(px_v8 a, unsigned bits) {
    PX_RETURN_LANES(a.lane[i] >> bits);
}

PX_V8_FUNCTION px_v8 px_v8_shift_left(px_v8 a, unsigned bits) {
    PX_RETURN_LANES(a.lane[i] << bits);
}

PX_V8_FUNCTION px_v8 px_v8_shift_signed(px_v8 a, unsigned bits) {
    PX_RETURN_LANES((mp_limb_t)((long)a.lane[i] >> bits));
}

PX_V8_FUNCTION px_v8 px_v8_shift_each(px_v8 a, px_v8 bits) {
    PX_RETURN_LANES(a.lane[i] << bits.lane[i]);
}

PX_V8_FUNCTION bool px_v8_overlap(px_v8 a, px_v8 b) {
    mp_limb_t common = 0;
    for (size_t i = 0; i < PX_V8_LANES; i++) {
        common |= a.lane[i] & b.lane[i];
    }
    return common != 0;
}

PX_V8_FUNCTION px_v8 px_v8_keep(px_v8 a, unsigned lanes) {
    PX_RETURN_LANES(lanes >> i & 1 ? a.lane[i] : 0);
}

PX_V8_FUNCTION px_v8 px_v8_add_low(px_v8 sum, px_v8 x, px_v8 y, unsigned lanes) {
    PX_RETURN_LANES(
        px_checked_sum(sum.lane[i], lanes >> i & 1 ? px_half_product(x.lane[i], y.lane[i], 0) : 0));
}

PX_V8_FUNCTION px_v8 px_v8_add_high(px_v8 sum, px_v8 x, px_v8 y, unsigned lanes) {
    PX_RETURN_LANES(px_checked_sum(
        sum.lane[i], lanes >> i & 1 ? px_half_product(x.lane[i], y.lane[i], PX_DIGIT_BITS) : 0));
}

PX_V8_FUNCTION px_v8 px_v8_move_up(px_v8 a, px_v8 below, size_t lanes) {
    PX_RETURN_LANES(i < lanes ? below.lane[PX_V8_LANES - lanes + i] : a.lane[i - lanes]);
}

PX_V8_FUNCTION px_v8 px_v8_permute(px_v8 a, px_v8 index) {
    PX_RETURN_LANES(a.lane[index.lane[i]]);
}

PX_V8_FUNCTION px_v8 px_v8_permute_two(px_v8 a, px_v8 b, px_v8 index) {
    PX_RETURN_LANES((index.lane[i] < PX_V8_LANES ? a : b).lane[index.lane[i] % PX_V8_LANES]);
}

#endif
