/* GF(p) in the lanes, with one prime for all of them.
 *
 * An element is xR modulo p, but is not reduced below p. Bounds are in units of U, the multiple of
 * p that px_lane_prime describes, with 16U <= R. Every operand and result must be below 16. A
 * result may be an operand. Products need the arithmetic's `enter`. */
#ifndef PX_LANES_FIELD_H
#define PX_LANES_FIELD_H

#include <string.h>

#include "arith/group/prime/fp.h"
#include "arith/lanes/arithmetic.h"

typedef struct {
    const px_lane_arithmetic *arithmetic;
    const px_lane_prime_ops *ops;
    size_t digits;
    px_lane_prime prime;
    px_lane_element zero, one; /* below 1 */
    px_lane_element r_squared, integer_one;
    px_word prime_digits[PX_MAX_FIELD_DIGITS];
    px_fp inverter; /* holds p and its limbs, with the lanes' R */
} px_lane_field;

/* The room in which the lanes of an element are converted. */
typedef px_lane_element px_lane_rows[2];

/* Declares an integer on the stack. It has room for the product of two elements, so that GMP never
 * allocates for it, and it is not cleared. */
#define PX_LANE_INTEGER(name)                                                                      \
    mp_limb_t name##_limbs[2 * PX_MAX_FIELD_DIGITS];                                               \
    mpz_t name = {{2 * PX_MAX_FIELD_DIGITS, 0, name##_limbs}}

/* For an odd prime of at most 52 PX_MAX_FIELD_DIGITS - 4 bits. */
void px_lane_field_init(px_lane_field *f, const px_lane_arithmetic *arithmetic, const mpz_t p);

/* r = x in every lane, for x of any sign and no longer than R. r is below 1. For set-up. */
void px_lane_constant(const px_lane_field *f, px_lane_element *r, const mpz_t x);
/* r = the numbers in [0, p), one for each lane. r is below 1.07. */
void px_lane_encode(const px_lane_field *f, px_lane_element *r, const mpz_srcptr *numbers);
/* Converts a, so that px_lane_value can return each of its lanes, as limbs in [0, p). */
void px_lane_decode(const px_lane_field *f, px_lane_rows rows, const px_lane_element *a);
mp_limb_t *px_lane_value(const px_lane_field *f, px_lane_rows rows, size_t lane);

/* The mask of the lanes that are 0 modulo p. It costs a product. */
unsigned px_lane_zeros(const px_lane_field *f, const px_lane_element *a);

/* Inverts `count` elements below 4 in place, with one inversion of an integer; the results are
 * below 1.5. A lane that is 0 becomes 1, and sets bit i * width + lane of the mask that is
 * returned, so count * width <= 64. `scratch` has room for `count` elements. */
uint64_t px_lane_invert(const px_lane_field *f, px_lane_element *elements, size_t count,
                        px_lane_element *scratch);

static inline void px_lane_copy(const px_lane_field *f, px_lane_element *r,
                                const px_lane_element *a) {
    memcpy(r, a, f->digits * f->arithmetic->width * sizeof(px_word));
}

/* r = a in the lanes of the mask. */
static inline void px_lane_select(const px_lane_field *f, px_lane_element *r,
                                  const px_lane_element *a, unsigned mask) {
    const size_t width = f->arithmetic->width, words = f->digits * width;
    if (mask + 1 == 1U << width) {
        px_lane_copy(f, r, a);
        return;
    }
    for (; mask; mask &= mask - 1) {
        for (size_t i = (size_t)__builtin_ctz(mask); i < words; i += width) {
            r->words[i] = a->words[i];
        }
    }
}

/* r = ab, below 1 + ab/16. */
static inline void px_lane_mul(const px_lane_field *f, px_lane_element *r, const px_lane_element *a,
                               const px_lane_element *b) {
    f->ops->product(&f->prime, r, a, b, NULL, NULL, NULL);
}

/* r = a^2, below 1 + a^2/16. */
static inline void px_lane_sqr(const px_lane_field *f, px_lane_element *r,
                               const px_lane_element *a) {
    f->ops->product(&f->prime, r, NULL, NULL, a, NULL, NULL);
}

/* r = ab - c, below 2, for ab < 15.5 and c < 12. */
static inline void px_lane_mul_sub(const px_lane_field *f, px_lane_element *r,
                                   const px_lane_element *a, const px_lane_element *b,
                                   const px_lane_element *c) {
    f->ops->product(&f->prime, r, a, b, NULL, c, NULL);
}

/* r = a^2 - c - d, below 2, for a^2 < 15.5 and c + d < 12. */
static inline void px_lane_sqr_sub(const px_lane_field *f, px_lane_element *r,
                                   const px_lane_element *a, const px_lane_element *c,
                                   const px_lane_element *d) {
    f->ops->product(&f->prime, r, NULL, NULL, a, c, d);
}

/* r = ab - c^2, below 2 + ab/16, for c^2 < 15.5. */
static inline void px_lane_mul_sub_sqr(const px_lane_field *f, px_lane_element *r,
                                       const px_lane_element *a, const px_lane_element *b,
                                       const px_lane_element *c) {
    f->ops->product(&f->prime, r, a, b, c, NULL, NULL);
}

/* r = a + b */
static inline void px_lane_add(const px_lane_field *f, px_lane_element *r, const px_lane_element *a,
                               const px_lane_element *b) {
    f->ops->add(&f->prime, r, a, b);
}

/* r = a - b, at most a + 2, for b <= 2. */
static inline void px_lane_sub(const px_lane_field *f, px_lane_element *r, const px_lane_element *a,
                               const px_lane_element *b) {
    f->ops->sub(&f->prime, r, a, b);
}

/* r = 3(a + b) */
static inline void px_lane_triple_sum(const px_lane_field *f, px_lane_element *r,
                                      const px_lane_element *a, const px_lane_element *b) {
    f->ops->triple_sum(&f->prime, r, a, b);
}

/* r = 2(a - b), at most 2a + 4, for b <= 2. */
static inline void px_lane_twice_difference(const px_lane_field *f, px_lane_element *r,
                                            const px_lane_element *a, const px_lane_element *b) {
    f->ops->twice_difference(&f->prime, r, a, b);
}

#endif
