/* Curves and points as plain integers: names, validation, decoding and a reference arithmetic.
 * Nothing here is timed, and none of it shares arithmetic with the groups. */
#ifndef PX_CURVE_H
#define PX_CURVE_H

#include "arith/curve/domain.h"
#include "base/cancel.h"
#include "base/rng.h"

/* Checking or drawing a large curve takes seconds or minutes. The long loops of this folder poll
 * this, which is usually NULL. Whoever sets it discards their results once it is cancelled. */
extern _Thread_local px_cancel *px_curve_cancel;

/* Its numbers are hexadecimal. */
typedef struct {
    const char *name;
    const char *aliases[4]; /* ends with NULL */
    const char *p;
    unsigned exponents[4]; /* in place of p: those of a binary field's polynomial, but for 0 */
    const char *a, *b, *gx, *gy, *order;
    const char *twist_of,
        *z; /* in place of all those: that curve, with (z^2 x, z^3 y) for (x, y) */
} px_named_curve;

static inline px_kind px_named_kind(const px_named_curve *named) {
    return named->exponents[0] ? PX_BINARY_CURVE : PX_PRIME_CURVE;
}

/* Ends with a NULL name. */
extern const px_named_curve px_named_curves[];

/* A name as any common library spells it, or "random:BITS", which the seed decides. `curve` is
 * initialised. */
bool px_curve_lookup(px_domain *curve, const char *name, uint64_t seed, px_error *error);

/* Checks a user's curve: the field, the discriminant, and the generator, order and cofactor where
 * given. Reduces a and b. Sets order and cofactor to 0 unless it can prove them. */
bool px_curve_validate(px_domain *curve, px_error *error);

/* Refuses coordinates out of range and points off the curve. */
bool px_point_check(const px_domain *curve, const px_value *point, px_error *error);

/* What is known of the y of a point that was read. */
typedef enum __attribute__((packed)) {
    PX_Y_CHECKED, /* the point is whole, and on the curve */
    PX_Y_GIVEN,
    PX_Y_JOINED, /* given, in one string of octets with x */
    PX_Y_EVEN,   /* from here on y is still to be found: by its bit in SEC 1, */
    PX_Y_ODD,
    PX_Y_LOWER, /* or as the smaller or the larger root, on a prime curve */
    PX_Y_UPPER
} px_y_rule;

static inline bool px_is_compressed(px_y_rule rule) {
    return rule >= PX_Y_EVEN;
}

/* Finds y if need be, checks the point, and then sets the rule to PX_Y_CHECKED. For many points,
 * call px_lanes_finish_points first. */
bool px_point_finish(px_value *point, px_y_rule *rule, const px_domain *curve, px_error *error);
/* On a prime curve: keeps or negates y, as a compressed point's rule asks. False if neither fits.
 */
bool px_choose_root(mpz_t y, const px_domain *curve, px_y_rule rule);

static inline bool px_is_origin(const px_value *point) {
    return mpz_sgn(point->x) == 0 && mpz_sgn(point->y) == 0;
}

/* For messages: "the curve %s". */
static inline const char *px_curve_name(const px_domain *curve) {
    return curve->name[0] ? curve->name : "given";
}

/* Sets the curve's `subgroup`. Refuses a check where the order is not known. */
bool px_curve_restrict(px_domain *curve, px_subgroup subgroup, px_error *error);
/* Whether the points of this curve must be checked, and some could fail. */
bool px_checks_subgroup(const px_domain *curve);
/* Sets the k for which px_subgroup_holds can judge a finite point by its multiple kP, which is to
 * be computed as for any point of the curve. */
void px_subgroup_scalar(mpz_t k, const px_domain *curve);
bool px_subgroup_holds(const px_domain *curve, const mpz_t k, const px_value *point,
                       const px_value *multiple, px_error *error);
/* Both, in the reference arithmetic, if the curve px_checks_subgroup. See also ops/subgroup.h. */
bool px_point_check_subgroup(const px_domain *curve, const px_value *point, px_error *error);

/* A seeded point, of the main subgroup where that is known. */
void px_point_random(px_value *point, const px_domain *curve, px_rng *rng);

/* Plain affine arithmetic. r may be an operand; k has any sign and size. */
void px_point_negate(px_value *r, const px_domain *curve, const px_value *p);
void px_point_add(px_value *r, const px_domain *curve, const px_value *p, const px_value *q);
void px_point_multiply(px_value *r, const px_domain *curve, const px_value *p, const mpz_t k);
/* The sum of two points, or the product of two residues. */
void px_value_combine(px_value *r, const px_domain *domain, const px_value *a, const px_value *b);

#endif
