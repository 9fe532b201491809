/* Choosing a transform's length, and the bound on its rounding error. */
#include <math.h>
#include <stdlib.h>

#include "arith/field/fft/ring.h"

enum { LONGEST_RADIX = 8, SHORTEST_DIGIT = 17, LONGEST_DIGIT = 22 };

/* For each radix: a pass's time for one vector, and the rounding errors that a butterfly can
 * make, in units of 2^-53. */
static const double PASS_COST[LONGEST_RADIX + 1] = {0, 0, 9, 9, 9, 11, 11, 14, 12};
static const double BUTTERFLY_ERROR[LONGEST_RADIX + 1] = {0, 0, 1, 5, 2, 8, 6, 10, 6};
static const double ROW_COST = 45;
/* A complex product errs by at most sqrt(5) (Brent, Percival and Zimmermann 2007), and a table's
 * entry by just over 1. PRODUCT_ERROR includes the last scaling by a row's weight. */
static const double PRODUCT_ERROR = 4.4, TWIDDLE_ERROR = 3.4, TWIST_ERROR = 4;

/* The cheapest radices of at most `longest` for these rows. Returns their cost, or infinity. */
static double choose_radices(unsigned radix[PX_FFT_MAX_LEVELS], size_t level, size_t rows,
                             unsigned longest) {
    double least = rows == 1 ? 0 : INFINITY;
    for (unsigned r = longest; level + 1 < PX_FFT_MAX_LEVELS && r >= 2; r--) {
        unsigned rest[PX_FFT_MAX_LEVELS] = {0};
        const double cost =
            rows % r ? INFINITY : PASS_COST[r] + choose_radices(rest, level + 1, rows / r, r);
        for (size_t i = level; cost < least && i < PX_FFT_MAX_LEVELS; i++) {
            radix[i] = i == level ? r : rest[i];
        }
        least = fmin(least, cost);
    }
    return least;
}

double px_fft_cost(const px_fft_shape *shape) {
    double cost = shape->levels ? ROW_COST : INFINITY;
    for (size_t i = 0; i < shape->levels; i++) {
        cost += PASS_COST[shape->radix[i]];
    }
    return cost * (double)shape->rows;
}

/* It has no levels if the radices do not divide the rows. An odd pitch spreads the blocks over the
 * cache's sets. */
static px_fft_shape shape_of(size_t width, size_t rows) {
    px_fft_shape s = {.width = width, .rows = rows, .pitch = 2 * width * (rows | 1)};
    choose_radices(s.radix, 0, rows, LONGEST_RADIX);
    while (s.radix[s.levels]) {
        s.levels++;
    }
    return s;
}

/* Rounding every start upwards makes the product of two digits' worths a whole multiple of the
 * worth of the digit that it lands on, or of a k-th of it. False if the digits are too short. */
static bool place_digits(px_fft_shape *s, px_special_form form) {
    enum { COEFFICIENT_BITS = 42 }; /* of a typical one */
    s->form = form;
    s->chunks = (form.c > 0 ? 2 : 1) * s->width * s->width;
    const long double each = (form.n + log2l(form.k)) / s->chunks;
    for (size_t chunk = 0; chunk < s->chunks; chunk++) {
        s->start[chunk] = (size_t)ceill(chunk * each);
    }
    s->span = s->start[1];
    s->start[s->chunks] =
        PX_MAX(form.n, s->start[s->chunks - 1] + px_fft_row_start(s, s->rows - 1));
    const double wrap_bits = log2(labs(form.c)) + (double)(s->start[s->chunks] - form.n);
    const double digit_bits = (double)each / (double)s->rows;
    const double growth = fmax(wrap_bits - digit_bits, 0);
    s->settling_rows = (size_t)fmax(2, ceil((COEFFICIENT_BITS + wrap_bits) / digit_bits) - 1);
    return digit_bits >= 4 && growth <= 4 && s->settling_rows <= s->rows;
}

/* Measured: the worst coefficients' rounding errors have a standard deviation of at most 1/12. */
static bool rarely_errs(size_t digit_bits, size_t digits) {
    return digit_bits <= LONGEST_DIGIT && 2 * (double)digit_bits + 0.6 * log2(digits) <= 50.4;
}

