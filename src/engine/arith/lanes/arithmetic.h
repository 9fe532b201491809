/* What an instruction set provides to the lanes.
 *
 * A vector is `width` words, one for each lane, aligned to its size. A number is an array of
 * vectors: its digits of 52 bits, the lowest first. A row is one lane's words in a plain array. */
#ifndef PX_LANES_ARITHMETIC_H
#define PX_LANES_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

#include "arith/field/digits.h"

enum { PX_MAX_WIDTH = 8, PX_NARROW_WIDTHS = 2 };
#define PX_DIGIT_MASK ((UINT64_C(1) << PX_DIGIT_BITS) - 1)

typedef mp_limb_t px_word;

typedef struct px_lane_montgomery px_lane_montgomery;

/* An odd modulus m in each lane, with 4m <= R, and how to multiply by it. */
typedef struct {
    const px_lane_montgomery *montgomery;
    size_t digits;
    int square_levels, product_levels; /* of Karatsuba's method */
    bool paired;                       /* the reduction takes its blocks in pairs */
    bool distinct;                     /* the lanes have more than one modulus */
    px_word *modulus;
    px_word *inverse;         /* one vector: -1/m mod 2^52 */
    px_word *factors, *table; /* `prepare` fills these */
    px_word *work;
} px_lane_moduli;

/* Where Karatsuba's method cuts a number. */
static inline size_t px_larger_half(size_t digits, size_t block) {
    return px_ceil_div(digits, 2 * block) * block;
}

/* Montgomery products for lengths that are a multiple of `block` digits. */
struct px_lane_montgomery {
    size_t block; /* 0 ends a list */
    void (*prepare)(const px_lane_moduli *m);
    /* r = ab/R modulo m, which is below 2m if a and b are, or a's square if b is NULL. It repeats
     * that with r for a, `times` times in all. r may be an operand, but b only if times is 1. */
    void (*mul)(const px_lane_moduli *m, px_word *r, const px_word *a, const px_word *b,
                size_t times);
    unsigned digit_bits; /* so that R = 2^(digit_bits * digits) */
};

/* Products by a table are for one block of n digits, need 4nm <= R, and have 2nm as their bound.
 * Returns the first of a list, from short to long, that holds such moduli, or NULL. */
static inline const px_lane_montgomery *px_tabled_for(const px_lane_montgomery *list, size_t bits) {
    while (list && list->block &&
           bits + px_bits_in(4 * list->block - 1) > list->block * list->digit_bits) {
        list++;
    }
    return list && list->block ? list : NULL;
}

/* Such lists for one, two and four lanes, which share their vectors. On x86-64 only. */
extern const px_lane_montgomery px_ifma_singles[], px_ifma_pairs[], px_ifma_fours[];

enum { PX_MAX_FIELD_DIGITS = 11, PX_PADDED_FIELD_DIGITS = 16 };

typedef struct {
    _Alignas(8 * PX_MAX_WIDTH) px_word words[PX_PADDED_FIELD_DIGITS * PX_MAX_WIDTH];
} px_lane_element;

/* The constants of a prime p, the same in every lane. With R = 2^(52 digits), the unit U is p times
 * the power of two that puts it between R/32 and R/16. */
typedef struct {
    px_lane_element modulus; /* factors: p's digits, or the sizes of its shape's */
    px_lane_element inverse; /* one factor: -1/p mod 2^52 */
    px_lane_element shifted; /* factors: the digits of 1/2^52 mod p */
    px_lane_element unit, twice_unit;
    px_lane_element unit_factors;
    px_lane_element lift_limit; /* one digit: the top digit of 2U, less a margin */
    px_lane_element reciprocal; /* one factor: 2^84 over U's top digit, rounded down */
} px_lane_prime;

typedef struct {
    int digits;
    enum { PX_ANY_PRIME, PX_SPARSE_PRIME, PX_MERSENNE_521 } form;
    int64_t prime[PX_MAX_FIELD_DIGITS]; /* its signed digits; all 0 for any prime */
} px_prime_shape;

typedef void px_lane_sum(const px_lane_prime *p, px_lane_element *r, const px_lane_element *a,
                         const px_lane_element *b);

/* Arithmetic modulo the primes of one shape. field.h gives each operation's bounds. */
typedef struct {
    const px_prime_shape *shape;
    /* r = (ab - s^2)/R - c - d, or s^2/R - c - d if a is NULL. NULL leaves a term out. */
    void (*product)(const px_lane_prime *p, px_lane_element *r, const px_lane_element *a,
                    const px_lane_element *b, const px_lane_element *s, const px_lane_element *c,
                    const px_lane_element *d);
    px_lane_sum *add, *sub, *triple_sum, *twice_difference;
} px_lane_prime_ops;

typedef struct px_lane_arithmetic {
    size_t width;
    /* Products work only between these two, which set and restore the rounding mode. */
    unsigned (*enter)(void);
    void (*leave)(unsigned mode);

    /* Move `count` words of each lane, rounded up to the width, between vectors and rows. */
    void (*gather)(px_word *r, const px_word *const *rows, size_t count);
    void (*scatter)(px_word *const *rows, const px_word *a, size_t count);
    /* Each lane of r = the lane of a whose number differs from its own in the bit `apart`. */
    void (*swap_lanes)(px_word *r, const px_word *a, size_t count, size_t apart);
    /* Cuts `a_count` words of `a_bits` bits into `count` words of `bits` bits. */
    void (*repack)(px_word *r, size_t count, unsigned bits, const px_word *a, size_t a_count,
                   unsigned a_bits);
    /* Digits in the form that the multiplier takes. r may be a. */
    void (*to_factors)(px_word *r, const px_word *a, size_t count);

    const px_lane_montgomery *montgomery; /* the largest block first */
    /* The lengths in digits from which each saving pays. */
    size_t karatsuba_square, karatsuba_product, paired;
    /* Products by a table, or NULL: for any moduli, and for one that all lanes share. */
    const px_lane_montgomery *tabled, *tabled_shared;
    /* Narrower registers for a few powers, the narrowest first: their products by a table, and an
     * arithmetic of their width to move their numbers. */
    struct {
        const px_lane_montgomery *tabled;
        const struct px_lane_arithmetic *rows;
    } narrow[PX_NARROW_WIDTHS];

    const px_lane_prime_ops *primes; /* the special shapes, and then by length */
} px_lane_arithmetic;

extern const px_lane_arithmetic px_arithmetic_ifma, px_arithmetic_avx2, px_arithmetic_portable;

#endif
