/* Many independent additions at once. On a curve they are affine and share one inversion
 * (Montgomery 1987), and in vector lanes they share the registers. */
#ifndef PX_ADDER_H
#define PX_ADDER_H

#include "arith/group/group.h"

typedef struct px_adder px_adder;

/* A row is one residue or finite point, in `row_limbs` limbs of the adder's own form. */
typedef struct {
    mp_limb_t *r; /* neither operand; becomes NULL if the sum is infinity */
    const mp_limb_t *a, *b;
} px_addition;

/* No call takes more than `batch` items, or none. */
typedef struct {
    /* Makes a row of each flat value, which lie `stride` limbs apart. On a curve it makes two: the
     * point and then its negative. Infinity gives arbitrary rows. With `check`, it returns false if
     * a point is off the curve; such a point gives arbitrary sums. */
    bool (*load)(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                 size_t count, bool check);
    /* Takes equal and opposite points too. */
    void (*add)(px_adder *adder, px_addition *additions, size_t count);
    /* Writes each point's negative into the row after it. NULL on residues. */
    void (*negate)(px_adder *adder, mp_limb_t *const *rows, size_t count);
    /* Makes adjacent prepared elements of the group. */
    void (*unload)(px_adder *adder, mp_limb_t *elements, const mp_limb_t *const *rows,
                   size_t count);
    /* The group's endomorphism, from and to rows as `load` makes them. Only the lanes have it. */
    void (*twist)(px_adder *adder, mp_limb_t *images, const mp_limb_t *rows, size_t count);
} px_adder_ops;

/* The first member of each adder's own state. */
struct px_adder {
    const px_adder_ops *ops;
    px_group *group; /* not owned */
    size_t row_limbs;
    size_t batch;
    /* A hint for the next `add`: values that later calls will read in order, as `load` made them.
     * It fetches one for each addition while it computes. NULL for none. */
    const mp_limb_t *upcoming;
};

/* An adder on the group's own field. NULL if memory is short. Release with px_free. */
px_adder *px_adder_create(px_group *group, const px_domain *domain);

px_adder *px_prime_adder_create(px_group *group, const px_domain *curve);
px_adder *px_binary_adder_create(px_group *group);

/* The rows that `load` makes of each value. */
static inline size_t px_rows_per_value(const px_adder *adder) {
    return adder->ops->negate ? 2 : 1;
}

/* Fetches a share of the upcoming values: limbs `first` to `end` - 1 of them. */
static inline void px_prefetch_upcoming(const px_adder *adder, size_t first, size_t end) {
    for (size_t at = first; adder->upcoming && at < end; at += PX_CACHE_LINE / sizeof(mp_limb_t)) {
        __builtin_prefetch(adder->upcoming + at, 0, 2);
    }
}

static inline void px_prefetch_addition(const px_addition *addition, size_t row_limbs) {
    for (size_t at = 0; at < row_limbs; at += PX_CACHE_LINE / sizeof(mp_limb_t)) {
        __builtin_prefetch(addition->a + at);
        __builtin_prefetch(addition->b + at);
    }
}

#endif
