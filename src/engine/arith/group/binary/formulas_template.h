/* Lopez-Dahab coordinates and the ladder's steps, written once and compiled for each field. Costs
 * are in products (M) and squarings (S).
 *
 * The including file defines the following. An output r may be an operand.
 * - TARGET, INLINE and PRODUCT, which begin function definitions.
 * - FORMULAS (the table's name), EXPONENTS and, optionally, TWO_LANE_LADDER.
 * - The types `element` and `wide`, an unreduced sum of products.
 * - get(f, r, limbs, i) and put(f, limbs, i, a), for coordinate i of a point.
 * - add(f, r, a, b), canonical(f, r) and is_zero(f, a).
 * - clear(f, w), add_product(f, w, a, b), add_square(f, w, a) and reduce(f, r, w). */

typedef struct {
    element x, y, z;
} point;

PRODUCT void mul(const px_gf2m *f, element *r, const element *a, const element *b) {
    wide w;
    clear(f, &w);
    add_product(f, &w, a, b);
    reduce(f, r, &w);
}

INLINE void sqr(const px_gf2m *f, element *r, const element *a) {
    wide w;
    clear(f, &w);
    add_square(f, &w, a);
    reduce(f, r, &w);
}

/* r = ab + cd, with one reduction. */
PRODUCT void mul_twice(const px_gf2m *f, element *r, const element *a, const element *b,
                       const element *c, const element *d) {
    wide w;
    clear(f, &w);
    add_product(f, &w, a, b);
    add_product(f, &w, c, d);
    reduce(f, r, &w);
}

/* r = ab + c^2, with one reduction. */
PRODUCT void mul_plus_square(const px_gf2m *f, element *r, const element *a, const element *b,
                             const element *c) {
    wide w;
    clear(f, &w);
    add_product(f, &w, a, b);
    add_square(f, &w, c);
    reduce(f, r, &w);
}

/* r += coefficient * a. */
INLINE void add_scaled(const px_gf2m *f, element *r, px_coefficient is,
                       const mp_limb_t *coefficient, const element *a) {
    if (is == PX_IS_ONE) {
        add(f, r, r, a);
    } else if (is == PX_IS_ANY) {
        element product;
        get(f, &product, coefficient, 0);
        mul(f, &product, &product, a);
        add(f, r, r, &product);
    }
}

INLINE void get_point(const px_gf2m *f, point *r, const mp_limb_t *limbs) {
    get(f, &r->x, limbs, 0);
    get(f, &r->y, limbs, 1);
    get(f, &r->z, limbs, 2);
}

INLINE void put_point(const px_gf2m *f, mp_limb_t *limbs, const point *a) {
    put(f, limbs, 0, &a->x);
    put(f, limbs, 1, &a->y);
    put(f, limbs, 2, &a->z);
}

/* X = X^4 + bZ^4 and Z = X^2 Z^2, given zz = Z^2: 2M + 2S, less 1M if b = 1. */
INLINE void double_x(const px_binary_curve *curve, element *x, element *z, const element *zz) {
    const px_gf2m *f = &curve->field;
    sqr(f, x, x);
    mul(f, z, x, zz);
    add_scaled(f, x, curve->b_is, curve->root_b, zz);
    sqr(f, x, x);
}

/* Lopez and Dahab (1998), for any a: 5M + 5S. */
static TARGET void textbook_dbl(const px_binary_curve *curve, mp_limb_t *r, const mp_limb_t *a) {
    const px_gf2m *f = &curve->field;
    point p;
    element bz4;
    element b;
    get_point(f, &p, a);
    get(f, &b, curve->b, 0);
    sqr(f, &p.x, &p.x);
    sqr(f, &bz4, &p.z);
    mul(f, &p.z, &p.x, &bz4);
    sqr(f, &bz4, &bz4);
    mul(f, &bz4, &bz4, &b);
    sqr(f, &p.x, &p.x);
    add(f, &p.x, &p.x, &bz4);
    sqr(f, &p.y, &p.y);
    add(f, &p.y, &p.y, &bz4);
    add_scaled(f, &p.y, curve->a_is, curve->a, &p.z);
    mul_twice(f, &p.y, &p.y, &p.x, &bz4, &p.z);
    put_point(f, r, &p);
}

