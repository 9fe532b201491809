/* Montgomery products of one length n, in blocks of k digits, for lanes that share their modulus.
 * Include all.h first, for a vector header with native products.
 *
 * Digits have 51 bits, so that a sum of two is still a factor, and a product's high half counts
 * twice. Two products of blocks then cost one, as a[i] b[j] + a[j] b[i] is (a[i] + a[j]) (b[i] +
 * b[j]) less the products on the diagonal. The reduction is that of interleaved.c, digits t times
 * the rows c of a table. There t[0] c[0] + t[1] c[1] = (t[0] + c[1]) (t[1] + c[0]) - t[0] t[1] -
 * c[0] c[1], where the second term serves all columns and the third is known (Winograd 1968). The
 * additions run beside the multiplier. No column reaches 2^60. */

enum { SHORT_BITS = PX_DIGIT_BITS - 1 };
#define SHORT_MASK (PX_DIGIT_MASK >> 1)

/* Adds the low half of ab to `low`, and the high half to `high`. Either may be NULL. */
PRIMITIVE void add_halves_of(vector *low, vector *high, factor a, factor b) {
    column c[2] = {to_column(low ? *low : a), to_column(high ? *high : a)};
    add_product(&c[0], &c[1], a, b);
    *(low ? low : &a) = total(c[0]);
    *(high ? high : &a) = total(c[1]);
}

/* Returns the digit of a column plus the carry, and replaces the carry. The sum is signed, or the
 * compiler would add the carry first and lengthen its chain. */
PRIMITIVE vector short_digit(vector words, vector *carry) {
    const signed_vector sum = (signed_vector)words + (signed_vector)*carry;
    *carry = (vector)(sum >> SHORT_BITS);
    return (vector)sum & SHORT_MASK;
}

/* t[0..2k) = xy. The high halves come first, to be doubled in place. */
INLINE void multiply_blocks(int k, bool square, vector *t, const factor *x, const factor *y) {
    UNROLLED for (int i = 0; i < 2 * k; i++) {
        t[i] = (vector){0};
    }
    UNROLLED for (int high = 1; high >= 0; high--) {
        UNROLLED for (int i = 0; i < k; i++) {
            UNROLLED for (int j = 0; j < k; j++) {
                if (!square || j > i) {
                    add_halves_of(high ? NULL : &t[i + j], high ? &t[i + j + 1] : NULL, x[i], y[j]);
                }
            }
        }
        UNROLLED for (int i = 0; i < k * (high || square); i++) {
            if (!high) {
                add_halves_of(NULL, &t[2 * i + 1], x[i], x[i]);
            }
            t[2 * i] += t[2 * i];
            t[2 * i + 1] += t[2 * i + 1];
            if (!high) {
                add_halves_of(&t[2 * i], NULL, x[i], x[i]);
            }
        }
    }
}

/* t = ab, with digits below word n - 1, and less Winograd's two corrections from there up. */
INLINE void tabled_product(int k, int n, bool square, const px_lane_moduli *m, const vector *a,
                           const vector *b) {
    vector *t = (vector *)m->work;
    vector *diagonal = t + 2 * n;
    vector x[MAX_BLOCK], y[MAX_BLOCK], block[2 * MAX_BLOCK], words[2 * MAX_BLOCK] = {0};
    UNROLLED for (int at = 0; at < n; at += k) {
        copy_block(k, x, a + at);
        multiply_blocks(k, square, block, x, square ? x : b + at);
        copy_block(2 * k, diagonal + 2 * at, block);
    }
    PX_FORGET_MEMORY();
    vector carry = {0}, low = {0}, high = {0};
    UNROLLED for (int at = 0; at < 2 * n; at += k) {
        UNROLLED for (int i = 0; i < k; i++) {
            words[i] = words[k + i] + diagonal[at + i];
            words[k + i] = (vector){0};
        }
        UNROLLED for (int first = PX_MAX(at - n + k, 0); 2 * first < at; first += k) {
            const int second = at - first;
            UNROLLED for (int i = 0; i < k; i++) {
                x[i] = a[first + i] + a[second + i];
                y[i] = b[first + i] + b[second + i];
            }
            multiply_blocks(k, square, block, x, y);
            UNROLLED for (int i = 0; i < 2 * k; i++) {
                words[i] += block[i] - diagonal[2 * first + i] - diagonal[2 * second + i];
            }
        }
        UNROLLED for (int i = at; i < at + k; i++) {
            if (i < n - 1) {
                t[i] = short_digit(words[i - at], &carry);
            } else {
                const vector both =
                    low * (px_word)(i < 2 * n - 1) + high * (px_word)(i < n ? 0 : 2);
                t[i] = words[i - at] + carry - both - m->factors[i - n + 1];
                carry = (vector){0};
            }
            if (i > 0 && i < n - 1 && (n - i) % 2 == 0) {
                add_halves_of(&low, &high, t[i - 1], t[i]);
            }
        }
        PX_FORGET_MEMORY();
    }
}

