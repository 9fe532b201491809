/* Field arithmetic on n limbs, made of whichever blocks were included first. Every result is fully
 * reduced. A top limb nearly always decides whether to subtract p; a branch takes the rest. */
#ifndef PX_PRIME_ARITHMETIC_H
#define PX_PRIME_ARITHMETIC_H

typedef mp_limb_t narrow[PX_FIXED_MAX_LIMBS];
typedef mp_limb_t wide[2 * PX_FIXED_MAX_LIMBS];

PX_BLOCK void copy_limbs(size_t n, mp_limb_t *r, const mp_limb_t *a) {
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        r[i] = a[i];
    }
}

/* p or 0, by a mask. Choosing an address takes fewer instructions than masking every limb. */
PX_BLOCK const mp_limb_t *p_or_zero(const px_fp *f, mp_limb_t mask) {
    const size_t distance = offsetof(px_fp, p) - offsetof(px_fp, zero);
    return (const mp_limb_t *)((const char *)f + offsetof(px_fp, zero) + (mask & distance));
}

/* r = t mod p, where t with its carry is below 2p, and rarely p or more. */
PX_BLOCK void settle(size_t n, const px_fp *f, mp_limb_t *r, const mp_limb_t *t, mp_limb_t carry) {
    copy_limbs(n, r, t);
    if (__builtin_expect((t[n - 1] | carry) >= f->p[n - 1], 0)) {
        px_fixed_finish(f, r, carry);
    }
}

/* r = t + a mod p, for a sum below 2p. With `full`, p is so close to 2^64n that the carry alone
 * nearly always decides. */
PX_BLOCK void add_mod(size_t n, bool full, const px_fp *f, mp_limb_t *r, mp_limb_t *t,
                      const mp_limb_t *a) {
    const mp_limb_t carry = add_limbs(n, t, a);
    sub_wrapping(n, t, p_or_zero(f, full ? carry : exceeds(carry, t[n - 1], f->p[n - 1])));
    settle(n, f, r, t, 0);
}

/* t = ab */
PX_BLOCK void product(size_t n, mp_limb_t *t, const mp_limb_t *a, const mp_limb_t *b) {
    t[n] = set_row(n, t, a, b[0]);
    PX_UNROLLED for (size_t i = 1; i < n; i++) {
        t[n + i] = add_row(n, t + i, a, b[i]);
    }
}

/* t = a^2 */
PX_BLOCK void square(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    t[0] = t[2 * n - 1] = 0;
    if (n > 1) {
        t[n] = set_row(n - 1, t + 1, a + 1, a[0]);
    }
    PX_UNROLLED for (size_t i = 1; i + 1 < n; i++) {
        t[n + i] = add_row(n - 1 - i, t + 2 * i + 1, a + i + 1, a[i]);
    }
    add_diagonal(n, t, a);
}

/* t = t - u mod p * 2^64n, on 2n limbs. */
PX_BLOCK void sub_wide(size_t n, const px_fp *f, mp_limb_t *t, const mp_limb_t *u) {
    const mp_limb_t borrow = sub_borrow(n, t + n, u + n, sub_limbs(n, t, u));
    add_wrapping(n, t + n, p_or_zero(f, borrow));
}

/* The reductions: r = t / R mod p, for t < p * 2^64n unless stated. They overwrite t. */

/* R = 2^64n. Only the low half is reduced, so no row carries into the high half. */
PX_BLOCK void reduce_montgomery(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    narrow high;
    copy_limbs(n, high, t + n);
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        t[n + i] = add_row(n, t + i, f->p, t[i] * f->minus_inverse);
    }
    add_mod(n, false, f, r, t + n, high);
}

/* R = 2^256, p = 2^256 - 2^224 + 2^192 + 2^96 - 1. */
PX_BLOCK void reduce_p256(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    narrow high;
    copy_limbs(n, high, t + n);
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        p256_step(t + i, 0xffffffff00000001);
    }
    add_mod(n, true, f, r, t + n, high);
}

/* R = 1, p = 2^256 - c. */
PX_BLOCK void reduce_secp256k1(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    static const mp_limb_t c = 0x1000003d1;
    narrow high;
    copy_limbs(n, high, t + n);
    const __uint128_t fold = (__uint128_t)add_row(n, t, high, c) * c;
    settle(n, f, r, t, add_pair(n, t, (mp_limb_t)fold, (mp_limb_t)(fold >> 64)));
}

/* R = 1, p = 2^384 - c with c = 2^128 + 2^96 - 2^32 + 1. Folds six limbs, then two. */
PX_BLOCK void reduce_p384(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    static const narrow c = {0xffffffff00000001, 0xffffffff, 1};
    narrow high;
    copy_limbs(n, high, t + n);
    t[6] = add_row(n, t, high, c[0]);
    t[7] = add_row(n, t + 1, high, c[1]);
    if (__builtin_expect(add_limbs(n, t + 2, high) != 0, 0)) {
        add_wrapping(n, t + 2, c);
    }
    const mp_limb_t third = add_row(3, t, c, t[6]);
    const mp_limb_t fourth = add_row(3, t + 1, c, t[7]);
    settle(n, f, r, t, add_pair(3, t + 3, third, fourth));
}

/* R = 1, p = 2^521 - 1, for t < p^2. Limb 9 weighs 2^55. */
PX_BLOCK void reduce_p521(size_t n, const px_fp *f, mp_limb_t *r, mp_limb_t *t) {
    narrow high;
    copy_limbs(n - 1, high, t + n);
    const mp_limb_t over = t[8] >> 9;
    const mp_limb_t top = (t[8] & 511) + add_row(n - 1, t, high, (mp_limb_t)1 << 55);
    t[8] = top & 511;
    add_pair(n, t, over + (top >> 9), 0);
    settle(n, f, r, t, 0);
}

#endif
