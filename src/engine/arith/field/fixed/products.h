/* Products on n limbs, made of whichever chains were included first. */
#ifndef PX_FIXED_PRODUCTS_H
#define PX_FIXED_PRODUCTS_H

typedef mp_limb_t narrow[PX_FIXED_MAX_LIMBS];
typedef mp_limb_t wide[2 * PX_FIXED_MAX_LIMBS];

PX_CHAIN void copy_limbs(size_t n, mp_limb_t *r, const mp_limb_t *a) {
    PX_UNROLLED for (size_t i = 0; i < n; i++) {
        r[i] = a[i];
    }
}

/* t = ab */
PX_CHAIN void product(size_t n, mp_limb_t *t, const mp_limb_t *a, const mp_limb_t *b) {
    t[n] = set_row(n, t, a, b[0]);
    PX_UNROLLED for (size_t i = 1; i < n; i++) {
        t[n + i] = add_row(n, t + i, a, b[i]);
    }
}

/* t = a^2 */
PX_CHAIN void square(size_t n, mp_limb_t *t, const mp_limb_t *a) {
    t[0] = t[2 * n - 1] = 0;
    if (n > 1) {
        t[n] = set_row(n - 1, t + 1, a + 1, a[0]);
    }
    PX_UNROLLED for (size_t i = 1; i + 1 < n; i++) {
        t[n + i] = add_row(n - 1 - i, t + 2 * i + 1, a + i + 1, a[i]);
    }
    add_diagonal(n, t, a);
}

#endif
