/* Products of residues in the lanes. Spare lanes repeat the last item. */
#include "arith/lanes/adders.h"
#include "arith/lanes/moduli.h"

enum { BATCH = 64 };

typedef struct {
    px_adder adder;
    px_lane_ring ring;
    px_word *a, *b;
} residue_adder;

static bool load(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                 size_t count, bool check) {
    (void)check;
    residue_adder *self = (residue_adder *)adder;
    const px_lane_ring *ring = &self->ring;
    const px_lane_arithmetic *arithmetic = ring->arithmetic;
    const unsigned mode = arithmetic->enter();
    for (size_t first = 0; first < count; first += arithmetic->width) {
        mpz_t views[PX_MAX_WIDTH];
        mpz_srcptr numbers[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < arithmetic->width; lane++) {
            const size_t i = PX_MIN(first + lane, count - 1);
            numbers[lane] = mpz_roinit_n(views[lane], flats + i * stride,
                                         (mp_size_t)mpz_size(ring->modulus[0]));
        }
        px_lane_ring_load(ring, self->a, numbers);
        px_lane_ring_mul(ring, self->a, self->a, ring->r_squared);
        px_scatter_rows(arithmetic, self->a, ring->moduli.digits, rows + first * adder->row_limbs,
                        adder->row_limbs, count - first);
    }
    arithmetic->leave(mode);
    return true;
}

static void add(px_adder *adder, px_addition *additions, size_t count) {
    residue_adder *self = (residue_adder *)adder;
    const px_lane_arithmetic *arithmetic = self->ring.arithmetic;
    const size_t digits = self->ring.moduli.digits;
    const unsigned mode = arithmetic->enter();
    for (size_t first = 0; first < count; first += arithmetic->width) {
        const px_word *a[PX_MAX_WIDTH];
        const px_word *b[PX_MAX_WIDTH];
        px_word *r[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < arithmetic->width; lane++) {
            const px_addition *each = &additions[PX_MIN(first + lane, count - 1)];
            a[lane] = each->a;
            b[lane] = each->b;
            r[lane] = each->r;
        }
        arithmetic->gather(self->a, a, digits);
        arithmetic->gather(self->b, b, digits);
        px_lane_ring_mul(&self->ring, self->a, self->a, self->b);
        arithmetic->scatter(r, self->a, digits);
    }
    arithmetic->leave(mode);
}

static void unload(px_adder *adder, mp_limb_t *elements, const mp_limb_t *const *rows,
                   size_t count) {
    residue_adder *self = (residue_adder *)adder;
    const px_lane_ring *ring = &self->ring;
    const px_lane_arithmetic *arithmetic = ring->arithmetic;
    for (size_t first = 0; first < count; first += arithmetic->width) {
        const px_word *from[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < arithmetic->width; lane++) {
            from[lane] = rows[PX_MIN(first + lane, count - 1)];
        }
        const unsigned mode = arithmetic->enter();
        arithmetic->gather(self->a, from, ring->moduli.digits);
        px_lane_ring_mul(ring, self->a, self->a, ring->unit);
        px_lane_ring_store(ring, self->a);
        arithmetic->leave(mode);
        for (size_t i = first; i < PX_MIN(first + arithmetic->width, count); i++) {
            adder->group->ops->load(adder->group, elements + i * adder->group->limbs,
                                    px_lane_ring_value(ring, i - first));
        }
    }
}

px_adder *px_lane_residue_adder_create(const px_lanes_kernel *kernel, px_group *group,
                                       const px_domain *residues) {
    static const px_adder_ops ops = {load, add, NULL, unload, NULL};
    const px_lane_arithmetic *arithmetic = kernel->arithmetic;
    residue_adder *self = px_alloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    px_lane_ring_init_shared(&self->ring, self, arithmetic, residues->modulus);
    self->a = px_own(self, px_alloc_limbs(self->ring.max_digits * arithmetic->width));
    self->b = px_own(self, px_alloc_limbs(self->ring.max_digits * arithmetic->width));
    self->adder = (px_adder){&ops, group, px_padded(self->ring.moduli.digits), BATCH, NULL};
    return px_if_complete(self);
}
