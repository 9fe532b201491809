/* The carry chains that fixed-width fields are made of, in C. chains_adx.h has the same ones.
 * t has n limbs and is meant for registers; a has n limbs in memory. A *mask* is 0 or all ones. */
#ifndef PX_CHAINS_PORTABLE_H
#define PX_CHAINS_PORTABLE_H

#include "arith/field/fixed/inline.h"

/* t += a * b; returns the limb above. */
PX_CHAIN mp_limb_t add_row(size_t n, mp_limb_t *t, const mp_limb_t *a, mp_limb_t b) {
    mp_limb_t carry = 0;
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        const __uint128_t product = (__uint128_t)a[i] * b;
        mp_limb_t low = (mp_limb_t)product, high = (mp_limb_t)(product >> 64);
        high += __builtin_add_overflow(low, t[i], &low);
        carry = high + __builtin_add_overflow(low, carry, &t[i]);
    }
    return carry;
}

/* t = a * b; returns the limb above. */
PX_CHAIN mp_limb_t set_row(size_t n, mp_limb_t *t, const mp_limb_t *a, mp_limb_t b) {
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        t[i] = 0;
    }
    return add_row(n, t, a, b);
}

/* *t += a + carry; returns the carry. */
PX_CHAIN mp_limb_t add_limb(mp_limb_t *t, mp_limb_t a, mp_limb_t carry) {
    const mp_limb_t first = __builtin_add_overflow(*t, a, &a);
    return first + __builtin_add_overflow(a, carry, t);
}

/* t += a; returns the carry as a mask. */
PX_CHAIN mp_limb_t add_limbs(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    mp_limb_t carry = 0;
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        carry = add_limb(&t[i], a[i], carry);
    }
    return -carry;
}

/* t += low + high * 2^64, for n >= 2; returns the carry as a mask. */
PX_CHAIN mp_limb_t add_pair(size_t n, mp_limb_t *t, mp_limb_t low, mp_limb_t high) {
    const mp_limb_t pair[PX_FIXED_MAX_LIMBS] = {low, high};
    return add_limbs(n, t, pair);
}

/* t -= a + borrow, where the borrow is a mask, as is the one returned. */
PX_CHAIN mp_limb_t sub_borrow(size_t n, mp_limb_t *t, const mp_limb_t *a, mp_limb_t borrow) {
    borrow &= 1;
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        mp_limb_t difference;
        const mp_limb_t first = __builtin_sub_overflow(t[i], a[i], &difference);
        borrow = first + __builtin_sub_overflow(difference, borrow, &t[i]);
    }
    return -borrow;
}

PX_CHAIN mp_limb_t sub_limbs(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    return sub_borrow(n, t, a, 0);
}

/* t -= a, dropping the borrow. */
PX_CHAIN void sub_wrapping(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    sub_limbs(n, t, a);
}

/* t = t / 2, where the carry, a mask, is the bit above t. */
PX_CHAIN void halve(size_t n, mp_limb_t *t, mp_limb_t carry) {
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        t[i] = t[i] >> 1 | (i + 1 < n ? t[i + 1] : carry) << 63;
    }
}

/* t = 2t + the squares of a's limbs, where t has 2n limbs, of which the first and last are 0. */
PX_CHAIN void add_diagonal(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    mp_limb_t carry = 0, shifted = 0;
    PX_UNROLLED for (size_t i = 0; i < 2 * n; i++) {
        const __uint128_t square = (__uint128_t)a[i / 2] * a[i / 2];
        const mp_limb_t top = t[i] >> 63;
        t[i] = t[i] << 1 | shifted;
        carry = add_limb(&t[i], (mp_limb_t)(square >> (i % 2 * 64)), carry);
        shifted = top;
    }
}

/* The mask of (carry * 2^64 + a > bound), where the carry is a mask. */
PX_CHAIN mp_limb_t exceeds(mp_limb_t carry, mp_limb_t a, mp_limb_t bound) {
    return carry | -(mp_limb_t)(a > bound);
}

/* t[1..4] = (t[0..3] + t[0] * p) / 2^64 for the prime of P-256, whose top limb is given. */
PX_CHAIN void p256_step(mp_limb_t *t, mp_limb_t top) {
    const __uint128_t product = (__uint128_t)t[0] * top;
    const mp_limb_t multiple[3] = {t[0] << 32, t[0] >> 32, (mp_limb_t)product};
    t[4] = (mp_limb_t)(product >> 64) - add_limbs(3, t + 1, multiple);
}

#endif
