/* What either kind of curve does with affine points: loading, storing, preparing and adding them,
 * the two ends of the ladder, and the adder. A batch shares one inversion (Montgomery 1987), so an
 * addition in it takes five products and a squaring. A row is the X and Y of a prepared element.
 *
 * The including file defines the following.
 * - FIELD(name), the field's `element`, `mul`, `invert`, `decode` and `is_zero`.
 * - PREFETCH_DISTANCE, in additions, and VALUE_LIMBS, the field's member for a flat coordinate.
 * - ZERO_AT_ORDER_2, the index of the coordinate that is 0 in a point of order 2.
 * - The types `curve_state` and `field_state`. The first is the group's, and has the members
 *   `field`, `ladder`, `ladder_x` and `prefixes`, room for PX_PREPARE_BATCH field elements.
 * - scale(curve, p, 1 / Z), and set_affine(curve, p), which sets Z to 1.
 * - unmap(curve, p), which takes p to the domain's curve if the group works on an isomorphic one.
 * - recover(curve, r, base, p, q): r = p, from the ladder's finite p and q = p + base.
 * - encode_row(curve, row, flat), is_on_curve(curve, row) and negate_row(f, r, row).
 * - find_slope(curve, rise, run, p, q): the line through p and q has the slope rise / run. False
 *   if it is vertical.
 * - The halves of r = p + q: sum_x(curve, r, gap, p, q, slope), which also sets `gap` to p's x less
 *   r's, and sum_y(curve, r, gap, p, slope), which overwrites it. */
#include "arith/group/adder.h"

enum { BATCH = 512, MAX_COORDINATES = 5, FIELD_ROOM = sizeof(FIELD(element)) / sizeof(mp_limb_t) };

static bool is_infinity(const field_state *f, const mp_limb_t *p) {
    return FIELD(is_zero)(f, p + 2 * f->limbs);
}

static bool is_prepared(const field_state *f, const mp_limb_t *p) {
    return mpn_cmp(p + 2 * f->limbs, f->one, (mp_size_t)f->VALUE_LIMBS) == 0 || is_infinity(f, p);
}

static void load(px_group *group, mp_limb_t *r, const mp_limb_t *flat) {
    const curve_state *curve = (curve_state *)group;
    if (flat[2 * curve->field.VALUE_LIMBS]) {
        px_zero_element(group, r);
    } else {
        encode_row(curve, r, flat);
        set_affine(curve, r);
    }
}

/* prefixes[i] is the product of the points' Z up to the i-th. */
static void prepare_batch(curve_state *curve, mp_limb_t *const *points, size_t count) {
    const field_state *f = &curve->field;
    const size_t n = f->limbs;
    mp_limb_t *prefixes = curve->prefixes;
    FIELD(element) rest, inverse;
    memcpy(prefixes, points[0] + 2 * n, n * sizeof *prefixes);
    for (size_t i = 1; i < count; i++) {
        FIELD(mul)(f, prefixes + i * n, prefixes + (i - 1) * n, points[i] + 2 * n);
    }
    FIELD(invert)(f, rest, prefixes + (count - 1) * n);
    for (size_t i = count; i-- > 0;) {
        if (i > 0) {
            FIELD(mul)(f, inverse, rest, prefixes + (i - 1) * n);
            FIELD(mul)(f, rest, rest, points[i] + 2 * n);
        }
        scale(curve, points[i], i > 0 ? inverse : rest);
        set_affine(curve, points[i]);
    }
}

static void prepare(px_group *group, mp_limb_t *elements, size_t count) {
    curve_state *curve = (curve_state *)group;
    mp_limb_t *batch[PX_PREPARE_BATCH];
    size_t held = 0;
    for (size_t i = 0; i < count; i++) {
        mp_limb_t *point = elements + i * group->limbs;
        if (!is_prepared(&curve->field, point)) {
            batch[held++] = point;
        }
        if (held == PX_PREPARE_BATCH || (held > 0 && i + 1 == count)) {
            prepare_batch(curve, batch, held);
            held = 0;
        }
    }
}

static void store(px_group *group, mp_limb_t *flat, const mp_limb_t *p) {
    const field_state *f = &((curve_state *)group)->field;
    const size_t n = f->VALUE_LIMBS;
    flat[2 * n] = is_infinity(f, p);
    if (flat[2 * n]) {
        memset(flat, 0, 2 * n * sizeof *flat);
        return;
    }
    mp_limb_t affine[MAX_COORDINATES * FIELD_ROOM];
    px_element_copy(group, affine, p);
    unmap((curve_state *)group, affine);
    prepare(group, affine, 1);
    FIELD(decode)(f, flat, affine);
    FIELD(decode)(f, flat + n, affine + f->limbs);
}

/* r = p + q, given the slope of the line through them. r may be either. */
static void follow_line(const curve_state *curve, mp_limb_t *r, const mp_limb_t *p,
                        const mp_limb_t *q, const mp_limb_t *slope) {
    mp_limb_t sum[2 * FIELD_ROOM], gap[FIELD_ROOM];
    sum_x(curve, sum, gap, p, q, slope);
    sum_y(curve, sum, gap, p, slope);
    memcpy(r, sum, 2 * curve->field.limbs * sizeof *r);
    set_affine(curve, r);
}

