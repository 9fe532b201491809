/* Montgomery products of any length, in blocks of k digits. Include a vector header first. */

enum { MAX_BLOCK = 10 };

static const vector zeros[2 * MAX_BLOCK];

/* c[0..k] += a * b */
INLINE void add_row(int k, column *c, const factor *a, factor b) {
    UNROLLED for (int i = 0; i < k; i++) {
        add_product(&c[i], &c[i + 1], a[i], b);
    }
}

/* Adds a * b to 2k columns. The lower k come from `window` and go to t. The upper k come from
 * `upper` and are left in `window`. */
INLINE void add_block(int k, vector *t, vector *window, const vector *upper, const factor *a,
                      const factor *b) {
    column c[2 * MAX_BLOCK];
    UNROLLED for (int i = 0; i < k; i++) {
        c[i] = to_column(window[i]);
    }
    UNROLLED for (int j = 0; j < k; j++) {
        c[j + k] = to_column(upper[j]);
        add_row(k, c + j, a, b[j]);
        t[j] = total(c[j]);
    }
    UNROLLED for (int i = 0; i < k; i++) {
        window[i] = total(c[i + k]);
    }
}

INLINE void copy_block(int k, vector *r, const vector *a) {
    UNROLLED for (int i = 0; i < k; i++) {
        r[i] = a[i];
    }
}

/* t += a * b, for k digits of a and n of b. Columns from `filled` on count as zero. */
INLINE void add_strip(int k, vector *t, size_t filled, const factor *a, const factor *b, size_t n) {
    factor held[MAX_BLOCK];
    vector window[MAX_BLOCK];
    copy_block(k, held, a);
    copy_block(k, window, filled ? t : zeros);
    for (size_t at = 0; at < n; at += k) {
        add_block(k, t + at, window, at + k < filled ? t + at + k : zeros, held, b + at);
    }
    copy_block(k, t + n, window);
}

/* t[0..2k) = 2 (lower, upper) + a^2 */
INLINE void add_diagonal(int k, vector *t, const vector *lower, const vector *upper,
                         const factor *a) {
    factor held[MAX_BLOCK];
    column c[2 * MAX_BLOCK];
    copy_block(k, held, a);
    UNROLLED for (int i = 0; i < k; i++) {
        c[i] = to_column(lower[i]);
        c[i + k] = to_column(upper[i]);
    }
    UNROLLED for (int i = 0; i < k; i++) {
        UNROLLED for (int j = i + 1; j < k; j++) {
            add_product(&c[i + j], &c[i + j + 1], held[i], held[j]);
        }
        column low = to_column(total(c[2 * i]) + total(c[2 * i]));
        column high = to_column(total(c[2 * i + 1]) + total(c[2 * i + 1]));
        add_product(&low, &high, held[i], held[i]);
        t[2 * i] = total(low);
        t[2 * i + 1] = total(high);
    }
}

/* Finds the k digits q that clear the k columns in `window`, and adds q times the lowest block of
 * the modulus. The next k columns come from `upper` and are left in `window`. */
INLINE void clear_block(int k, factor *q, vector *window, const vector *upper, const factor *m,
                        factor inverse) {
    column c[2 * MAX_BLOCK];
    UNROLLED for (int i = 0; i < k; i++) {
        c[i] = to_column(window[i]);
    }
    UNROLLED for (int j = 0; j < k; j++) {
        c[j + k] = to_column(upper[j]);
        const vector lowest = total(c[j]);
        q[j] = low_product(to_factor(lowest), inverse);
        /* The low half of q m[0] rounds the column up to a multiple of 2^52. */
        column carry = to_column(carry_of(lowest + PX_DIGIT_MASK));
        add_high(&carry, q[j], m[0]);
        add_row(k - 1, c + j + 1, m + 1, q[j]);
        c[j + 1] = to_column(total(c[j + 1]) + total(carry));
    }
    UNROLLED for (int i = 0; i < k; i++) {
        window[i] = total(c[i + k]);
    }
}

