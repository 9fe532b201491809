/* The inner loops of long products. They work on blocks of k digits, where k is a constant, and
 * keep one block of a factor and a sliding window of columns in registers. Include a vector header
 * first. */
#include "arith/lanes/templates/columns.h"

enum { MAX_BLOCK = 10 };

static const vector zeros[MAX_BLOCK];

INLINE void copy_block(int k, vector *r, const vector *a) {
    UNROLLED for (int i = 0; i < k; i++) {
        r[i] = a[i];
    }
}

INLINE void load_columns(int k, column *c, const vector *t) {
    UNROLLED for (int i = 0; i < k; i++) {
        c[i] = to_column(t[i]);
    }
}

INLINE void store_columns(int k, vector *t, const column *c) {
    UNROLLED for (int i = 0; i < k; i++) {
        t[i] = total(c[i]);
    }
}

/* In a sliding window each column has had one more high half than low halves. Columns that start
 * with that bias leave the window with none. */
INLINE void open_window(int k, column *c, const vector *t) {
    UNROLLED for (int i = 0; i < k; i++) {
        c[i] = (column){total((column){t[i], -HIGH_BIAS}), HIGH_BIAS};
    }
}

INLINE void slide_window(int k, column *c) {
    UNROLLED for (int i = 0; i < k; i++) {
        c[i] = (column){c[i + k].sum, HIGH_BIAS};
    }
}

/* All ones in the lanes where v is negative. */
PRIMITIVE vector sign_of(vector v) {
    return (vector)((signed_vector)v >> 63);
}

/* t += a * b, for k digits of a and n of b. Columns from `filled` on count as zero. */
INLINE void add_strip(int k, vector *t, size_t filled, const factor *a, const factor *b, size_t n) {
    factor held[MAX_BLOCK];
    column c[2 * MAX_BLOCK];
    copy_block(k, held, a);
    open_window(k, c, filled ? t : zeros);
    for (size_t at = 0; at < n; at += k) {
        const vector *upper = at + k < filled ? t + at + k : zeros;

        UNROLLED for (int j = 0; j < k; j++) {
            c[j + k] = to_column(upper[j]);
            add_row(k, c + j, held, b[at + j]);
            t[at + j] = total(c[j]);
        }
        slide_window(k, c);
    }
    store_columns(k, t + n, c);
}

/* t[0..2k) = 2 (lower, upper) + a^2 */
INLINE void add_diagonal(int k, vector *t, const vector *lower, const vector *upper,
                         const factor *a) {
    factor held[MAX_BLOCK];
    column c[2 * MAX_BLOCK];
    copy_block(k, held, a);
    load_columns(k, c, lower);
    load_columns(k, c + k, upper);
    double_and_add_square(k, c, held);
    store_columns(2 * k, t, c);
}

/* One block of columns, t[0..2k) = (lower, upper) + q * m. */
typedef struct {
    vector *t;
    const vector *lower, *upper;
    const factor *m;
} block_product;

/* Finds the k digits q for which t + qm ends in k zero digits, and adds the upper half of q times
 * the lowest block of m to t[k..2k). Each digit waits for the one before, so a second product with
 * q can be computed `meanwhile`, at little cost. Its columns may start at t + k. */
INLINE void clear_block(int k, factor *q, vector *t, const factor *m, factor inverse,
                        const block_product *meanwhile) {
    column c[2 * MAX_BLOCK];
    column other[2 * MAX_BLOCK];
    load_columns(k, c, t);
    if (meanwhile) {
        open_window(k, other, meanwhile->lower);
    }
    factor next = low_product(total(c[0]), inverse);
    /* With k as its bound, clang would not unroll this loop. */
    UNROLLED for (int j = 0; j < MAX_BLOCK; j++) {
        if (j >= k) {
            continue;
        }
        const factor digit = next;
        /* The low half of q m[0] rounds the column up to a multiple of 2^52. */
        column carry = to_column((vector){0});
        pass_carry(&carry, column_plus(c[j], PX_DIGIT_MASK));
        add_high(&carry, digit, m[0]);
        add_product(&c[j + 1], &c[j + 2], m[1], digit);
        c[j + 1] = column_sum(c[j + 1], carry);
        if (j < k - 1) {
            next = low_product(total(c[j + 1]), inverse);
        }
        add_row(k - 3, c + j + 2, m + 2, digit);
        if (meanwhile) {
            other[j + k] = to_column(meanwhile->upper[j]);
            add_row(k, other + j, meanwhile->m, digit);
            meanwhile->t[j] = total(other[j]);
        }
        c[j + k] = to_column(t[j + k]);
        add_product(&c[j + k - 1], &c[j + k], m[k - 1], digit);
        q[j] = digit;
    }
    store_columns(k, t + k, c + k);
    if (meanwhile) {
        store_columns(k, meanwhile->t + k, other + k);
    }
}

/* A difference of two blocks of the modulus is kept as the k digits of its size, the same as
 * factors unless digits are factors, and its sign. */
PRIMITIVE size_t difference_length(size_t k) {
    return (NATIVE_PRODUCTS ? k : 2 * k) + 1;
}

/* t += first + the sum over i < count of (q[i] - q[count]) * differences[i] * 2^(52ki), where q is
 * in blocks of digits and `first` is one block of columns. */
INLINE void add_pairs(int k, vector *t, const vector *first, const vector *q,
                      const vector *differences, size_t count) {
    const vector *last = q + count * k;
    vector window[MAX_BLOCK];
    UNROLLED for (int j = 0; j < k; j++) {
        window[j] = t[j] + first[j];
    }
    column c[2 * MAX_BLOCK];
    open_window(k, c, window);
    for (; q < last; q += k, t += k, differences += difference_length(k)) {
        /* The quotient's difference takes over the modulus's sign, as -x = ~(x - 1). */
        const vector flip = differences[difference_length(k) - 1];
        factor x[MAX_BLOCK];
        vector borrow = flip;
        UNROLLED for (int j = 0; j < k; j++) {
            const vector digit = q[j] - last[j] + borrow;
            borrow = sign_of(digit);
            x[j] = low_factor(digit ^ flip);
        }
        /* A negative x is too large by 2^(52k). */
        const vector negative = borrow ^ flip;

        UNROLLED for (int j = 0; j < k; j++) {
            c[j + k] = to_column(t[j + k] - (differences[j] & negative));
            add_row(k, c + j, x, differences[NATIVE_PRODUCTS ? j : j + k]);
            t[j] = total(c[j]);
        }
        slide_window(k, c);
    }
    store_columns(k, t, c);
}

/* r = the digits of the k columns t plus a carry. Returns the next carry. */
INLINE vector carry_block(int k, vector *r, const vector *t, vector carry) {
    column c = to_column(carry);
    UNROLLED for (int i = 0; i < k; i++) {
        const column sum = column_sum(c, to_column(t[i]));
        c = to_column((vector){0});
        r[i] = pass_carry(&c, sum) & PX_DIGIT_MASK;
    }
    return total(c);
}