px_fft_shape px_fft_general_shape(size_t width, size_t bits) {
    const size_t chunks = 2 * width * width;
    px_fft_shape best = {.rows = 1};
    size_t digit_bits = 0;
    for (size_t rows = PX_MAX(bits / LONGEST_DIGIT / chunks, 2);
         (double)rows * (ROW_COST + PASS_COST[2]) < px_fft_cost(&best); rows++) {
        const size_t needed = PX_MAX(px_ceil_div(bits, rows * chunks), SHORTEST_DIGIT);
        const px_fft_shape s = rarely_errs(needed, rows * chunks) ? shape_of(width, rows) : best;
        if (px_fft_cost(&s) < px_fft_cost(&best)) {
            best = s;
            digit_bits = needed;
        }
    }
    place_digits(&best, (px_special_form){1, digit_bits * best.rows * chunks, 1});
    return best;
}

/* A digit's worth over x^j, where x^N = k * 2^n / |c|. The whole part of the exponent is exact. */
static long double weight(const px_special_form *form, size_t start, size_t index, size_t count) {
    const long double excess = (long double)start * count - (long double)form->n * index;
    return exp2l((excess - index * log2l((long double)form->k / labs(form->c))) / count);
}

long double px_fft_chunk_weight(const px_fft_shape *shape, size_t chunk) {
    return weight(&shape->form, shape->start[chunk], chunk, shape->chunks);
}

long double px_fft_row_weight(const px_fft_shape *shape, size_t row) {
    return weight(&shape->form, px_fft_row_start(shape, row), row, shape->chunks * shape->rows);
}

/* Every stage of a transform is unitary but for its scale. So by Cauchy and Schwarz, the errors of
 * a stage, forward or back, move a coefficient by at most their relative size times the product of
 * the operands' norms (Percival 2003). No weight is below 1, and the result is multiplied by k.
 * The constants are rounded up by more than the terms of higher order and the norms' own errors. */
double px_fft_safe_norm(const px_fft_shape *shape) {
    double error = TWIST_ERROR + 2 * (BUTTERFLY_ERROR[shape->width] + TWIDDLE_ERROR);
    for (size_t i = 0; i < shape->levels; i++) {
        error += BUTTERFLY_ERROR[shape->radix[i]] + TWIDDLE_ERROR;
    }
    return 0.5 / (0x1p-53 * (3 * error + PRODUCT_ERROR) * (double)shape->form.k);
}

/* The mean squared norm of random digits, and six standard deviations. The top digit counts
 * apart, at its largest. */
static double usual_norm(const px_fft_shape *s) {
    double rows = 0, last = 0, sum = 0, top = 0;
    for (size_t row = 0; row < s->rows; row++) {
        const size_t bits = px_fft_row_start(s, row + 1) - px_fft_row_start(s, row);
        rows += last;
        last = pow(ldexp((double)px_fft_row_weight(s, row), (int)bits), 2);
    }
    for (size_t chunk = 0; chunk < s->chunks; chunk++) {
        const double square = pow((double)px_fft_chunk_weight(s, chunk), 2);
        top = ldexp(square * last, 2 * (int)(s->start[chunk + 1] - s->start[chunk] - s->span));
        sum += square * rows + top;
    }
    const double deviation = sqrt(2 / (double)(s->chunks * s->rows));
    return sum / 12 * (1 + 6 * deviation) + top * pow((double)s->form.k, 2) / 4;
}

bool px_fft_special_shape(px_fft_shape *shape, size_t width, px_special_form form,
                          double most_cost) {
    const size_t chunks = (form.c > 0 ? 2 : 1) * width * width;
    bool found = false;
    for (size_t rows = PX_MAX(form.n / LONGEST_DIGIT / chunks, 2);
         (double)rows * (ROW_COST + PASS_COST[2]) < most_cost; rows++) {
        px_fft_shape s = shape_of(width, rows);
        /* This is below the usual norm, and far quicker to find. */
        const double least =
            (double)(rows * chunks) * pow(4, (double)form.n / (rows * chunks)) / 12;
        if (px_fft_cost(&s) < most_cost && place_digits(&s, form) && least < px_fft_safe_norm(&s) &&
            usual_norm(&s) < px_fft_safe_norm(&s)) {
            *shape = s;
            most_cost = px_fft_cost(&s);
            found = true;
        }
    }
    return found;
}
