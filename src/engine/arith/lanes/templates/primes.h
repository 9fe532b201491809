/* Arithmetic modulo a prime of a fixed length, with all columns in registers. Include a vector
 * header first. */

#include "arith/lanes/templates/columns.h"

enum { MAX_DIGITS = PX_MAX_FIELD_DIGITS };

PRIMITIVE const vector *digits_of(const px_lane_element *a) {
    return (const vector *)a->words;
}

INLINE void load_factors(int n, factor *r, const px_lane_element *a) {
    UNROLLED for (int i = 0; i < n; i++) {
        r[i] = to_factor(digits_of(a)[i]);
    }
}

/* t[0..1] += q * digit, where the digit is a power of two or the negative of one. */
PRIMITIVE void add_shifted(column *t, vector q, int64_t digit) {
    const int shift = __builtin_ctzll((px_word)digit);
    const vector low = q << (shift + 12) >> 12;
    const vector high = q >> (PX_DIGIT_BITS - shift);
    if (digit > 0) {
        t[0].sum += low;
        t[1].sum += high;
    } else {
        t[0].sum -= low;
        t[1].sum -= high;
    }
}

/* Returns the quotient digit q that clears the column t[0] - minus[0], and adds q times the prime's
 * lowest digit. *digit is q too, for shifting. */
INLINE factor next_quotient(const px_prime_shape *shape, const px_lane_prime *p, column *t,
                            column *minus, vector *digit) {
    const column lowest = column_difference(t[0], minus[0]);
    if (shape->prime[0] == -1) {
        const vector low = pass_carry(&t[1], lowest);
        *digit = low & PX_DIGIT_MASK;
        return low_factor(low);
    }
    /* The low half of q times the lowest digit rounds the column to a multiple of 2^52. */
    if (!NATIVE_PRODUCTS && shape->prime[0] == UINT32_MAX) {
        const vector low = total(lowest);
        *digit = (low + (low << 32)) & PX_DIGIT_MASK; /* -1/p is 2^32 + 1 */
        pass_carry(&t[1], column_plus(to_column(low - *digit), PX_DIGIT_MASK));
        t[1].sum += *digit >> (PX_DIGIT_BITS - 32);
        return to_factor(*digit);
    }
    const bool up = shape->prime[0] >= 0;
    const factor q = low_product(total(lowest), *digits_of(&p->inverse));
    *digit = from_factor(q);
    pass_carry(&t[1], column_plus(lowest, up ? PX_DIGIT_MASK : 0));
    add_high(up ? &t[1] : &minus[1], q, *digits_of(&p->modulus));
    return q;
}

/* One step of Montgomery's reduction. Products with negative digits of the prime are summed apart,
 * in `minus`. */
INLINE void clear_column(const px_prime_shape *shape, const px_lane_prime *p, column *t,
                         column *minus, int index) {
    t += index;
    minus += index;
    if (shape->form == PX_ANY_PRIME && index < shape->digits - 2) {
        /* With a multiple of p that is -1 modulo 2^52, the column is its own quotient digit (Orup
         * 1995), which halves the wait for the next. The result grows by p / 2^52. */
        add_row(shape->digits, t + 1, digits_of(&p->shifted), low_factor(pass_carry(&t[1], t[0])));
        return;
    }
    if (shape->form == PX_MERSENNE_521) {
        /* 1 = 2 * 2^520 modulo p, so a column moves up whole, and nothing is carried. */
        t[10] = column_sum(t[10], column_sum(t[0], t[0]));
        return;
    }
    const factor *m = digits_of(&p->modulus);
    vector q_digit;
    const factor q = next_quotient(shape, p, t, minus, &q_digit);
    if (shape->form == PX_ANY_PRIME) {
        add_row(shape->digits - 1, t + 1, m + 1, q);
        return;
    }
    UNROLLED for (int j = 1; j < MAX_DIGITS; j++) {
        const int64_t digit = shape->prime[j];
        if (!NATIVE_PRODUCTS && __builtin_popcountll(digit < 0 ? -digit : digit) == 1) {
            add_shifted(&t[j], q_digit, digit);
        } else if (digit > 0) {
            add_product(&t[j], &t[j + 1], q, m[j]);
        } else if (digit < 0) {
            add_product(&minus[j], &minus[j + 1], q, m[j]);
        }
    }
}

/* Adds the multiple of U that brings n columns from (-13U, 1.99U) into (0.99U, 2U). The top column
 * decides: the others carry less than 2^11 into it, and U's top digit is at least 2^47. */
INLINE void lift(int n, const px_lane_prime *p, column *t) {
    const vector gap = digits_of(&p->lift_limit)[0] - total(t[n - 1]);
    column scaled = to_column((vector){0});
    add_high(&scaled, to_factor(gap), *digits_of(&p->reciprocal));
    const factor times = to_factor(total(scaled) >> 32);
    UNROLLED for (int i = 0; i < n; i++) {
        column beyond = to_column((vector){0});
        add_product(&t[i], i < n - 1 ? &t[i + 1] : &beyond, times, digits_of(&p->unit_factors)[i]);
    }
}

/* r = the digits of n columns, whose value is in [0, R). */
INLINE void store_carried(int n, px_lane_element *r, column *t) {
    UNROLLED for (int i = 0; i < n - 1; i++) {
        ((vector *)r->words)[i] = pass_carry(&t[i + 1], t[i]) & PX_DIGIT_MASK;
    }
    ((vector *)r->words)[n - 1] = total(t[n - 1]);
}

