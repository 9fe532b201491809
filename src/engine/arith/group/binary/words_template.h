/* The loops of px_words. The including file defines TARGET, WORDS (the table's name) and
 * `px_double_word word_product(mp_limb_t, mp_limb_t)`. */

/* r[0..n] += a[0..n) * word. */
static inline TARGET void add_row(mp_limb_t *r, const mp_limb_t *a, size_t n, mp_limb_t word) {
    mp_limb_t carry = 0;
    for (size_t i = 0; i < n; i++) {
        const px_double_word product = a[i] ? word_product(a[i], word) : 0;
        r[i] ^= (mp_limb_t)product ^ carry;
        carry = (mp_limb_t)(product >> 64);
    }
    r[n] ^= carry;
}

static TARGET void add_product(mp_limb_t *wide, const mp_limb_t *a, const mp_limb_t *b, size_t n) {
    for (size_t i = 0; i < n; i++) {
        add_row(wide + i, a, n, b[i]);
    }
}

static TARGET void add_square(mp_limb_t *wide, const mp_limb_t *a, size_t n) {
    for (size_t i = 0; i < n; i++) {
        add_row(wide + 2 * i, a + i, 1, a[i]);
    }
}

static TARGET void clear_low(mp_limb_t *wide, const mp_limb_t *f, mp_limb_t inverse, size_t n) {
    for (size_t i = 0; i < n; i++) {
        add_row(wide + i, f, n + 1, (mp_limb_t)word_product(wide[i], inverse));
    }
}

static TARGET void transform(mp_limb_t *x, mp_limb_t *y, size_t n, const mp_limb_t m[4]) {
    px_double_word first = 0;
    px_double_word second = 0;
    for (size_t i = 0; i < n; i++) {
        first = first >> 64 ^ word_product(m[0], x[i]) ^ word_product(m[1], y[i]);
        second = second >> 64 ^ word_product(m[2], x[i]) ^ word_product(m[3], y[i]);
        x[i] = (mp_limb_t)first;
        y[i] = (mp_limb_t)second;
    }
    x[n] = (mp_limb_t)(first >> 64);
    y[n] = (mp_limb_t)(second >> 64);
}

const px_words WORDS = {add_product, add_square, clear_low, transform};