/* r = (the product's words from n - 1 up + its digits times their rows + qm) / B. If n is even, the
 * lowest digit has no partner. */
INLINE void tabled_reduce(int k, int n, const px_lane_moduli *m, vector *r) {
    const vector *t = (const vector *)m->work;
    const volatile vector *modulus = (const vector *)m->modulus; /* one load for both halves */
    vector q = {0}, carry = {0}, below = {0};
    UNROLLED for (int at = 0; at < n; at += k) {
        vector low[MAX_BLOCK], high[MAX_BLOCK] = {0};
        copy_block(k, low, t + n - 1 + at);
        const px_word *row = m->table + at;
        UNROLLED for (int i = 0; i < k * (1 - n % 2); i++) {
            add_halves_of(&low[i], &high[i], t[0], row[i] + (vector){0});
        }
        for (int first = 1 - n % 2; first < n - 1; first += 2) {
            UNROLLED for (int i = 0; i < k; i++) {
                add_halves_of(&low[i], &high[i], t[first] + row[(first + 1) * n + i],
                              t[first + 1] + row[first * n + i]);
            }
        }
        if (at == 0) {
            q = low_product(low[0], *(const vector *)m->inverse) & SHORT_MASK;
        }
        UNROLLED for (int i = 0; i < k; i++) {
            add_halves_of(&low[i], &high[i], q, modulus[at + i]);
            r[PX_MAX(at + i - 1, 0)] = short_digit(low[i] + 2 * below, &carry);
            below = high[i];
        }
    }
    r[n - 1] = t[2 * n - 1] + 2 * below + carry;
}

/* Row i of the table is B^(i + 1 - n) mod m, and `factors` has the known correction. Both have one
 * word for all lanes. */
FUNCTION void prepare_table(const px_lane_moduli *m) {
    const size_t n = m->digits;
    px_word *row = m->table + (n - 1) * n;
    mpn_zero(m->factors, (mp_size_t)n + 1);
    mpn_zero(row, (mp_size_t)n);
    *row = 1;
    for (size_t rows = 1; rows < n; rows++) {
        row -= n;
        const px_word q = row[n] * *m->inverse & SHORT_MASK;
        __uint128_t sum = (__uint128_t)q * m->modulus[0] + row[n];
        for (size_t i = 1; i < n; i++) {
            sum = (sum >> SHORT_BITS) + ((__uint128_t)q * m->modulus[i * WIDTH] + row[n + i]);
            row[i - 1] = (px_word)sum & SHORT_MASK;
        }
        row[n - 1] = (px_word)(sum >> SHORT_BITS);
        for (size_t i = 0; rows % 2 == 0 && i < n; i++) {
            m->factors[i] += row[i] * row[n + i] & SHORT_MASK;
            m->factors[i + 1] += (px_word)((__uint128_t)row[i] * row[n + i] >> SHORT_BITS);
        }
    }
}

/* The two halves are functions of their own, which measures faster. */
#define DEFINE_TABLED(k, n)                                                                        \
    FUNCTION void tabled_product_##n(const px_lane_moduli *m, const vector *a, const vector *b) {  \
        b ? tabled_product(k, n, false, m, a, b) : tabled_product(k, n, true, m, a, a);            \
    }                                                                                              \
    FUNCTION void tabled_reduce_##n(const px_lane_moduli *m, vector *r) {                          \
        tabled_reduce(k, n, m, r);                                                                 \
    }                                                                                              \
    FUNCTION void tabled_mul_##n(const px_lane_moduli *m, px_word *r, const px_word *a,            \
                                 const px_word *b, size_t times) {                                 \
        for (; times > 0; times--, a = r) {                                                        \
            tabled_product_##n(m, (const vector *)a, (const vector *)b);                           \
            tabled_reduce_##n(m, (vector *)r);                                                     \
        }                                                                                          \
    }
#define TABLED(n)                                                                                  \
    { n, prepare_table, tabled_mul_##n, SHORT_BITS }
