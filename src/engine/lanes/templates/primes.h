/* Arithmetic modulo a prime of a fixed length, with all columns in registers. Include a vector
 * header first. */

enum { MAX_DIGITS = PX_MAX_FIELD_DIGITS };

PRIMITIVE const vector *digits_of(const px_lane_element *a) {
    return (const vector *)a->words;
}

INLINE void load_factors(int n, factor *r, const px_lane_element *a) {
    UNROLLED for (int i = 0; i < n; i++) {
        r[i] = to_factor(digits_of(a)[i]);
    }
}

/* t[0..2n) += ab */
INLINE void add_full_product(int n, vector *t, const px_lane_element *a, const px_lane_element *b) {
    factor x[MAX_DIGITS];
    column c[2 * MAX_DIGITS];
    load_factors(n, x, a);
    UNROLLED for (int i = 0; i < 2 * n; i++) {
        c[i] = to_column(t[i]);
    }
    UNROLLED for (int j = 0; j < n; j++) {
        const factor y = to_factor(digits_of(b)[j]);
        UNROLLED for (int i = 0; i < n; i++) {
            add_product(&c[i + j], &c[i + j + 1], x[i], y);
        }
    }
    UNROLLED for (int i = 0; i < 2 * n; i++) {
        t[i] = total(c[i]);
    }
}

/* t[0..2n) = a^2 */
INLINE void set_square(int n, vector *t, const px_lane_element *a) {
    factor x[MAX_DIGITS];
    column c[2 * MAX_DIGITS];
    load_factors(n, x, a);
    UNROLLED for (int i = 0; i < 2 * n; i++) {
        c[i] = to_column((vector){0});
    }
    UNROLLED for (int i = 0; i < n; i++) {
        UNROLLED for (int j = i + 1; j < n; j++) {
            add_product(&c[i + j], &c[i + j + 1], x[i], x[j]);
        }
        column low = to_column(total(c[2 * i]) + total(c[2 * i]));
        column high = to_column(total(c[2 * i + 1]) + total(c[2 * i + 1]));
        add_product(&low, &high, x[i], x[i]);
        t[2 * i] = total(low);
        t[2 * i + 1] = total(high);
    }
}

/* Montgomery's reduction of 2n signed columns into the upper n. Products with negative digits of
 * the prime are summed apart, and subtracted. */
INLINE void reduce_columns(px_prime_shape shape, const px_lane_prime *p, vector *t) {
    const int n = shape.digits;
    if (shape.form == PX_MERSENNE_521) {
        /* 1 = 2 * 2^520 modulo p, so a column moves up whole, and nothing is carried. */
        UNROLLED for (int i = 0; i < n; i++) {
            t[i + 10] += t[i] + t[i];
        }
        return;
    }
    const factor *m = digits_of(&p->modulus);
    column plus[2 * MAX_DIGITS];
    column minus[2 * MAX_DIGITS];
    UNROLLED for (int i = 0; i < 2 * n; i++) {
        plus[i] = to_column(t[i]);
        minus[i] = to_column((vector){0});
    }
    vector carry = {0};
    UNROLLED for (int i = 0; i < n; i++) {
        const vector lowest = total(plus[i]) - total(minus[i]) + carry;
        factor q = to_factor(lowest);
        /* The low half of q times the lowest digit rounds the column to a multiple of 2^52. */
        carry = carry_of(lowest + (shape.positive & 1 ? PX_DIGIT_MASK : 0));
        if (shape.form != PX_SPARSE_PLUS_ONE) {
            q = low_product(q, *digits_of(&p->inverse));
            column *sum = shape.positive & 1 ? plus : minus;
            add_high(&sum[i + 1], q, m[0]);
        }
        UNROLLED for (int j = 1; j < n; j++) {
            if (shape.positive >> j & 1) {
                add_product(&plus[i + j], &plus[i + j + 1], q, m[j]);
            } else if (shape.negative >> j & 1) {
                add_product(&minus[i + j], &minus[i + j + 1], q, m[j]);
            }
        }
    }
    UNROLLED for (int i = n; i < 2 * n; i++) {
        t[i] = total(plus[i]) - total(minus[i]);
    }
    t[n] += carry;
}

/* Adds the multiple of U that brings n signed columns from (-13U, 1.99U) into (0.99U, 2U). The top
 * column decides: the others carry less than 2^11 into it, and U's top digit is at least 2^47. */
INLINE void lift(int n, const px_lane_prime *p, vector *t) {
    const vector gap = digits_of(&p->twice_unit)[n - 1] - (1 << 20) - t[n - 1];
    column scaled = to_column((vector){0});
    add_high(&scaled, to_factor(gap), *digits_of(&p->reciprocal));
    const factor times = to_factor(total(scaled) >> 32);
    column c[MAX_DIGITS + 1];
    UNROLLED for (int i = 0; i <= n; i++) {
        c[i] = to_column(i < n ? t[i] : (vector){0});
    }
    UNROLLED for (int i = 0; i < n; i++) {
        add_product(&c[i], &c[i + 1], times, digits_of(&p->unit_factors)[i]);
        t[i] = total(c[i]);
    }
}

