/* GF(2^m) in a polynomial basis, for the code that is not inlined.
 *
 * An element is `limbs` limbs, of which the first value_limbs hold a polynomial congruent to x * R.
 * The general field keeps it reduced, with R = t^(64 value_limbs) (Koc and Acar 1998). A field of
 * a fixed polynomial has R = 1 and lets it fill the limbs. r may be any operand. A field holds no
 * scratch space, so threads can share one that does not count. */
#ifndef PX_GF2M_H
#define PX_GF2M_H

#include <string.h>

#include "arith/group/binary/words.h"
#include "arith/group/group.h"

enum { PX_GF2M_LIMBS = PX_MAX_CURVE_BITS / GMP_NUMB_BITS + 2 };

typedef mp_limb_t px_gf2m_element[PX_GF2M_LIMBS];
typedef struct px_gf2m px_gf2m;

typedef struct {
    /* One operand may be any polynomial of value_limbs limbs. */
    void (*mul)(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    void (*sqr)(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a);
    bool (*is_zero)(const px_gf2m *field, const mp_limb_t *a);
    /* The congruent polynomial of degree below m. */
    void (*canonical)(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a);
    /* The modulus by its exponents, falling to 0; all 0 for the general field. */
    unsigned exponents[5];
} px_gf2m_ops;

struct px_gf2m {
    const px_gf2m_ops *ops;
    const px_words *words;
    px_counts *counts; /* or NULL; only the general field counts */
    size_t degree, value_limbs, limbs;
    mp_limb_t modulus_inverse; /* modulo t^64 */
    px_gf2m_element modulus, one;
    px_gf2m_element encoder;     /* R^2 */
    px_gf2m_element unscaler[3]; /* what an inversion ends by multiplying with */
};

/* Whether the operations of a fixed polynomial serve this irreducible modulus. */
bool px_gf2m_fits(const px_gf2m_ops *ops, const mpz_t modulus);

/* The field starts zeroed, and the operations fit the modulus. It does not count yet. */
void px_gf2m_init(px_gf2m *field, const mpz_t modulus, const px_gf2m_ops *ops,
                  const px_words *words);

/* x is value_limbs limbs, of degree below m. Neither is counted. */
void px_gf2m_encode(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *x);
void px_gf2m_decode(const px_gf2m *field, mp_limb_t *x, const mp_limb_t *a);

/* a is not 0. */
void px_gf2m_invert(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a);

static inline void px_gf2m_copy(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a) {
    memmove(r, a, field->limbs * sizeof *r);
}

static inline void px_gf2m_add(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a,
                               const mp_limb_t *b) {
    for (size_t i = 0; i < field->limbs; i += 2) {
        mp_limb_t __attribute__((vector_size(16))) pairs[2];
        memcpy(&pairs[0], a + i, sizeof pairs[0]);
        memcpy(&pairs[1], b + i, sizeof pairs[1]);
        pairs[0] ^= pairs[1];
        memcpy(r + i, &pairs[0], sizeof pairs[0]);
    }
}

static inline void px_gf2m_mul(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a,
                               const mp_limb_t *b) {
    field->ops->mul(field, r, a, b);
}

static inline void px_gf2m_sqr(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a) {
    field->ops->sqr(field, r, a);
}

static inline bool px_gf2m_is_zero(const px_gf2m *field, const mp_limb_t *a) {
    return field->ops->is_zero(field, a);
}

#endif
