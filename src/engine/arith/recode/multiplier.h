/* Multiplying one element by a slice of a scalar, on one processor. */
#ifndef PX_MULTIPLIER_H
#define PX_MULTIPLIER_H

#include "arith/recode/recode.h"
#include "base/cancel.h"

/* A longer slice is recoded one block at a time, so that its digits are never all in memory. */
enum { PX_BLOCK_BITS = 1 << 16 };

/* All the memory that recoding and evaluation need. */
struct px_multiplier {
    px_group *group;
    const px_recoding *recoding;
    const px_cancel *cancel;    /* NULL at first; once it is cancelled, scalars have no digits */
    const mp_limb_t *scalar[2]; /* the second exists after a split */
    bool negative[2];
    size_t scalar_limbs;
    mp_limb_t *halves;
    mp_limb_t *slice;
    px_digit *digits;
    px_digit *unmerged;
    mp_limb_t *table;
    size_t table_entries;
    mp_limb_t *spare; /* two elements, the second for the multiple of one block */
    mpz_t numbers[2];
    bool met_zero; /* set when px_multiply has nothing to compute, not even its shift */
};

/* For scalars of at most `bits` bits and digits of at most this width. False if out of memory;
 * clear it in any case. */
bool px_multiplier_init(px_multiplier *multiplier, px_group *group, const px_recoding *recoding,
                        size_t bits, int window);
void px_multiplier_clear(px_multiplier *multiplier);

/* Takes the scalar that the calls below slice. It must stay in place, and only the limbs that a
 * slice covers are read. A recoding that splits it slices both halves, which have group->split_bits
 * bits. */
void px_multiplier_take(px_multiplier *multiplier, const mp_limb_t *k, size_t limbs);

/* Writes the digits of bits [low, high) by rising position, from low up to high, and counts them.
 * The slice has at most PX_BLOCK_BITS bits. Two that are adjacent fit multiplier->digits together.
 */
size_t px_recode(px_multiplier *multiplier, px_digit *digits, size_t low, size_t high, int window);

/* r = 2^shift * (bits [low, high) of the scalar) * base, for a prepared base that is not r. */
void px_multiply(px_multiplier *multiplier, mp_limb_t *r, const mp_limb_t *base, size_t low,
                 size_t high, size_t shift, int window);

/* The prepared table of 1, 3, .., 2 * count - 1 times a prepared base, which leave_table may have
 * to undo if count > 1. `spare` is one element. */
void px_odd_multiples(px_group *group, mp_limb_t *table, const mp_limb_t *base, size_t count,
                      mp_limb_t *spare);

/* r = 2^times * r, for any times >= 0. */
static inline void px_double_in_place(px_group *group, mp_limb_t *r, size_t times) {
    if (times > 0) {
        group->ops->dbl(group, r, r, times);
    }
}

/* sum = +-addend if `first`, or else sum += +-addend. The addend is prepared, and `spare` is one
 * element. */
static inline void px_accumulate(px_group *group, mp_limb_t *sum, const mp_limb_t *addend,
                                 bool negative, bool first, mp_limb_t *spare) {
    if (negative) {
        group->ops->neg(group, spare, addend);
        addend = spare;
    }
    if (first) {
        px_element_copy(group, sum, addend);
    } else {
        group->ops->add_prepared(group, sum, sum, addend);
    }
}

#endif