/* r = the digits of n signed columns, whose value is in [0, R). */
INLINE void store_carried(int n, px_lane_element *r, const vector *t) {
    vector carry = {0};
    UNROLLED for (int i = 0; i < n; i++) {
        const vector sum = t[i] + carry;
        ((vector *)r->words)[i] = sum & (i < n - 1 ? PX_DIGIT_MASK : UINT64_MAX);
        carry = carry_of(sum);
    }
}

INLINE void subtract_digits(int n, vector *t, const px_lane_element *a) {
    UNROLLED for (int i = 0; i < n; i++) {
        t[i] -= digits_of(a)[i];
    }
}

INLINE void field_product(px_prime_shape shape, const px_lane_prime *p, px_lane_element *r,
                          const px_lane_element *a, const px_lane_element *b,
                          const px_lane_element *s, const px_lane_element *c,
                          const px_lane_element *d) {
    const int n = shape.digits;
    vector t[2 * MAX_DIGITS];
    if (s) {
        set_square(n, t, s);
    } else {
        UNROLLED for (int i = 0; i < 2 * n; i++) {
            t[i] = (vector){0};
        }
    }
    if (a && s) {
        UNROLLED for (int i = 0; i < n; i++) {
            t[i] = -t[i];
            t[i + n] = digits_of(&p->unit)[i] - t[i + n];
        }
    }
    if (a) {
        add_full_product(n, t, a, b);
    }
    reduce_columns(shape, p, t);
    if (c) {
        subtract_digits(n, t + n, c);
        if (d) {
            subtract_digits(n, t + n, d);
        }
        lift(n, p, t + n);
    }
    store_carried(n, r, t + n);
}

typedef enum { ADD, SUB, TRIPLE_SUM, TWICE_DIFFERENCE } sum_kind;

INLINE void field_sum(int n, sum_kind kind, const px_lane_prime *p, px_lane_element *r,
                      const px_lane_element *a, const px_lane_element *b) {
    vector t[MAX_DIGITS];
    UNROLLED for (int i = 0; i < n; i++) {
        const vector x = digits_of(a)[i];
        const vector y = digits_of(b)[i];
        const vector sum =
            kind == ADD || kind == TRIPLE_SUM ? x + y : x - y + digits_of(&p->twice_unit)[i];
        t[i] = sum;
        if (kind == TRIPLE_SUM) {
            t[i] += sum + sum;
        } else if (kind == TWICE_DIFFERENCE) {
            t[i] += sum;
        }
    }
    store_carried(n, r, t);
}

#define DEFINE_SUM(name, n, kind)                                                                  \
    FUNCTION void name##_##n(const px_lane_prime *p, px_lane_element *r, const px_lane_element *a, \
                             const px_lane_element *b) {                                           \
        field_sum(n, kind, p, r, a, b);                                                            \
    }
#define DEFINE_SUMS(n)                                                                             \
    DEFINE_SUM(add, n, ADD)                                                                        \
    DEFINE_SUM(sub, n, SUB)                                                                        \
    DEFINE_SUM(triple_sum, n, TRIPLE_SUM)                                                          \
    DEFINE_SUM(twice_difference, n, TWICE_DIFFERENCE)

DEFINE_SUMS(4)
DEFINE_SUMS(5)
DEFINE_SUMS(7)
DEFINE_SUMS(8)
DEFINE_SUMS(10)
DEFINE_SUMS(11)

#define PRIME_SHAPES(X)                                                                            \
    X(p256, 5, PX_SPARSE_PLUS_ONE, 0x1A, 0)                                                        \
    X(secp256k1, 5, PX_SPARSE_PRIME, 0x10, 0x01)                                                   \
    X(p384, 8, PX_SPARSE_PRIME, 0x81, 0x06)                                                        \
    X(p521, 11, PX_MERSENNE_521, 0, 0)                                                             \
    X(any4, 4, PX_ANY_PRIME, ~0U, 0)                                                               \
    X(any5, 5, PX_ANY_PRIME, ~0U, 0)                                                               \
    X(any7, 7, PX_ANY_PRIME, ~0U, 0)                                                               \
    X(any8, 8, PX_ANY_PRIME, ~0U, 0)                                                               \
    X(any10, 10, PX_ANY_PRIME, ~0U, 0)                                                             \
    X(any11, 11, PX_ANY_PRIME, ~0U, 0)

#define DEFINE_PRODUCT(name, ...)                                                                  \
    FUNCTION void product_##name(const px_lane_prime *p, px_lane_element *r,                       \
                                 const px_lane_element *a, const px_lane_element *b,               \
                                 const px_lane_element *s, const px_lane_element *c,               \
                                 const px_lane_element *d) {                                       \
        field_product((px_prime_shape){__VA_ARGS__}, p, r, a, b, s, c, d);                         \
    }
#define PRIME_OPS(name, n, ...)                                                                    \
    {{n, __VA_ARGS__}, product_##name, add_##n, sub_##n, triple_sum_##n, twice_difference_##n},

PRIME_SHAPES(DEFINE_PRODUCT)

static const px_lane_prime_ops primes[] = {PRIME_SHAPES(PRIME_OPS){.shape = {0}}};
