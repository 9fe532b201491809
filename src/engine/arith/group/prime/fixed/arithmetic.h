/* Field arithmetic on n limbs, made of whichever chains were included first. Every result is fully
 * reduced. A top limb nearly always decides whether to subtract p; a branch takes the rest. */
#ifndef PX_PRIME_ARITHMETIC_H
#define PX_PRIME_ARITHMETIC_H

#include "arith/field/fixed/products.h"
#include "arith/group/prime/fixed/fixed.h"

#define RARELY(condition) __builtin_expect((condition), 0)

static const mp_limb_t secp256k1_c = 0x1000003d1; /* 2^256 - p */

/* p or 0, by a mask. A few limbs are masked into `room`, which stays in registers. For more,
 * choosing an address takes fewer instructions. */
PX_CHAIN const mp_limb_t *p_or_zero(px_special_prime prime, size_t n, const px_fp *f,
                                    mp_limb_t *room, mp_limb_t mask) {
    if (prime == PX_P256) {
        room[0] = mask, room[1] = mask >> 32, room[2] = 0, room[3] = -room[1];
        return room;
    }
    if (n <= 4) {
        PX_UNROLLED for (size_t i = 0; i < n; i++) {
            room[i] = f->p[i] & mask;
        }
        return room;
    }
    const size_t distance = offsetof(px_fp, p) - offsetof(px_fp, zero);
    return (const mp_limb_t *)((const char *)f + offsetof(px_fp, zero) + (mask & distance));
}

/* t += c and t -= c, for a c so small that it rarely changes the second limb. They return the
 * carry or borrow as a mask. */
PX_CHAIN mp_limb_t add_small(size_t n, mp_limb_t *t, mp_limb_t c) {
    return RARELY(__builtin_add_overflow(t[0], c, &t[0])) ? add_pair(n - 1, t + 1, 1, 0) : 0;
}

PX_CHAIN mp_limb_t sub_small(size_t n, mp_limb_t *t, mp_limb_t c) {
    static const narrow one = {1};
    return RARELY(__builtin_sub_overflow(t[0], c, &t[0])) ? sub_limbs(n - 1, t + 1, one) : 0;
}

/* t += p under a mask; returns the carry as a mask. */
PX_CHAIN mp_limb_t add_p(px_special_prime prime, size_t n, const px_fp *f, mp_limb_t *t,
                         mp_limb_t mask) {
    narrow room;
    if (prime == PX_SECP256K1) {
        return mask ^ sub_small(n, t, mask & secp256k1_c);
    }
    if (prime == PX_P521) {
        t[8] += mask & 512;
        sub_small(n, t, -mask);
        return 0;
    }
    return add_limbs(n, t, p_or_zero(prime, n, f, room, mask));
}

/* t -= p under a mask. */
PX_CHAIN void sub_p(px_special_prime prime, size_t n, const px_fp *f, mp_limb_t *t,
                    mp_limb_t mask) {
    narrow room;
    if (prime == PX_SECP256K1) {
        add_small(n, t, mask & secp256k1_c);
    } else if (prime == PX_P521) {
        t[8] -= mask & 512;
        add_small(n, t, -mask);
    } else {
        sub_wrapping(n, t, p_or_zero(prime, n, f, room, mask));
    }
}

/* r = t mod p, where t with its carry is below 2p, and rarely p or more. */
PX_CHAIN void settle(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t, mp_limb_t carry) {
    if (RARELY((t[n - 1] | carry) >= f->p[n - 1])) {
        if (sub_limbs(n, t, f->p) & ~carry) {
            add_limbs(n, t, f->p);
        }
    }
    copy_limbs(n, r, t);
}

/* r = t + a mod p, for a sum below 2p. A `full` p is so close to 2^64n that the carry alone
 * nearly always decides. */
PX_CHAIN void add_mod(px_special_prime prime, size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t,
                      const mp_limb_t *a) {
    const mp_limb_t carry = add_limbs(n, t, a);
    const bool full = prime != PX_ANY_PRIME && prime != PX_P521;
    sub_p(prime, n, f, t, full ? carry : exceeds(carry, t[n - 1], f->p[n - 1]));
    settle(n, f, r, t, 0);
}

/* Whether ab - cd is reduced once. The reduction of P-521 is too cheap to gain from that. */
PX_CHAIN bool shares_reduction(px_special_prime prime) {
    return prime != PX_P521;
}

/* t = t - u mod p * 2^64n, on 2n limbs. */
PX_CHAIN void sub_wide(px_special_prime prime, size_t n, const px_fp *f, mp_limb_t *t,
                       const mp_limb_t *u) {
    const mp_limb_t borrow = sub_borrow(n, t + n, u + n, sub_limbs(n, t, u));
    add_p(prime, n, f, t + n, borrow);
}

/* The reductions: r = t / R mod p, for t < p * 2^64n unless stated. They overwrite t. */

/* R = 2^64n. Only the low half is reduced, so no row carries into the high half. */
PX_CHAIN void reduce_montgomery(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    narrow high;
    copy_limbs(n, high, t + n);
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        t[n + i] = add_row(n, t + i, f->p, t[i] * f->minus_inverse);
    }
    add_mod(PX_ANY_PRIME, n, f, r, t + n, high);
}

/* R = 2^256, p = 2^256 - 2^224 + 2^192 + 2^96 - 1. */
PX_CHAIN void reduce_p256(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    narrow high;
    copy_limbs(n, high, t + n);
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        p256_step(t + i, 0xffffffff00000001);
    }
    add_mod(PX_P256, n, f, r, t + n, high);
}

/* R = 1, p = 2^256 - c. */
PX_CHAIN void reduce_secp256k1(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    const mp_limb_t c = secp256k1_c;
    narrow high;
    copy_limbs(n, high, t + n);
    const __uint128_t fold = (__uint128_t)add_row(n, t, high, c) * c;
    settle(n, f, r, t, add_pair(n, t, (mp_limb_t)fold, (mp_limb_t)(fold >> 64)));
}

/* R = 1, p = 2^384 - c with c = 2^128 + 2^96 - 2^32 + 1. Folds six limbs, then two. */
PX_CHAIN void reduce_p384(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    static const narrow c = {0xffffffff00000001, 0xffffffff, 1};
    narrow high;
    copy_limbs(n, high, t + n);
    t[6] = add_row(n, t, high, c[0]);
    t[7] = add_row(n, t + 1, high, c[1]);
    if (RARELY(add_limbs(n, t + 2, high))) {
        add_limbs(n, t + 2, c);
    }
    const mp_limb_t third = add_row(3, t, c, t[6]);
    const mp_limb_t fourth = add_row(3, t + 1, c, t[7]);
    settle(n, f, r, t, add_pair(3, t + 3, third, fourth));
}

/* R = 1, p = 2^521 - 1, for t < p^2. */
PX_CHAIN void reduce_p521(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    narrow low;
    copy_limbs(8, low, t);
    PX_UNROLLED for (size_t i = 0; i < 8; i++) {
        t[i] = (t[i + 8] >> 9) + (t[i + 9] << 55);
    }
    const mp_limb_t top = (t[8] & 511) + (t[16] >> 9) - add_limbs(8, t, low);
    t[8] = top & 511;
    add_small(n, t, top >> 9);
    settle(n, f, r, t, 0);
}

#endif