/* The curve's equation turns the textbook's new Y into (Y^2 + X')(Y^2 + Z') + aX'Z' + (a^2 +
 * b)Z'^2, whose Z'^2 the next doubling needs anyway. For a = 0 or 1 each doubling then takes 4M +
 * 4S, or 2M + 4S if b = 1, after 1S. Infinity and the point of order 2 come out with Z = 0. */
static TARGET void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    const px_binary_curve *curve = (const px_binary_curve *)group;
    const px_gf2m *f = &curve->field;
    if (curve->a_is == PX_IS_ANY) {
        for (; times > 0; times--, a = r) {
            textbook_dbl(curve, r, a);
        }
        return;
    }
    point p;
    element zz;
    element factor;
    get_point(f, &p, a);
    sqr(f, &zz, &p.z);
    for (; times > 0; times--) {
        double_x(curve, &p.x, &p.z, &zz);
        sqr(f, &p.y, &p.y);
        sqr(f, &zz, &p.z);
        add(f, &factor, &p.y, &p.x);
        if (curve->a_is == PX_IS_ONE) {
            add(f, &factor, &factor, &p.z);
        } else {
            add(f, &p.y, &p.y, &p.z);
        }
        if (curve->b_is == PX_IS_ONE) {
            mul(f, &p.y, &p.y, &factor);
            if (curve->a_is == PX_IS_ZERO) {
                add(f, &p.y, &p.y, &zz);
            }
        } else {
            element coefficient;
            get(f, &coefficient, curve->a2_plus_b, 0);
            mul_twice(f, &p.y, &p.y, &factor, &coefficient, &zz);
        }
    }
    put_point(f, r, &p);
}

/* Reads both operands, or sets r to the sum if one is infinity. */
INLINE bool get_finite(px_group *group, mp_limb_t *r, point *p, const mp_limb_t *a, point *q,
                       const mp_limb_t *b) {
    const px_gf2m *f = px_binary_field(group);
    get_point(f, p, a);
    get_point(f, q, b);
    if (is_zero(f, &p->z) || is_zero(f, &q->z)) {
        px_element_copy(group, r, is_zero(f, &p->z) ? b : a);
        return false;
    }
    return true;
}

/* The sum of a and a point with the same x. */
static TARGET void add_same_x(px_group *group, mp_limb_t *r, const mp_limb_t *a, bool same_y) {
    if (same_y) {
        dbl(group, r, a, 1);
    } else {
        px_zero_element(group, r);
    }
}

/* Al-Daoud et al. (2002): 8M + 5S, and 1M more unless a = 0 or 1. */
static TARGET void add_mixed(px_group *group, mp_limb_t *r, const mp_limb_t *a,
                             const mp_limb_t *b) {
    const px_binary_curve *curve = (const px_binary_curve *)group;
    const px_gf2m *f = &curve->field;
    point p;
    point q;
    if (!get_finite(group, r, &p, a, &q, b)) {
        return;
    }
    element rise;
    element run;
    element c;
    mul(f, &run, &q.x, &p.z);
    add(f, &run, &run, &p.x);
    sqr(f, &rise, &p.z);
    mul(f, &rise, &rise, &q.y);
    add(f, &rise, &rise, &p.y);
    if (is_zero(f, &run)) {
        add_same_x(group, r, a, is_zero(f, &rise));
        return;
    }
    mul(f, &c, &p.z, &run);
    sqr(f, &run, &run);
    sqr(f, &p.z, &c);
    add(f, &run, &run, &rise);
    add_scaled(f, &run, curve->a_is, curve->a, &c);
    mul_plus_square(f, &p.x, &c, &run, &rise); /* X = rise^2 + c(rise + run^2 + ac) */
    mul(f, &rise, &rise, &c);
    add(f, &rise, &rise, &p.z);
    add(f, &q.y, &q.y, &q.x);
    mul(f, &q.x, &q.x, &p.z);
    add(f, &q.x, &q.x, &p.x);
    sqr(f, &c, &p.z);
    mul_twice(f, &p.y, &rise, &q.x, &q.y, &c); /* Y = (rise c + Z)(xZ + X) + (x + y)Z^2 */
    put_point(f, r, &p);
}

