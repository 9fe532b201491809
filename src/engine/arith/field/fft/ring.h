/* Multiplication modulo k * 2^n + c by a weighted transform on doubles (Crandall and Fagin 1994;
 * Percival 2003). Each product comes out multiplied by k, which keeps its coefficients whole.
 *
 * A number is cut into 2W^2 chunks of R balanced digits, where W is the vectors' width. Each chunk
 * is a lane of one of 2W vectors, so carries run from row to row in all the chunks at once. The
 * lower half of the chunks are real parts and the upper half imaginary, which turns a product
 * modulo x^N + 1 into a complex one modulo x^(N/2) - i. For a negative c the product is modulo
 * x^N - 1, and the imaginary parts stay zero.
 *
 * A transform has two phases, and threads can share either. The first turns the W^2 points of each
 * row into one complex vector of each of W blocks. The second transforms each block along its rows,
 * on all lanes alike. Digits and spectra have the same layout: blocks of R complex vectors. */
#ifndef PX_FFT_RING_H
#define PX_FFT_RING_H

#include "base/special.h"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#error "the transforms need their sums as written; put -fno-fast-math after the other flags"
#endif

/* Adding this rounds a number below 2^51 to a whole one. */
#define PX_FFT_ROUNDER 0x1.8p52

enum { PX_FFT_MAX_WIDTH = 8, PX_FFT_MAX_CHUNKS = 128, PX_FFT_MAX_LEVELS = 8 };

/* The digit of a chunk and a row is worth 2^(start[chunk] + ceil(row * span / rows)). */
typedef struct {
    px_special_form form;
    size_t width, rows, chunks, span;
    size_t
        start[PX_FFT_MAX_CHUNKS + 1]; /* the last is n, or more if k does not fit the top digit */
    size_t pitch;                     /* doubles from one block to the next */
    size_t settling_rows;             /* that a carry into a chunk passes through */
    size_t levels;                    /* of a block's transform */
    unsigned radix[PX_FFT_MAX_LEVELS];
} px_fft_shape;

typedef struct {
    size_t start;
    double weight, unweight; /* the second is the inverse square of the first */
    double base, inverse;
    double to_carry, from_carry; /* PX_FFT_ROUNDER times 1 - inverse, and times 1 - base */
} px_fft_row;

typedef struct {
    px_fft_shape shape;
    double wrap;       /* what a carry out of the top digit is worth in the lowest */
    double safe_norms; /* a product is exact if its operands' squared norms multiply to no more */
    bool shared;       /* by threads, so that half of each phase's input is in another's cache */
    px_fft_row *rows;
    double *chunk_weights;
    double *twist[2]; /* forward and back: for each block a 2 x 2 matrix with the chunks' weights */
    double *turns;    /* W complex vectors with each row's weight, for between its two stages */
    double *twiddles[PX_FFT_MAX_LEVELS]; /* radix - 1 complex numbers for each node of a level */
    double
        *last_bases; /* each chunk's in the last row, and their inverses; NULL if all are alike */
} px_fft_ring;

/* What a spectrum is multiplied by, and two more spectra, or NULL, whose product is added. */
typedef struct {
    const double *by, *x, *y;
} px_fft_factors;

/* A number's residues modulo two primes. Each table has an entry for each prime: what a lane, a
 * vector of chunks and a row multiply a digit's worth by. */
typedef struct {
    double prime[2], lanes[2][PX_FFT_MAX_WIDTH], vectors[2 * PX_FFT_MAX_WIDTH][2];
    double (*rows)[2];
} px_fft_checksum;

/* One instruction set's routines. They keep no state, so threads may run them at once. */
typedef struct {
    size_t width;
    /* The first phase. The spectrum may be the digits. */
    void (*forward)(const px_fft_ring *ring, px_range rows, double *spectrum, const double *digits);
    /* The second phase; then, unless `by` is NULL, the products and the second phase backwards. */
    void (*convolve)(const px_fft_ring *ring, px_range blocks, double *spectrum,
                     const px_fft_factors *factors);
    /* The first phase backwards. Adds sign * addend, unless that is NULL, and leaves digits in
     * place, and in `carries` what each chunk carries out of these rows. */
    void (*carry)(const px_fft_ring *ring, px_range rows, double *spectrum, const double *addend,
                  double sign, double *carries);
    /* Adds the carries out of the row below to the digits from this row on. Row 0 takes those out
     * of the last row of the chunks below, and `extra`. */
    void (*settle)(const px_fft_ring *ring, size_t row, double *digits, const double *carries,
                   double extra);
    /* Each gives the share of these rows: of two numbers that are congruent to the digits' value,
     * or of the squared norm of the weighted digits. */
    void (*residues)(const px_fft_ring *ring, px_range rows, const double *digits,
                     const px_fft_checksum *checksum, double sums[2]);
    double (*norm)(const px_fft_ring *ring, px_range rows, const double *digits);
    /* Packed digits are in the same order, with no gaps between the blocks. */
    void (*unpack)(const px_fft_ring *ring, px_range rows, double *digits, const void *packed);
    void (*pack)(const px_fft_ring *ring, px_range rows, void *packed, const double *digits);
} px_fft_ops;

static inline size_t px_fft_row_start(const px_fft_shape *shape, size_t row) {
    return px_ceil_div(row * shape->span, shape->rows);
}

/* The cheapest shape for 2^n + 1 with n >= bits and digits of equal length, whose rounding errors
 * are very rarely too large on random digits. */
px_fft_shape px_fft_general_shape(size_t width, size_t bits);
/* The cheapest for this form in which random digits have safe norms. False if there is none that
 * takes less than `most_cost`. */
bool px_fft_special_shape(px_fft_shape *shape, size_t width, px_special_form form,
                          double most_cost);
/* Of one transform, in no particular unit. */
double px_fft_cost(const px_fft_shape *shape);
/* What px_fft_ring.safe_norms is the square of. */
double px_fft_safe_norm(const px_fft_shape *shape);
long double px_fft_chunk_weight(const px_fft_shape *shape, size_t chunk);
long double px_fft_row_weight(const px_fft_shape *shape, size_t row);

/* NULL if memory is short. Release with px_free. */
px_fft_ring *px_fft_ring_create(const px_fft_shape *shape);

/* Packs the balanced digits of x[0 .. limbs), whose top digit must fit 31 bits. */
void px_fft_split(const px_fft_ring *ring, void *packed, const mp_limb_t *x, size_t limbs);
/* Writes the value of packed digits in two's complement, in px_fft_joined_limbs limbs. */
void px_fft_join(const px_fft_ring *ring, mp_limb_t *x, const void *packed);

static inline size_t px_fft_joined_limbs(const px_fft_shape *shape) {
    return px_limbs_for(shape->start[shape->chunks]) + 2;
}

#endif
