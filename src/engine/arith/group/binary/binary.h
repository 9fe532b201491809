/* The state that the parts of a binary curve's group share.
 *
 * An element is the field elements X, Y and Z, for x = X/Z and y = Y/Z^2; Z = 0 is infinity. In a
 * prepared element Z is 0 or 1, and in affine coordinates every element is prepared. */
#ifndef PX_BINARY_H
#define PX_BINARY_H

#include "arith/group/binary/gf2m.h"
#include "arith/group/ladder.h"
#include "arith/group/lattice.h"

/* The value of a coefficient, where the formulas can use it. */
typedef enum { PX_IS_ZERO, PX_IS_ONE, PX_IS_ANY } px_coefficient;

typedef struct px_binary_curve px_binary_curve;

/* What px_ladder_run does to r[0] and r[1], on one thread. */
typedef void px_whole_ladder(const px_binary_curve *curve, mp_limb_t *const r[2],
                             const mp_limb_t *k, size_t bits);

struct px_binary_curve {
    px_group group;
    px_group_ops ops;
    px_coefficient a_is, b_is;
    px_ladder *ladder;
    px_whole_ladder *whole_ladder; /* if set, it runs instead */
    px_gf2m field;
    px_gf2m_element a, b;
    px_gf2m_element root_b, fourth_root_b;
    px_gf2m_element a2_plus_b;
    px_gf2m_element ladder_x; /* of the running ladder's base */
    mp_limb_t prefixes[];     /* PX_PREPARE_BATCH field elements */
};

/* The time-critical code, compiled once for each field from formulas_template.h. */
typedef struct {
    px_gf2m_ops field;
    void (*dbl)(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times);
    void (*add)(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    void (*add_prepared)(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    px_ladder_steps ladder;           /* on (X, Z), with the curve as context */
    px_whole_ladder *two_lane_ladder; /* needs PX_CPU_VPCLMUL; may be NULL */
} px_binary_formulas;

extern const px_binary_formulas px_binary_general;
/* On x86-64, with PX_CPU_CLMUL. */
extern const px_binary_formulas px_binary_163, px_binary_233, px_binary_283, px_binary_409,
    px_binary_571;

/* Sets up a zeroed field for the configuration's kernel, and returns the formulas on it. */
const px_binary_formulas *px_binary_field_init(px_gf2m *field, const mpz_t modulus,
                                               const px_group_config *config);

/* Members of px_group_ops, from points.c. */
void px_binary_store(px_group *group, mp_limb_t *flat, const mp_limb_t *a);
void px_binary_neg(px_group *group, mp_limb_t *r, const mp_limb_t *a);
void px_binary_ladder(px_group *group, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                      size_t bits);

/* From affine.c. */
void px_binary_load(px_group *group, mp_limb_t *r, const mp_limb_t *flat);
void px_binary_prepare(px_group *group, mp_limb_t *elements, size_t count);
void px_binary_affine_dbl(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times);
void px_binary_affine_add(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);

/* Gives a Koblitz curve its `twist` and `split`. */
void px_frobenius_init(px_binary_curve *curve, const px_domain *domain);

static inline const px_gf2m *px_binary_field(const px_group *group) {
    return &((const px_binary_curve *)group)->field;
}

static inline bool px_binary_is_infinity(const px_gf2m *field, const mp_limb_t *a) {
    return px_gf2m_is_zero(field, a + 2 * field->limbs);
}

static inline bool px_binary_is_prepared(const px_gf2m *f, const mp_limb_t *a) {
    return memcmp(a + 2 * f->limbs, f->one, f->value_limbs * sizeof *a) == 0 ||
           px_binary_is_infinity(f, a);
}

#endif