/* r = t / R, for 2n columns t. */
INLINE void reduce(int k, vector *r, vector *t, const factor *m, factor inverse, size_t n) {
    for (size_t row = 0; row < n; row += k, t += k) {
        factor q[MAX_BLOCK];
        vector window[MAX_BLOCK];
        copy_block(k, window, t);
        clear_block(k, q, window, t + k, m, inverse);
        for (size_t at = k; at < n; at += k) {
            add_block(k, t + at, window, t + at + k, q, m + at);
        }
        copy_block(k, t + n, window);
    }
    vector carry = {0};
    for (size_t at = 0; at < n; at += k) {
        UNROLLED for (int i = 0; i < k; i++) {
            const vector sum = t[at + i] + carry;
            r[at + i] = sum & PX_DIGIT_MASK;
            carry = carry_of(sum);
        }
    }
}

PRIMITIVE const factor *as_factors(factor *room, const px_word *a, size_t n) {
    if (DIGITS_ARE_FACTORS) {
        return (const factor *)a;
    }
    for (size_t i = 0; i < n; i++) {
        room[i] = to_factor(((const vector *)a)[i]);
    }
    return room;
}

typedef void strip_function(vector *t, size_t filled, const factor *a, const factor *b, size_t n);
typedef void reduce_function(const px_lane_moduli *m, px_word *r);

/* The work space holds the modulus as factors, the columns, and two operands as factors. */
FUNCTION void prepare(const px_lane_moduli *m) {
    for (size_t i = 0; i < m->digits; i++) {
        ((factor *)m->work)[i] = to_factor(((const vector *)m->modulus)[i]);
    }
}

INLINE void multiply(int k, strip_function *strip, const px_lane_moduli *m, const px_word *a,
                     const px_word *b) {
    const size_t n = m->digits;
    vector *t = (vector *)m->work + n;
    const factor *x = as_factors(t + 2 * n, a, n);
    const factor *y = as_factors(t + 3 * n, b, n);
    for (size_t row = 0; row < n; row += k) {
        strip(t + row, row ? n : 0, x + row, y, n);
    }
}

INLINE void square(int k, strip_function *strip, const px_lane_moduli *m, const px_word *a) {
    const size_t n = m->digits;
    vector *t = (vector *)m->work + n;
    const factor *x = as_factors(t + 2 * n, a, n);
    for (size_t row = 0; row < n; row += k) {
        const size_t rest = n - row - k;
        if (rest) {
            strip(t + 2 * row + k, row ? rest : 0, x + row, x + row + k, rest);
        }
        add_diagonal(k, t + 2 * row, row ? t + 2 * row : zeros, rest ? t + 2 * row + k : zeros,
                     x + row);
    }
}

#define DEFINE_MONTGOMERY(k)                                                                       \
    FUNCTION void strip_##k(vector *t, size_t filled, const factor *a, const factor *b,            \
                            size_t n) {                                                            \
        add_strip(k, t, filled, a, b, n);                                                          \
    }                                                                                              \
    FUNCTION void reduce_##k(const px_lane_moduli *m, px_word *r) {                                \
        vector *work = (vector *)m->work;                                                          \
        reduce(k, (vector *)r, work + m->digits, work, to_factor(*(vector *)m->inverse),           \
               m->digits);                                                                         \
    }                                                                                              \
    FUNCTION void mul_##k(const px_lane_moduli *m, px_word *r, const px_word *a,                   \
                          const px_word *b) {                                                      \
        multiply(k, strip_##k, m, a, b);                                                           \
        reduce_##k(m, r);                                                                          \
    }                                                                                              \
    FUNCTION void sqr_##k(const px_lane_moduli *m, px_word *r, const px_word *a) {                 \
        square(k, strip_##k, m, a);                                                                \
        reduce_##k(m, r);                                                                          \
    }
#define MONTGOMERY(k)                                                                              \
    { k, prepare, mul_##k, sqr_##k }
