/* Tables of odd multiples in Jacobian coordinates, by co-Z additions (Meloni 2007). */
#include "arith/group/prime/notation.h"

/* r = step + p, where the two share a Z, which is not stored. Z(r) gets the ratio of the new Z to
 * the old, and `step` is moved to the new one. False if the two have the same x. */
static bool add_co_z(const px_fp *f, mp_limb_t *r, mp_limb_t *step, const mp_limb_t *p) {
    ELEMENT rise, t, x;
    SUB(Z(r), X(p), X(step));
    SUB(rise, Y(p), Y(step));
    SQR(t, Z(r));
    SQR(X(r), rise);
    MUL(X(step), X(step), t);
    MUL(x, X(p), t);
    SUB(X(r), X(r), X(step));
    SUB(t, x, X(step));
    SUB(X(r), X(r), x);
    MUL(Y(step), Y(step), t);
    SUB(t, X(step), X(r));
    MUL(t, t, rise);
    SUB(Y(r), t, Y(step));
    return !IS_ZERO(Z(r));
}

/* Fills the table with ratios in place of each Z, and sets z to the last entry's true Z. False if
 * the base's order is too small for that. */
static bool climb(px_prime_curve *curve, mp_limb_t *table, const mp_limb_t *base, size_t count,
                  mp_limb_t *z) {
    const px_fp *f = &curve->field;
    const size_t limbs = curve->group.limbs;
    mp_limb_t step[3 * PX_COUNT(f->p)];
    curve->ops.dbl(&curve->group, step, base, 1);
    COPY(z, Z(step));
    px_prime_scale(curve, table, base, z);
    for (size_t i = 1; i < count; i++) {
        mp_limb_t *entry = table + i * limbs;
        if (!add_co_z(f, entry, step, entry - limbs)) {
            return false;
        }
        MUL(z, z, Z(entry));
    }
    return !IS_ZERO(z);
}

static void by_complete_additions(px_group *group, mp_limb_t *table, const mp_limb_t *base,
                                  size_t count) {
    mp_limb_t step[3 * sizeof(px_fp_element) / sizeof(mp_limb_t)];
    group->ops->dbl(group, step, base, 1);
    px_element_copy(group, table, base);
    for (size_t i = 1; i < count; i++) {
        group->ops->add(group, table + i * group->limbs, table + (i - 1) * group->limbs, step);
    }
    group->ops->prepare(group, table, count);
}

/* The ratios bring every entry to the last one's Z. If a = 0, the entries are then affine points
 * of an isomorphic curve with the same formulas, and no inversion is needed. */
static void odd_multiples(px_group *group, mp_limb_t *table, const mp_limb_t *base, size_t count) {
    px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    if (!climb(curve, table, base, count, curve->table_z)) {
        COPY(curve->table_z, f->one);
        by_complete_additions(group, table, base, count);
        return;
    }
    ELEMENT factor;
    if (curve->shape == PX_A_ZERO) {
        COPY(factor, f->one);
    } else {
        px_fp_invert(f, factor, curve->table_z);
    }
    for (size_t i = count; i-- > 0;) {
        mp_limb_t *entry = table + i * group->limbs;
        px_prime_scale(curve, entry, entry, factor);
        if (i > 0) {
            MUL(factor, factor, Z(entry));
        }
        px_prime_set_affine(curve, entry);
    }
}

static void leave_table(px_group *group, mp_limb_t *sum) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    MUL(Z(sum), Z(sum), curve->table_z);
}

void px_prime_table_init(px_prime_curve *curve) {
    curve->ops.odd_multiples = odd_multiples;
    curve->ops.leave_table = curve->shape == PX_A_ZERO ? leave_table : NULL;
}
