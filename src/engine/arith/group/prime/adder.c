/* Affine additions on a prime curve: five products and a squaring each, and one inversion for all.
 * A row is the X and Y of a prepared element. */
#include "arith/group/adder.h"

#include "arith/group/prime/notation.h"
#include "base/cpu.h"

enum { BATCH = 512, PREFETCH_DISTANCE = 6 };

typedef struct {
    px_adder adder;
    px_group *scalar; /* the adder's group, or one of its own if that keeps points in vectors */
    mp_limb_t fractions[]; /* two field elements for each addition */
} prime_adder;

static const px_prime_curve *curve_of(const px_adder *adder) {
    return px_prime_curve_of(((const prime_adder *)adder)->scalar);
}

static bool is_on_curve(const px_prime_curve *curve, const mp_limb_t *p) {
    const px_fp *f = &curve->field;
    ELEMENT left, right;
    SQR(right, X(p));
    ADD(right, right, curve->a);
    MUL(right, right, X(p));
    SQR(left, Y(p));
    SUB(left, left, right);
    ADD(left, left, left);
    ADD(left, left, left);
    return mpn_cmp(left, curve->b4, (mp_size_t)f->limbs) == 0;
}

static void negate(px_adder *adder, mp_limb_t *const *rows, size_t count) {
    const px_fp *f = &curve_of(adder)->field;
    for (size_t i = 0; i < count; i++) {
        mp_limb_t *negative = rows[i] + adder->row_limbs;
        COPY(X(negative), X(rows[i]));
        px_fp_negate(f, Y(negative), Y(rows[i]));
    }
}

static bool load(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                 size_t count, bool check) {
    const px_prime_curve *curve = curve_of(adder);
    const px_fp *f = &curve->field;
    bool sound = true;
    for (; count-- > 0; flats += stride, rows += 2 * adder->row_limbs) {
        px_fp_encode(f, X(rows), X(flats));
        px_fp_encode(f, Y(rows), Y(flats));
        if (curve->mapped) {
            px_prime_scale(curve, rows, rows, curve->u);
        }
        sound &= !check || flats[2 * f->limbs] || is_on_curve(curve, rows);
        negate(adder, &rows, 1);
    }
    return sound;
}

/* The slope of the line through p and q is rise / run. False if the line is vertical. */
static bool find_slope(const px_prime_curve *curve, mp_limb_t *rise, mp_limb_t *run,
                       const mp_limb_t *p, const mp_limb_t *q) {
    const px_fp *f = &curve->field;
    SUB(run, X(q), X(p));
    SUB(rise, Y(q), Y(p));
    if (!IS_ZERO(run)) {
        return true;
    }
    ADD(run, Y(p), Y(q));
    ELEMENT square;
    SQR(square, X(p));
    ADD(rise, square, curve->a);
    ADD(rise, rise, square);
    ADD(rise, rise, square);
    return !IS_ZERO(run);
}

static void add(px_adder *adder, px_addition *additions, size_t count) {
    const px_prime_curve *curve = curve_of(adder);
    const px_fp *f = &curve->field;
    mp_limb_t *fraction = ((prime_adder *)adder)->fractions;
    ELEMENT product, slope, t;
    COPY(product, f->one);
    /* Each rise is multiplied by the runs before it, and then over the runs up to its own. */
    for (size_t i = 0; i < count; i++) {
        px_prefetch_addition(&additions[PX_MIN(i + PREFETCH_DISTANCE, count - 1)], 2 * f->limbs);
        if (find_slope(curve, X(fraction), Y(fraction), additions[i].a, additions[i].b)) {
            MUL(X(fraction), X(fraction), product);
            MUL(product, product, Y(fraction));
            fraction += 2 * f->limbs;
        } else {
            additions[i].r = NULL;
        }
    }
    px_fp_invert(f, product, product);
    for (const px_addition *each = additions + count; each-- > additions;) {
        const size_t done = (size_t)(additions + count - 1 - each);
        px_prefetch_upcoming(adder, 2 * done * adder->row_limbs, 2 * (done + 1) * adder->row_limbs);
        if (each->r) {
            fraction -= 2 * f->limbs;
            MUL(slope, X(fraction), product);
            ADD(t, X(each->a), X(each->b));
            SQR(X(each->r), slope);
            SUB(X(each->r), X(each->r), t);
            SUB(t, X(each->a), X(each->r));
            MUL(product, product, Y(fraction));
            MUL(t, t, slope);
            SUB(Y(each->r), t, Y(each->a));
        }
    }
}

static void unload(px_adder *adder, mp_limb_t *elements, const mp_limb_t *const *rows,
                   size_t count) {
    px_group *scalar = ((prime_adder *)adder)->scalar;
    for (size_t i = 0; i < count; i++, elements += adder->group->limbs) {
        mp_limb_t *point = scalar == adder->group ? elements : ((prime_adder *)adder)->fractions;
        memcpy(point, rows[i], adder->row_limbs * sizeof *point);
        px_prime_set_affine(curve_of(adder), point);
        if (point != elements) {
            scalar->ops->store(scalar, point + scalar->limbs, point);
            adder->group->ops->load(adder->group, elements, point + scalar->limbs);
        }
    }
}

static void destroy(px_adder *adder) {
    if (((prime_adder *)adder)->scalar != adder->group) {
        px_group_destroy(((prime_adder *)adder)->scalar);
    }
    px_free(adder);
}

px_adder *px_prime_adder_create(px_group *group, const px_domain *curve) {
    static const px_adder_ops ops = {load, add, negate, unload, destroy};
    const size_t row_limbs = 2 * mpz_size(curve->modulus);
    prime_adder *self = px_alloc(1, sizeof *self + BATCH * row_limbs * sizeof(mp_limb_t));
    if (!self) {
        return NULL;
    }
    *self = (prime_adder){{&ops, group, row_limbs, BATCH, NULL}, group};
    if (group->ops->identity != px_prime_identity) {
        const char *kernel = px_cpu_features() & PX_CPU_ADX ? "fixed-adx" : "fixed";
        self->scalar = px_group_create(curve, &(px_group_config){.kernel = px_kernel_find(kernel)},
                                       &(px_error){0});
    }
    if (!self->scalar) {
        px_free(self);
        return NULL;
    }
    return &self->adder;
}
