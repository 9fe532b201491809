/* What the parts of a prime curve's group share. */
#ifndef PX_PRIME_H
#define PX_PRIME_H

#include "arith/group/ladder.h"
#include "arith/group/lattice.h"
#include "arith/group/prime/fp.h"

/* What the formulas may assume of the coefficient a. */
typedef enum { PX_A_ANY, PX_A_ZERO, PX_A_MINUS_3 } px_a_shape;

typedef struct px_prime_curve px_prime_curve;

/* The three hot operations of px_group_ops. */
typedef struct {
    void (*dbl)(px_group *group, mp_limb_t *r, const mp_limb_t *p, size_t times);
    void (*add)(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q);
    void (*add_prepared)(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q);
} px_point_formulas;

/* A point is X, Y, Z and whatever else its system keeps. Z is 0 for the identity, whose other
 * coordinates are arbitrary, and 1 for any other prepared point. */
typedef struct {
    const char *name;
    size_t coordinates;
    bool weighted; /* x = X/Z^2 and y = Y/Z^3, not X/Z and Y/Z */
    px_point_formulas formulas;
    /* If set, it stands for both additions. Neither p nor q is the identity, and q is prepared if
     * `mixed`. */
    void (*sum)(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q, bool mixed);
    /* Sets the coordinates after Z, given that Z is 1. NULL if there are none. */
    void (*extend)(const px_prime_curve *curve, mp_limb_t *r);
} px_prime_system;

extern const px_prime_system px_prime_affine, px_prime_projective, px_prime_jacobian,
    px_prime_chudnovsky, px_prime_modified_jacobian, px_prime_complete;

struct px_prime_curve {
    px_group group;
    px_group_ops ops;
    const px_prime_system *system;
    px_a_shape shape;
    bool generic;
    px_fp field;
    px_fp_element a, b4; /* a and 4b */

    /* If `mapped`, the group works on the curve of the points (u^2 x, u^3 y), where a = -3. */
    bool mapped;
    px_fp_element u;

    px_fp_element table_z; /* the Z that the last table of odd multiples leaves out */

    px_fp_element beta; /* of the endomorphism (x, y) -> (beta x, y), if there is one */

    px_ladder *ladder;
    px_fp second_field;     /* for the ladder's second thread */
    px_fp_element ladder_x; /* of the running ladder's base */

    mp_limb_t prefixes[]; /* PX_PREPARE_BATCH field elements */
};

static inline px_prime_curve *px_prime_curve_of(px_group *group) {
    return (px_prime_curve *)group;
}

/* The operations that are the same in every coordinate system. */
extern const px_group_ops px_prime_shared_ops;

/* Makes r the prepared point with the X and Y that it has. */
void px_prime_set_affine(const px_prime_curve *curve, mp_limb_t *r);
/* X and Y of r as if p's Z were multiplied by the factor. */
void px_prime_scale(const px_prime_curve *curve, mp_limb_t *r, const mp_limb_t *p,
                    const mp_limb_t *factor);
/* r = p + q, where p or q is the identity. */
void px_prime_add_identity(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q);
/* r = p + q, where the two have the same x, and `rise` is 0 if they have the same y. */
void px_prime_add_vertical(px_group *group, mp_limb_t *r, const mp_limb_t *p,
                           const mp_limb_t *rise);
/* r = a * x on the field f, with no product if a is special. */
void px_prime_times_a(const px_prime_curve *curve, const px_fp *f, mp_limb_t *r,
                      const mp_limb_t *x);

/* The ladder's set-up, and its last step: r = p, from the x-only p and q = p + base. */
void px_prime_ladder_init(px_prime_curve *curve, const px_domain *domain,
                          const px_group_config *config);
void px_prime_recover(const px_prime_curve *curve, mp_limb_t *r, const mp_limb_t *base,
                      const mp_limb_t *p, const mp_limb_t *q);

/* Gives a group in Jacobian coordinates its `odd_multiples` and `leave_table`. */
void px_prime_table_init(px_prime_curve *curve);

/* Gives the group its `twist` and `split`, if the curve has them. */
void px_glv_init(px_prime_curve *curve, const px_domain *domain);

#endif
