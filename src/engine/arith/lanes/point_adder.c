/* Affine additions on a prime curve in the lanes. A row is x and then y, each at most 2 in the
 * units of field.h; the number after a step bounds its result. Spare lanes repeat the last item.
 *
 * The lanes do not reduce fully, so a test for equal x costs a product. A batch therefore goes
 * without, and is looked at closely only if the product of its runs turns out to be 0. */
#include "arith/group/lattice.h"
#include "arith/lanes/adders.h"
#include "arith/lanes/field.h"
#include "arith/lanes/numbers.h"

enum { BATCH = 768, PREFETCH_REGISTERS = 3, TOGETHER = 4 };

/* What a register of additions keeps between the two passes. The slope is RISE / RUN, and PRODUCT
 * is that of the runs up to this one. Each x is followed by its y, so a row moves in one piece. */
enum { X1, Y1, X2, RISE, RUN, PRODUCT, PARTS };

typedef struct {
    px_adder adder;
    px_lane_field field;
    px_lane_element a, b, beta;
    size_t half_row; /* the words of x */
    px_word *registers;
} point_adder;

/* Elements lie closer here than their type's size, since nothing touches more than their digits. */
static px_lane_element *part(const point_adder *self, size_t index, size_t which) {
    const size_t words = self->half_row * self->field.arithmetic->width;
    return (px_lane_element *)(self->registers + (index * PARTS + which) * words);
}

/* These move the point that starts at a part. Outside `add`, the first register is scratch. */
static void gather_point(const point_adder *self, px_lane_element *x, const px_word *const *rows) {
    self->field.arithmetic->gather(x->words, rows, self->half_row + self->field.digits);
}

static void scatter_point(const point_adder *self, px_word *const *rows, const px_lane_element *x) {
    self->field.arithmetic->scatter(rows, x->words, self->half_row + self->field.digits);
}

/* Writes the negative of the scratch point into the row after each of these, which it uses up. */
static void scatter_negative(const point_adder *self, px_word **rows) {
    px_lane_sub(&self->field, part(self, 0, Y1), &self->field.zero, part(self, 0, Y1));
    for (size_t lane = 0; lane < self->field.arithmetic->width; lane++) {
        rows[lane] += self->adder.row_limbs;
    }
    scatter_point(self, rows, part(self, 0, X1));
}

static unsigned lanes_on_curve(const point_adder *self, const px_lane_element *x,
                               const px_lane_element *y) {
    const px_lane_field *f = &self->field;
    px_lane_element right, left;
    px_lane_sqr(f, &right, x);                   /* 1.1 */
    px_lane_add(f, &right, &right, &self->a);    /* 2.1 */
    px_lane_mul_sub_sqr(f, &left, &right, x, y); /* 2.2 */
    px_lane_add(f, &left, &left, &self->b);      /* 3.2 */
    return px_lane_zeros(f, &left);
}

