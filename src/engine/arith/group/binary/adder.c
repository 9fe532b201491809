/* Affine additions on a binary curve: five products and a squaring each, and one inversion for all.
 * A row is the X and Y of a prepared element. */
#include "arith/group/adder.h"
#include "arith/group/binary/binary.h"

enum { BATCH = 512, PREFETCH_DISTANCE = 8 };

typedef struct {
    px_adder adder;
    mp_limb_t fractions[]; /* two field elements for each addition */
} binary_adder;

static bool is_on_curve(const px_binary_curve *curve, const mp_limb_t *x, const mp_limb_t *y) {
    const px_gf2m *f = &curve->field;
    px_gf2m_element left, right;
    px_gf2m_sqr(f, left, x);
    px_gf2m_add(f, right, x, curve->a);
    px_gf2m_mul(f, right, right, left);
    px_gf2m_add(f, right, right, curve->b);
    px_gf2m_add(f, left, x, y);
    px_gf2m_mul(f, left, left, y);
    px_gf2m_add(f, left, left, right);
    return px_gf2m_is_zero(f, left);
}

static void negate(px_adder *adder, mp_limb_t *const *rows, size_t count) {
    const px_gf2m *f = px_binary_field(adder->group);
    for (size_t i = 0; i < count; i++) {
        px_gf2m_copy(f, rows[i] + 2 * f->limbs, rows[i]);
        px_gf2m_add(f, rows[i] + 3 * f->limbs, rows[i], rows[i] + f->limbs);
    }
}

static bool load(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                 size_t count, bool check) {
    const px_binary_curve *curve = (const px_binary_curve *)adder->group;
    const px_gf2m *f = &curve->field;
    bool sound = true;
    for (; count-- > 0; flats += stride, rows += 2 * adder->row_limbs) {
        px_gf2m_encode(f, rows, flats);
        px_gf2m_encode(f, rows + f->limbs, flats + f->value_limbs);
        sound &= !check || flats[2 * f->value_limbs] || is_on_curve(curve, rows, rows + f->limbs);
        negate(adder, &rows, 1);
    }
    return sound;
}

/* The slope of the line through p and q is rise / run. False if the line is vertical. */
static bool find_slope(const px_gf2m *f, mp_limb_t *rise, mp_limb_t *run, const mp_limb_t *p,
                       const mp_limb_t *q) {
    px_gf2m_add(f, run, p, q);
    px_gf2m_add(f, rise, p + f->limbs, q + f->limbs);
    if (!px_gf2m_is_zero(f, run)) {
        return true;
    }
    if (!px_gf2m_is_zero(f, rise) || px_gf2m_is_zero(f, p)) {
        return false;
    }
    px_gf2m_copy(f, run, p);
    px_gf2m_sqr(f, rise, p);
    px_gf2m_add(f, rise, rise, p + f->limbs);
    return true;
}

static void add(px_adder *adder, px_addition *additions, size_t count) {
    const px_binary_curve *curve = (const px_binary_curve *)adder->group;
    const px_gf2m *f = &curve->field;
    const size_t n = f->limbs;
    mp_limb_t *fraction = ((binary_adder *)adder)->fractions;
    px_gf2m_element product, slope, t;
    px_gf2m_copy(f, product, f->one);
    /* Each rise is multiplied by the runs before it, and then over the runs up to its own. */
    for (size_t i = 0; i < count; i++) {
        px_prefetch_addition(&additions[PX_MIN(i + PREFETCH_DISTANCE, count - 1)], 2 * n);
        if (find_slope(f, fraction, fraction + n, additions[i].a, additions[i].b)) {
            px_gf2m_mul(f, fraction, fraction, product);
            px_gf2m_mul(f, product, product, fraction + n);
            fraction += 2 * n;
        } else {
            additions[i].r = NULL;
        }
    }
    px_gf2m_invert(f, product, product);
    for (const px_addition *each = additions + count; each-- > additions;) {
        const size_t done = (size_t)(additions + count - 1 - each);
        px_prefetch_upcoming(adder, 2 * done * adder->row_limbs, 2 * (done + 1) * adder->row_limbs);
        if (each->r) {
            fraction -= 2 * n;
            px_gf2m_mul(f, slope, fraction, product);
            px_gf2m_mul(f, product, product, fraction + n);
            px_gf2m_sqr(f, t, slope);
            px_gf2m_add(f, t, t, slope);
            px_gf2m_add(f, t, t, curve->a);
            px_gf2m_add(f, t, t, each->b); /* the new x plus a's */
            px_gf2m_add(f, each->r, t, each->a);
            px_gf2m_mul(f, t, t, slope);
            px_gf2m_add(f, t, t, each->r);
            px_gf2m_add(f, each->r + n, t, each->a + n);
        }
    }
}

static void unload(px_adder *adder, mp_limb_t *elements, const mp_limb_t *const *rows,
                   size_t count) {
    const px_gf2m *f = px_binary_field(adder->group);
    for (size_t i = 0; i < count; i++, elements += adder->group->limbs) {
        memcpy(elements, rows[i], adder->row_limbs * sizeof *elements);
        px_gf2m_copy(f, elements + adder->row_limbs, f->one);
    }
}

static void destroy(px_adder *adder) {
    px_free(adder);
}

px_adder *px_binary_adder_create(px_group *group) {
    static const px_adder_ops ops = {load, add, negate, unload, destroy};
    const size_t row_limbs = 2 * px_binary_field(group)->limbs;
    px_adder *adder = px_alloc(1, sizeof(binary_adder) + BATCH * row_limbs * sizeof(mp_limb_t));
    if (adder) {
        *adder = (px_adder){&ops, group, row_limbs, BATCH, NULL};
    }
    return adder;
}
