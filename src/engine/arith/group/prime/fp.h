/* GF(p) as the point formulas see it: a kernel's products, with sums, halves and inverses. */
#ifndef PX_PRIME_FP_H
#define PX_PRIME_FP_H

#include <string.h>

#include "arith/group/group.h"

/* Room for an element of any field. The extra cache line keeps neighbours in different sets. */
typedef mp_limb_t px_fp_element[PX_MAX_CURVE_BITS / GMP_NUMB_BITS + 8];

typedef struct px_fp px_fp;
typedef struct px_fixed_field px_fixed_field;

/* An element is x * R mod p for a fixed R, fully reduced. r may be any operand. */
typedef struct {
    void (*mul)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    void (*sqr)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a);
    void (*add)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    void (*sub)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    void (*half)(const px_fp *f, mp_limb_t *r, const mp_limb_t *a);
} px_fp_ops;

struct px_fp {
    px_fp_ops ops;
    size_t limbs;
    px_counts *counts; /* or NULL */
    /* The kernel is one of these two. */
    px_field *field;
    const px_fixed_field *fixed;
    mp_limb_t minus_inverse; /* -1/p mod 2^64 */
    _Alignas(PX_CACHE_LINE) px_fp_element zero, p, one, r_squared;
};

/* f starts zeroed. The kernel's field becomes a part of `owner`; false if memory is short. */
bool px_fp_init(px_fp *f, void *owner, const mpz_t p, const px_group_config *config);
/* The start of px_fp_init. With `r_squared` set too, it is enough for px_fp_invert. */
void px_fp_set_prime(px_fp *f, const mpz_t p);

/* 0 <= x < p. These are not counted. */
void px_fp_encode(const px_fp *f, mp_limb_t *r, const mp_limb_t *x);
void px_fp_encode_mpz(const px_fp *f, mp_limb_t *r, const mpz_t x);
void px_fp_decode(const px_fp *f, mp_limb_t *x, const mp_limb_t *a);

/* a is not 0. */
void px_fp_invert(const px_fp *f, mp_limb_t *r, const mp_limb_t *a);

static inline size_t px_fp_limbs(const px_fp *f) {
    return f->limbs;
}

static inline void px_fp_mul(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    if (f->counts) {
        f->counts->products++;
    }
    f->ops.mul(f, r, a, b);
}

static inline void px_fp_sqr(const px_fp *f, mp_limb_t *r, const mp_limb_t *a) {
    if (f->counts) {
        f->counts->squarings++;
    }
    f->ops.sqr(f, r, a);
}

static inline void px_fp_add(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    f->ops.add(f, r, a, b);
}

static inline void px_fp_sub(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    f->ops.sub(f, r, a, b);
}

static inline void px_fp_half(const px_fp *f, mp_limb_t *r, const mp_limb_t *a) {
    f->ops.half(f, r, a);
}

/* r = ab - cd */
static inline void px_fp_mul_sub_mul(const px_fp *f, mp_limb_t *r, const mp_limb_t *a,
                                     const mp_limb_t *b, const mp_limb_t *c, const mp_limb_t *d) {
    px_fp_element t;
    px_fp_mul(f, t, c, d);
    px_fp_mul(f, r, a, b);
    px_fp_sub(f, r, r, t);
}

/* r = ab - c^2 */
static inline void px_fp_mul_sub_sqr(const px_fp *f, mp_limb_t *r, const mp_limb_t *a,
                                     const mp_limb_t *b, const mp_limb_t *c) {
    px_fp_element t;
    px_fp_sqr(f, t, c);
    px_fp_mul(f, r, a, b);
    px_fp_sub(f, r, r, t);
}

#endif