static bool load(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                 size_t count, bool check) {
    const point_adder *self = (point_adder *)adder;
    const px_lane_field *f = &self->field;
    const px_lane_arithmetic *arithmetic = f->arithmetic;
    const size_t limbs = f->inverter.limbs;
    const unsigned mode = arithmetic->enter();
    bool sound = true;
    for (size_t first = 0; first < count; first += arithmetic->width) {
        mp_limb_t copies[PX_MAX_WIDTH][2 * PX_PADDED_FIELD_DIGITS];
        const px_word *from[PX_MAX_WIDTH];
        px_word *to[PX_MAX_WIDTH];
        unsigned finite = 0;
        for (size_t lane = 0; lane < arithmetic->width; lane++) {
            const size_t i = PX_MIN(first + lane, count - 1);
            from[lane] = flats + i * stride;
            to[lane] = rows + 2 * i * adder->row_limbs;
            finite |= (unsigned)!from[lane][2 * limbs] << lane;
            if ((count - 1 - i) * stride < PX_MAX_WIDTH) { /* `gather` would read past the end */
                memset(copies[lane], 0, sizeof copies[lane]);
                from[lane] = memcpy(copies[lane], from[lane], 2 * limbs * sizeof *flats);
            }
        }
        px_lane_element both[2], *x = part(self, 0, X1), *y = part(self, 0, Y1);
        const px_word *words = (px_word *)both;
        arithmetic->gather((px_word *)both, from, 2 * limbs);
        arithmetic->repack(x->words, f->digits, PX_DIGIT_BITS, words, limbs, GMP_NUMB_BITS);
        arithmetic->repack(y->words, f->digits, PX_DIGIT_BITS, words + limbs * arithmetic->width,
                           limbs, GMP_NUMB_BITS);
        px_lane_mul(f, x, x, &f->r_squared); /* 1.07 */
        px_lane_mul(f, y, y, &f->r_squared);
        sound &= !check || (finite & ~lanes_on_curve(self, x, y)) == 0;
        scatter_point(self, to, x);
        scatter_negative(self, to);
    }
    arithmetic->leave(mode);
    return sound;
}

static void negate(px_adder *adder, mp_limb_t *const *rows, size_t count) {
    const point_adder *self = (point_adder *)adder;
    const px_lane_field *f = &self->field;
    for (size_t first = 0; first < count; first += f->arithmetic->width) {
        px_word *some[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < f->arithmetic->width; lane++) {
            some[lane] = rows[PX_MIN(first + lane, count - 1)];
        }
        gather_point(self, part(self, 0, X1), (const px_word *const *)some);
        scatter_negative(self, some);
    }
}

static void twist(px_adder *adder, mp_limb_t *images, const mp_limb_t *rows, size_t count) {
    const point_adder *self = (point_adder *)adder;
    const px_lane_field *f = &self->field;
    const unsigned mode = f->arithmetic->enter();
    for (size_t first = 0; first < count; first += f->arithmetic->width) {
        const px_word *from[PX_MAX_WIDTH];
        px_word *to[PX_MAX_WIDTH] = {0};
        for (size_t lane = 0; lane < f->arithmetic->width; lane++) {
            from[lane] = rows + 2 * PX_MIN(first + lane, count - 1) * adder->row_limbs;
            to[lane] = images + (from[lane] - rows);
        }
        px_lane_element *x = part(self, 0, X1);
        gather_point(self, x, from);
        px_lane_mul(f, x, x, &self->beta); /* 1.13 */
        scatter_point(self, to, x);
        scatter_negative(self, to);
    }
    f->arithmetic->leave(mode);
}

static const px_lane_element *product_before(const point_adder *self, size_t index) {
    return index ? part(self, index - 1, PRODUCT) : &self->field.one;
}

/* The slope of a tangent is (3x^2 + a) / 2y. */
static void find_tangent(const point_adder *self, size_t index, px_lane_element *rise,
                         px_lane_element *run) {
    const px_lane_field *f = &self->field;
    px_lane_add(f, run, part(self, index, Y1), part(self, index, Y1)); /* 4 */
    px_lane_sqr(f, rise, part(self, index, X1));                       /* 1.25 */
    px_lane_triple_sum(f, rise, rise, &f->zero);                       /* 3.75 */
    px_lane_add(f, rise, rise, &self->a);                              /* 4.75 */
}

