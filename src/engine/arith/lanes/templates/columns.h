/* Schoolbook products on columns that stay in registers. Include a vector header first. */
#ifndef PX_LANES_COLUMNS_H
#define PX_LANES_COLUMNS_H

INLINE void clear_columns(int count, column *t) {
    UNROLLED for (int i = 0; i < count; i++) {
        t[i] = to_column((vector){0});
    }
}

/* t[0..n] += a * b, for n digits of a. */
INLINE void add_row(int n, column *t, const factor *a, factor b) {
    UNROLLED for (int i = 0; i < n; i++) {
        add_product(&t[i], &t[i + 1], a[i], b);
    }
}

/* t[0..2n) = 2t + a^2. The inner loop starts at 0, or clang would unroll it too late to keep t in
 * registers. */
INLINE void double_and_add_square(int n, column *t, const factor *a) {
    UNROLLED for (int i = 0; i < n; i++) {
        UNROLLED for (int j = 0; j < n; j++) {
            if (j > i) {
                add_product(&t[i + j], &t[i + j + 1], a[i], a[j]);
            }
        }
        t[2 * i] = column_sum(t[2 * i], t[2 * i]);
        t[2 * i + 1] = column_sum(t[2 * i + 1], t[2 * i + 1]);
        add_product(&t[2 * i], &t[2 * i + 1], a[i], a[i]);
    }
}

#endif
