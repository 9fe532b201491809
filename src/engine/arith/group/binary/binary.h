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

typedef struct {
    px_group group;
    px_group_ops ops;
    px_coefficient a_is, b_is;
    px_ladder *ladder;
    px_gf2m field;
    px_gf2m_element a, b;
    px_gf2m_element root_b, fourth_root_b;
    px_gf2m_element a2_plus_b;
    px_gf2m_element ladder_x; /* of the running ladder's base */
    mp_limb_t prefixes[];     /* PX_PREPARE_BATCH field elements */
} px_binary_curve;

/* The time-critical code, compiled once for each field from formulas_template.h. */
typedef struct {
    px_gf2m_ops field;
    void (*dbl)(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times);
    void (*add)(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    void (*add_prepared)(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b);
    px_ladder_steps ladder; /* on (X, Z), with the curve as context; `whole` needs PX_CPU_VPCLMUL */
} px_binary_formulas;

extern const px_binary_formulas px_binary_general;
/* On x86-64, with PX_CPU_CLMUL. */
extern const px_binary_formulas px_binary_163, px_binary_233, px_binary_283, px_binary_409,
    px_binary_571;

/* Sets up a zeroed field for the configuration's kernel, and returns the formulas on it. */
const px_binary_formulas *px_binary_field_init(px_gf2m *field, const mpz_t modulus,
                                               const px_group_config *config);

/* The operations in affine coordinates, and `prepare`. */
extern const px_group_ops px_binary_affine_ops;

/* Gives a Koblitz curve its `twist` and `split`. */
void px_frobenius_init(px_binary_curve *curve, const px_domain *domain);

static inline const px_gf2m *px_binary_field(const px_group *group) {
    return &((const px_binary_curve *)group)->field;
}

#endif