/* Takes every line for a chord, unless each addition has one row twice. */
static void start_register(const point_adder *self, size_t index, const px_addition *additions,
                           size_t count) {
    const px_lane_field *f = &self->field;
    const size_t width = f->arithmetic->width;
    const px_word *a[PX_MAX_WIDTH];
    const px_word *b[PX_MAX_WIDTH];
    bool doubles = true;
    for (size_t lane = 0; lane < width; lane++) {
        const px_addition *each = &additions[PX_MIN(index * width + lane, count - 1)];
        a[lane] = each->a;
        b[lane] = each->b;
        doubles &= each->a == each->b;
    }
    px_lane_element *rise = part(self, index, RISE);
    px_lane_element *run = part(self, index, RUN);
    gather_point(self, part(self, index, X1), a);
    gather_point(self, part(self, index, X2), b);
    if (doubles) {
        find_tangent(self, index, rise, run);
    } else {
        px_lane_sub(f, run, part(self, index, X2), part(self, index, X1)); /* 4 */
        px_lane_sub(f, rise, rise, part(self, index, Y1));                 /* 4 */
    }
    const size_t ahead = (index + PREFETCH_REGISTERS) * width;
    for (size_t i = ahead; i < PX_MIN(ahead + width, count); i++) {
        px_prefetch_addition(&additions[i], self->adder.row_limbs);
    }
    px_lane_mul(f, part(self, index, PRODUCT), product_before(self, index), run); /* 1.34 */
}

/* Gives equal points their tangent, and opposite points a run of 1. Returns the mask of those. */
static unsigned mend_register(const point_adder *self, size_t index) {
    const px_lane_field *f = &self->field;
    px_lane_element *rise = part(self, index, RISE);
    px_lane_element *run = part(self, index, RUN);
    const unsigned same_x = px_lane_zeros(f, run);
    unsigned vertical = 0;
    if (same_x) {
        px_lane_element twice_y, t;
        find_tangent(self, index, &t, &twice_y);
        vertical = same_x & (~px_lane_zeros(f, rise) | px_lane_zeros(f, &twice_y));
        px_lane_select(f, rise, &t, same_x);
        px_lane_select(f, run, &twice_y, same_x & ~vertical);
        px_lane_select(f, run, &f->one, vertical);
    }
    px_lane_mul(f, part(self, index, PRODUCT), product_before(self, index), run);
    return vertical;
}

/* A product mostly waits for its own carries, so the next can start meanwhile if it needs nothing
 * of it. Each step therefore goes through a few registers, from `end` - 1 down to `first`.
 * `inverse` is 1 over the PRODUCT of the highest, and each RUN becomes 1 over the PRODUCT below it.
 */
static void finish_registers(const point_adder *self, size_t first, size_t end,
                             const px_lane_element *inverse, const px_addition *additions,
                             size_t count) {
    const px_lane_field *f = &self->field;
    const size_t width = f->arithmetic->width;
    /* The upcoming values are fetched a few lines at a time, between the products. */
    const size_t quarter = width * self->half_row;
    size_t ahead = 4 * quarter * (px_ceil_div(count, width) - end);
    for (size_t i = end; i-- > first; ahead += 2 * quarter) {
        px_lane_element *slope = part(self, i, RISE), *run = part(self, i, RUN);
        px_lane_mul(f, slope, slope, product_before(self, i)); /* 1.4 */
        px_prefetch_upcoming(&self->adder, ahead, ahead + quarter);
        px_lane_mul(f, run, inverse, run); /* 1.38 */
        px_prefetch_upcoming(&self->adder, ahead + quarter, ahead + 2 * quarter);
        px_lane_mul(f, slope, slope, inverse); /* 1.14 */
        inverse = run;
    }
    for (size_t i = end; i-- > first; ahead += quarter) {
        px_lane_element *x = part(self, i, X2);
        px_lane_sqr_sub(f, x, part(self, i, RISE), part(self, i, X1), x); /* 2 */
        px_prefetch_upcoming(&self->adder, ahead, ahead + quarter);
    }
    for (size_t i = end; i-- > first;) {
        px_lane_sub(f, part(self, i, X1), part(self, i, X1), part(self, i, X2)); /* 4 */
    }
    for (size_t i = end; i-- > first; ahead += quarter) {
        px_lane_element *y = part(self, i, RISE);
        px_lane_mul_sub(f, y, y, part(self, i, X1), part(self, i, Y1)); /* 2 */
        px_prefetch_upcoming(&self->adder, ahead, ahead + quarter);
    }
    for (size_t i = end; i-- > first;) {
        px_word *r[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < width; lane++) {
            r[lane] = additions[PX_MIN(i * width + lane, count - 1)].r;
        }
        scatter_point(self, r, part(self, i, X2));
    }
}

