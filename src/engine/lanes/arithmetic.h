/* What an instruction set provides to the lanes.
 *
 * A vector is `width` words, one for each lane, aligned to its size. A number is an array of
 * vectors: its digits of 52 bits, the lowest first. A row is one lane's words in a plain array. */
#ifndef PX_LANES_ARITHMETIC_H
#define PX_LANES_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

#include "base/limbs.h"

enum { PX_DIGIT_BITS = 52, PX_MAX_WIDTH = 8 };
#define PX_DIGIT_MASK ((UINT64_C(1) << PX_DIGIT_BITS) - 1)

typedef mp_limb_t px_word;

/* An odd modulus m in each lane, with 4m <= R = 2^(52 digits). */
typedef struct {
    size_t digits;
    px_word *modulus;
    px_word *inverse; /* one vector: -1/m mod 2^52 */
    px_word *work;    /* px_montgomery_work(digits) vectors, which `prepare` sets up */
} px_lane_moduli;

static inline size_t px_montgomery_work(size_t digits) {
    return 8 * digits + 32;
}

/* Montgomery products for lengths that are a multiple of `block` digits. r = ab/R modulo m, and is
 * below 2m if a and b are. r may be an operand. */
typedef struct {
    size_t block; /* 0 ends a list */
    void (*prepare)(const px_lane_moduli *m);
    void (*mul)(const px_lane_moduli *m, px_word *r, const px_word *a, const px_word *b);
    void (*sqr)(const px_lane_moduli *m, px_word *r, const px_word *a);
} px_lane_montgomery;

typedef struct px_lane_arithmetic {
    size_t width;
    /* Products work only between these two, which set and restore the rounding mode. */
    unsigned (*enter)(void);
    void (*leave)(unsigned mode);

    /* Move `count` words of each lane, rounded up to the width, between vectors and rows. */
    void (*gather)(px_word *r, const px_word *const *rows, size_t count);
    void (*scatter)(px_word *const *rows, const px_word *a, size_t count);
    /* Cuts `a_count` words of `a_bits` bits into `count` words of `bits` bits. */
    void (*repack)(px_word *r, size_t count, unsigned bits, const px_word *a, size_t a_count,
                   unsigned a_bits);

    const px_lane_montgomery *montgomery; /* the largest block first */
} px_lane_arithmetic;

extern const px_lane_arithmetic px_arithmetic_ifma, px_arithmetic_avx2, px_arithmetic_portable;

#endif
