/* The operations of montgomery.h, made of whichever chains were included first. */
#ifndef PX_FIXED_MONTGOMERY_TEMPLATE_H
#define PX_FIXED_MONTGOMERY_TEMPLATE_H

#include "arith/field/fixed/montgomery.h"
#include "arith/field/fixed/products.h"

/* Up to this many limbs, a chain of products stays in registers. */
enum { REGISTER_LIMBS = 4 };

/* r = t / B^n mod m, for t < m * B^n. The low half is reduced by itself, to at most m. Meanwhile m
 * is taken from the high half, so that the carry of their sum tells whether to add it back. */
PX_CHAIN void reduce(size_t n, const px_fixed_montgomery *self, mp_limb_t *r, mp_limb_t *t) {
    const mp_limb_t *m = self->modulus;
    const mp_limb_t *inverse = self->minus_inverse;
    if (n == 1) {
        const mp_limb_t multiple = (mp_limb_t)((__uint128_t)(t[0] * -inverse[0]) * m[0] >> 64);
        const mp_limb_t raised = t[1] + m[0];
        r[0] = (t[1] < multiple ? raised : t[1]) - multiple;
        return;
    }
    narrow high;
    copy_limbs(n, high, t + n);
    if (n > REGISTER_LIMBS) {
        sub_wrapping(n, high, m);
    }
    /* Two limbs of the quotient at once, so that the second does not wait for the first's row. */
    PX_UNROLLED for (size_t i = 0; i < n; i += 2) {
        const __uint128_t q = (__uint128_t)t[i] * inverse[0];
        const mp_limb_t next = (mp_limb_t)(q >> 64) + t[i] * inverse[1] + t[i + 1] * inverse[0];
        t[n + i] = add_row(n, t + i, m, (mp_limb_t)q);
        if (i + 1 < n) {
            t[n + i + 1] = add_row(n, t + i + 1, m, next);
        }
    }
    if (n <= REGISTER_LIMBS) { /* both sums side by side */
        copy_limbs(n, t, high);
        sub_wrapping(n, t, m);
        const mp_limb_t fits = add_limbs(n, t, t + n);
        add_limbs(n, high, t + n);
        PX_UNROLLED for (size_t i = 0; i < n; i++) {
            t[n + i] = high[i] ^ ((high[i] ^ t[i]) & fits);
        }
    } else {
        const mp_limb_t negative = ~add_limbs(n, t + n, high);
        const size_t distance =
            offsetof(px_fixed_montgomery, zeros) - offsetof(px_fixed_montgomery, modulus);
        const char *zeros = (const char *)self + offsetof(px_fixed_montgomery, zeros);
        add_limbs(n, t + n, (const mp_limb_t *)(zeros - (negative & distance)));
    }
    copy_limbs(n, r, t + n);
}

/* Squares if `squaring`, and then does not read b. */
PX_CHAIN void run_chain(size_t n, bool squaring, const px_field *field, mp_limb_t *r,
                        const mp_limb_t *a, const mp_limb_t *b, size_t times) {
    narrow held;
    mp_limb_t *x = n <= REGISTER_LIMBS ? held : r;
    if (n <= REGISTER_LIMBS) {
        copy_limbs(n, held, a);
        a = held;
    }
    do {
        wide t;
        if (squaring && n > 1) {
            square(n, t, a);
        } else {
            product(n, t, squaring ? a : b, a);
        }
        reduce(n, (const px_fixed_montgomery *)field, x, t);
        a = x;
    } while (--times > 0);
    if (n <= REGISTER_LIMBS) {
        copy_limbs(n, r, held);
    }
}

#define DEFINE_LENGTH(n)                                                                           \
    static void mul_##n(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,     \
                        size_t times) {                                                            \
        b ? run_chain(n, false, field, r, a, b, times)                                             \
          : run_chain(n, true, field, r, a, b, times);                                             \
    }

#define OPS_OF_LENGTH(n) {px_montgomery_encode, px_fixed_montgomery_decode, mul_##n},

#endif