static void add(px_adder *adder, px_addition *additions, size_t count) {
    point_adder *self = (point_adder *)adder;
    px_lane_field *f = &self->field;
    const size_t width = f->arithmetic->width;
    const size_t registers = px_ceil_div(count, width);
    const unsigned mode = f->arithmetic->enter();
    for (size_t i = 0; i < registers; i++) {
        start_register(self, i, additions, count);
    }
    unsigned char vertical[BATCH] = {0};
    const bool special = px_lane_zeros(f, part(self, registers - 1, PRODUCT)) != 0;
    for (size_t i = 0; special && i < registers; i++) {
        vertical[i] = (unsigned char)mend_register(self, i);
    }
    px_lane_element inverse, scratch;
    px_lane_copy(f, &inverse, part(self, registers - 1, PRODUCT));
    px_lane_invert(f, &inverse, 1, &scratch);
    for (size_t end = registers; end > 0; end -= PX_MIN(end, TOGETHER)) {
        finish_registers(self, end - PX_MIN(end, TOGETHER), end,
                         end == registers ? &inverse : part(self, end, RUN), additions, count);
    }
    for (size_t i = 0; special && i < count; i++) {
        if (vertical[i / width] >> i % width & 1) {
            additions[i].r = NULL;
        }
    }
    f->arithmetic->leave(mode);
}

static void unload(px_adder *adder, mp_limb_t *elements, const mp_limb_t *const *rows,
                   size_t count) {
    point_adder *self = (point_adder *)adder;
    const px_lane_field *f = &self->field;
    const size_t width = f->arithmetic->width;
    const size_t limbs = f->inverter.limbs;
    for (size_t first = 0; first < count; first += width) {
        const px_word *from[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < width; lane++) {
            from[lane] = rows[PX_MIN(first + lane, count - 1)];
        }
        px_lane_rows xs, ys;
        const unsigned mode = f->arithmetic->enter();
        gather_point(self, part(self, 0, X1), from);
        px_lane_decode(f, xs, part(self, 0, X1));
        px_lane_decode(f, ys, part(self, 0, Y1));
        f->arithmetic->leave(mode);
        for (size_t i = first; i < PX_MIN(first + width, count); i++) {
            mp_limb_t flat[2 * PX_MAX_FIELD_DIGITS + 1] = {0};
            memcpy(flat, px_lane_value(f, xs, i - first), limbs * sizeof *flat);
            memcpy(flat + limbs, px_lane_value(f, ys, i - first), limbs * sizeof *flat);
            adder->group->ops->load(adder->group, elements + i * adder->group->limbs, flat);
        }
    }
}

px_adder *px_lane_point_adder_create(const px_lanes_kernel *kernel, px_group *group,
                                     const px_domain *curve) {
    static const px_adder_ops ops = {load, add, negate, unload, twist};
    point_adder *self = px_alloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    px_lane_field *f = &self->field;
    px_lane_field_init(f, kernel->arithmetic, curve->modulus);
    px_lane_constant(f, &self->a, curve->a);
    px_lane_constant(f, &self->b, curve->b);
    PX_LANE_INTEGER(beta);
    if (group->ops->twist) {
        px_glv_create(self, beta, curve);
    }
    px_lane_constant(f, &self->beta, beta);
    self->half_row = px_padded(f->digits);
    self->adder = (px_adder){&ops, group, 2 * self->half_row, BATCH, NULL};
    self->registers =
        px_own(self, px_alloc_limbs(self->half_row * BATCH * PARTS + PX_COUNT(f->one.words)));
    return px_if_complete(self);
}