INLINE void subtract_digits(int n, column *t, const px_lane_element *a) {
    UNROLLED for (int i = 0; i < n; i++) {
        t[i].sum -= digits_of(a)[i];
    }
}

/* t = s^2 if a is NULL, and otherwise ab, or ab + UR - s^2. Returns true if it has cleared the
 * lower columns too. */
INLINE bool form_columns(const px_prime_shape *shape, const px_lane_prime *p, column *t,
                         column *minus, const px_lane_element *a, const px_lane_element *b,
                         const px_lane_element *s) {
    const int n = shape->digits;
    factor x[MAX_DIGITS];
    if (s) {
        load_factors(n, x, s);
        clear_columns(2 * n, t);
        double_and_add_square(n, t, x);
        if (!a) {
            return false;
        }
        UNROLLED for (int i = 0; i < n; i++) {
            t[i] = to_column(-total(t[i]));
            t[i + n] = to_column(digits_of(&p->unit)[i] - total(t[i + n]));
        }
    } else {
        clear_columns(2 * n, t);
    }
    /* Such a reduction mostly waits for its quotient digits, and the rows can fill those waits. */
    const bool interleaved =
        NATIVE_PRODUCTS && shape->form == PX_SPARSE_PRIME && shape->prime[0] != -1;
    load_factors(n, x, a);
    UNROLLED for (int i = 0; i < n; i++) {
        add_row(n, t + i, x, to_factor(digits_of(b)[i]));
        if (interleaved) {
            clear_column(shape, p, t, minus, i);
        }
    }
    return interleaved;
}

/* One function serves every kind of product, so that a curve's loop fits the processor's cache of
 * decoded instructions. A square's columns have the same biases as a product's. */
INLINE void field_product(const px_prime_shape *shape, const px_lane_prime *p, px_lane_element *r,
                          const px_lane_element *a, const px_lane_element *b,
                          const px_lane_element *s, const px_lane_element *c,
                          const px_lane_element *d) {
    const int n = shape->digits;
    column t[2 * MAX_DIGITS];
    column minus[2 * MAX_DIGITS];
    clear_columns(2 * n, minus);
    if (!form_columns(shape, p, t, minus, a, b, s)) {
        UNROLLED for (int i = 0; i < n; i++) {
            clear_column(shape, p, t, minus, i);
        }
    }
    UNROLLED for (int i = n; i < 2 * n; i++) {
        t[i] = column_difference(t[i], minus[i]);
    }
    if (!c) {
        store_carried(n, r, t + n);
        return;
    }
    subtract_digits(n, t + n, c);
    if (d) {
        subtract_digits(n, t + n, d);
    }
    lift(n, p, t + n);
    store_carried(n, r, t + n);
}

typedef enum { ADD, SUB, TRIPLE_SUM, TWICE_DIFFERENCE } sum_kind;

INLINE void field_sum(int n, sum_kind kind, const px_lane_prime *p, px_lane_element *r,
                      const px_lane_element *a, const px_lane_element *b) {
    column t[MAX_DIGITS];
    UNROLLED for (int i = 0; i < n; i++) {
        const vector x = digits_of(a)[i];
        const vector y = digits_of(b)[i];
        const vector sum =
            kind == ADD || kind == TRIPLE_SUM ? x + y : x - y + digits_of(&p->twice_unit)[i];
        t[i] = to_column(sum);
        if (kind == TRIPLE_SUM) {
            t[i].sum += sum + sum;
        } else if (kind == TWICE_DIFFERENCE) {
            t[i].sum += sum;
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

#define BIT(n) (INT64_C(1) << (n))
#define PRIME_SHAPES(X)                                                                            \
    X(p256, 5, PX_SPARSE_PRIME, -1, BIT(44), 0, BIT(36), BIT(48) - BIT(16))                        \
    X(secp256k1, 5, PX_SPARSE_PRIME, -BIT(32) - 977, 0, 0, 0, BIT(48))                             \
    X(p384, 8, PX_SPARSE_PRIME, BIT(32) - 1, -BIT(44), -BIT(24), 0, 0, 0, 0, BIT(20))              \
    X(p521, 11, PX_MERSENNE_521, -1, [10] = 2)                                                     \
    X(any4, 4, PX_ANY_PRIME, 0)                                                                    \
    X(any5, 5, PX_ANY_PRIME, 0)                                                                    \
    X(any7, 7, PX_ANY_PRIME, 0)                                                                    \
    X(any8, 8, PX_ANY_PRIME, 0)                                                                    \
    X(any10, 10, PX_ANY_PRIME, 0)                                                                  \
    X(any11, 11, PX_ANY_PRIME, 0)

#define DEFINE_PRODUCT(name, n, form, ...)                                                         \
    static const px_prime_shape shape_##name = {n, form, {__VA_ARGS__}};                           \
    FUNCTION void product_##name(const px_lane_prime *p, px_lane_element *r,                       \
                                 const px_lane_element *a, const px_lane_element *b,               \
                                 const px_lane_element *s, const px_lane_element *c,               \
                                 const px_lane_element *d) {                                       \
        field_product(&shape_##name, p, r, a, b, s, c, d);                                         \
    }
#define PRIME_OPS(name, n, ...)                                                                    \
    {&shape_##name, product_##name, add_##n, sub_##n, triple_sum_##n, twice_difference_##n},

PRIME_SHAPES(DEFINE_PRODUCT)

static const px_lane_prime_ops primes[] = {PRIME_SHAPES(PRIME_OPS)};