static void add(px_group *group, mp_limb_t *r, const mp_limb_t *p, const mp_limb_t *q) {
    const curve_state *curve = (curve_state *)group;
    const field_state *f = &curve->field;
    FIELD(element) slope, run;
    if (is_infinity(f, p) || is_infinity(f, q)) {
        px_element_copy(group, r, is_infinity(f, p) ? q : p);
    } else if (find_slope(curve, slope, run, p, q)) {
        FIELD(invert)(f, run, run);
        FIELD(mul)(f, slope, slope, run);
        follow_line(curve, r, p, q, slope);
    } else {
        px_zero_element(group, r);
    }
}

static void ladder(px_group *group, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                   size_t bits) {
    curve_state *curve = (curve_state *)group;
    const field_state *f = &curve->field;
    const size_t n = f->limbs, size = n * sizeof *r;
    if (is_infinity(f, base) || FIELD(is_zero)(f, base + ZERO_AT_ORDER_2 * n)) {
        if (k[0] & 1) {
            px_element_copy(group, r, base);
        } else {
            px_zero_element(group, r);
        }
        return;
    }
    mp_limb_t p[2 * FIELD_ROOM], q[2 * FIELD_ROOM]; /* (1 : 0) and (x : 1) at first */
    memcpy(p, f->one, size);
    memset(p + n, 0, size);
    memcpy(q, base, size);
    memcpy(q + n, f->one, size);
    memcpy(curve->ladder_x, base, size);
    px_ladder_run(curve->ladder, p, q, k, bits);
    if (FIELD(is_zero)(f, p + n)) {
        px_zero_element(group, r);
    } else if (FIELD(is_zero)(f, q + n)) {
        group->ops->neg(group, r, base);
    } else {
        recover(curve, r, base, p, q);
        if (!group->ops->prepare) {
            prepare(group, r, 1);
        }
    }
}

typedef struct {
    px_adder adder;
    curve_state *curve;    /* the adder's group, or one of its own for the same curve */
    mp_limb_t fractions[]; /* a rise and a run for each addition */
} affine_adder;

static void negate_rows(px_adder *adder, mp_limb_t *const *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        negate_row(&((affine_adder *)adder)->curve->field, rows[i] + adder->row_limbs, rows[i]);
    }
}

static bool load_rows(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                      size_t count, bool check) {
    const affine_adder *self = (affine_adder *)adder;
    bool sound = true;
    for (; count-- > 0; flats += stride, rows += 2 * adder->row_limbs) {
        encode_row(self->curve, rows, flats);
        sound &=
            !check || flats[2 * self->curve->field.VALUE_LIMBS] || is_on_curve(self->curve, rows);
        negate_rows(adder, &rows, 1);
    }
    return sound;
}

static void add_rows(px_adder *adder, px_addition *additions, size_t count) {
    const curve_state *curve = ((affine_adder *)adder)->curve;
    const field_state *f = &curve->field;
    const size_t n = f->limbs;
    mp_limb_t *fraction = ((affine_adder *)adder)->fractions;
    FIELD(element) product, slope, gap;
    memcpy(product, f->one, n * sizeof *product);
    /* Each rise is multiplied by the runs before it, and then over the runs up to its own. */
    for (size_t i = 0; i < count; i++) {
        px_prefetch_addition(&additions[PX_MIN(i + PREFETCH_DISTANCE, count - 1)], 2 * n);
        if (find_slope(curve, fraction, fraction + n, additions[i].a, additions[i].b)) {
            FIELD(mul)(f, fraction, fraction, product);
            FIELD(mul)(f, product, product, fraction + n);
            fraction += 2 * n;
        } else {
            additions[i].r = NULL;
        }
    }
    FIELD(invert)(f, product, product);
    for (const px_addition *each = additions + count; each-- > additions;) {
        const size_t done = (size_t)(additions + count - 1 - each);
        px_prefetch_upcoming(adder, 2 * done * adder->row_limbs, 2 * (done + 1) * adder->row_limbs);
        if (each->r) {
            fraction -= 2 * n;
            FIELD(mul)(f, slope, fraction, product);
            sum_x(curve, each->r, gap, each->a, each->b, slope);
            FIELD(mul)(f, product, product, fraction + n); /* here it fills a wait for `gap` */
            sum_y(curve, each->r, gap, each->a, slope);
        }
    }
}

static void unload_rows(px_adder *adder, mp_limb_t *elements, const mp_limb_t *const *rows,
                        size_t count) {
    affine_adder *self = (affine_adder *)adder;
    px_group *own = &self->curve->group;
    for (size_t i = 0; i < count; i++, elements += adder->group->limbs) {
        mp_limb_t *point = own == adder->group ? elements : self->fractions;
        memcpy(point, rows[i], adder->row_limbs * sizeof *point);
        set_affine(self->curve, point);
        if (point != elements) {
            store(own, point + own->limbs, point);
            adder->group->ops->load(adder->group, elements, point + own->limbs);
        }
    }
}

/* Computes on `own`, which is the group itself or another for the same curve. */
static px_adder *create_adder(px_group *group, px_group *own) {
    static const px_adder_ops ops = {load_rows, add_rows, negate_rows, unload_rows, NULL};
    curve_state *curve = (curve_state *)own;
    const size_t row_limbs = 2 * curve->field.limbs;
    affine_adder *self = px_alloc(1, sizeof *self + BATCH * row_limbs * sizeof(mp_limb_t));
    if (self) {
        *self = (affine_adder){{&ops, group, row_limbs, BATCH, NULL}, curve};
    }
    return (px_adder *)self;
}