/* Higuchi and Takagi (2000): 13M + 4S. */
static TARGET void add_full(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    const px_gf2m *f = px_binary_field(group);
    point p;
    point q;
    if (!get_finite(group, r, &p, a, &q, b)) {
        return;
    }
    element rise;
    element run;
    element p_xx;
    element q_xx;
    sqr(f, &rise, &q.z); /* bring both points over Z1 Z2 */
    sqr(f, &run, &p.z);
    mul(f, &p.x, &p.x, &q.z);
    mul(f, &q.x, &q.x, &p.z);
    mul(f, &p.y, &p.y, &rise);
    mul(f, &q.y, &q.y, &run);
    add(f, &run, &p.x, &q.x);
    add(f, &rise, &p.y, &q.y);
    if (is_zero(f, &run)) {
        add_same_x(group, r, a, is_zero(f, &rise));
        return;
    }
    mul(f, &p.z, &p.z, &q.z);
    mul(f, &rise, &rise, &run); /* J */
    sqr(f, &p_xx, &p.x);
    sqr(f, &q_xx, &q.x);
    add(f, &run, &p_xx, &q_xx); /* F */
    mul(f, &p.z, &p.z, &run);
    add(f, &q_xx, &q_xx, &q.y);
    add(f, &p_xx, &p_xx, &p.y);
    mul_twice(f, &p.y, &p.x, &rise, &run, &p.y);
    mul_twice(f, &p.x, &p.x, &q_xx, &q.x, &p_xx);
    add(f, &rise, &rise, &p.z);
    mul_twice(f, &p.y, &p.y, &run, &rise, &p.x); /* Y = (X1 J + F Y1)F + (J + Z)X */
    put_point(f, r, &p);
}

/* Lopez and Dahab (1999): 4M + 1S. */
static TARGET void ladder_add(void *context, int member, mp_limb_t *r, const mp_limb_t *a,
                              const mp_limb_t *b) {
    const px_binary_curve *curve = context;
    const px_gf2m *f = &curve->field;
    element first;
    element second;
    element x;
    element z;
    (void)member;
    get(f, &x, a, 0);
    get(f, &z, b, 1);
    mul(f, &first, &x, &z);
    get(f, &x, b, 0);
    get(f, &z, a, 1);
    mul(f, &second, &x, &z);
    add(f, &z, &first, &second);
    sqr(f, &z, &z);
    put(f, r, 1, &z);
    get(f, &x, curve->ladder_x, 0);
    mul_twice(f, &x, &first, &second, &x, &z);
    put(f, r, 0, &x);
}

static TARGET void ladder_dbl(void *context, int member, mp_limb_t *r, const mp_limb_t *a) {
    const px_binary_curve *curve = context;
    const px_gf2m *f = &curve->field;
    element x;
    element z;
    element zz;
    (void)member;
    get(f, &x, a, 0);
    get(f, &z, a, 1);
    sqr(f, &zz, &z);
    double_x(curve, &x, &z, &zz);
    put(f, r, 0, &x);
    put(f, r, 1, &z);
}

static TARGET void field_mul(const px_gf2m *f, mp_limb_t *r, const mp_limb_t *a,
                             const mp_limb_t *b) {
    element x;
    element y;
    get(f, &x, a, 0);
    get(f, &y, b, 0);
    mul(f, &x, &x, &y);
    put(f, r, 0, &x);
}

static TARGET void field_sqr(const px_gf2m *f, mp_limb_t *r, const mp_limb_t *a) {
    element x;
    get(f, &x, a, 0);
    sqr(f, &x, &x);
    put(f, r, 0, &x);
}

static TARGET bool field_is_zero(const px_gf2m *f, const mp_limb_t *a) {
    element x;
    get(f, &x, a, 0);
    return is_zero(f, &x);
}

static TARGET void field_canonical(const px_gf2m *f, mp_limb_t *r, const mp_limb_t *a) {
    element x;
    get(f, &x, a, 0);
    canonical(f, &x);
    put(f, r, 0, &x);
}

const px_binary_formulas FORMULAS = {
    .field = {field_mul, field_sqr, field_is_zero, field_canonical, {EXPONENTS}},
    .dbl = dbl,
    .add = add_full,
    .add_prepared = add_mixed,
    .ladder = {.add = ladder_add, .dbl = ladder_dbl},
#ifdef TWO_LANE_LADDER
    .ladder.whole = TWO_LANE_LADDER,
#endif
};
