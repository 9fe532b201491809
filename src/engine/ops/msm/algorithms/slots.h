/* Many running sums that are fed in any order, on an adder.
 *
 * A slot points to one row or to none. A row that meets another in its slot leaves with it for the
 * next batch, and their sum comes back as a new arrival. So the additions of a batch never depend
 * on each other, however unevenly the rows fall, and no row is copied or sorted. */
#ifndef PX_MSM_SLOTS_H
#define PX_MSM_SLOTS_H

#include "ops/msm/algorithms/parts.h"

enum { PX_ROWS_PER_UNLOAD = 16 };

typedef struct {
    px_horner *horner;
    px_adder *adder;
    const mp_limb_t **rows; /* by slot */

    px_addition *pairs; /* that wait for the next batch */
    size_t *homes;      /* the slot of each */
    size_t waiting;

    /* Sums live in this pool. All other rows are the caller's, and are only read. */
    mp_limb_t *pool;
    size_t pool_bytes;
    mp_limb_t **unused;
    size_t unused_count;

    /* Rows on their way to Horner's rule. */
    const mp_limb_t *leaving[PX_ROWS_PER_UNLOAD];
    size_t positions[PX_ROWS_PER_UNLOAD];
    size_t leaving_count;
    mp_limb_t *elements;
} px_slots;

/* Empty slots, in the scratch of the summer. False if memory is short. */
bool px_slots_open(px_slots *slots, px_horner *horner, size_t count);

/* Adds the pairs that wait. Their sums may form new pairs. */
void px_slots_flush(px_slots *slots);
/* Flushes until each slot has its whole sum. */
void px_slots_settle(px_slots *slots);

/* Has no branch, since whether the slot is full cannot be predicted. */
static inline size_t px_slots_meet(px_slots *slots, size_t waiting, size_t slot,
                                   const mp_limb_t *row) {
    const mp_limb_t *held = slots->rows[slot];
    slots->pairs[waiting].a = held;
    slots->pairs[waiting].b = row;
    slots->homes[waiting] = slot;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): compilers make a branch of a choice */
    slots->rows[slot] = (const mp_limb_t *)((uintptr_t)row & ((uintptr_t)(held != NULL) - 1));
    return waiting + (held != NULL);
}

static inline void px_slots_add(px_slots *slots, size_t slot, const mp_limb_t *row) {
    slots->waiting = px_slots_meet(slots, slots->waiting, slot, row);
    while (slots->waiting == slots->adder->batch) {
        px_slots_flush(slots);
    }
}

/* Empties a slot that has its whole sum, and adds that to two others. */
void px_slots_spread(px_slots *slots, size_t from, size_t first, size_t second);

/* Empties a slot that has its whole sum, for Horner's rule at this position. Nothing may be added
 * until px_slots_hand_over has passed on the last of them. */
void px_slots_take(px_slots *slots, size_t slot, size_t position);
void px_slots_hand_over(px_slots *slots);

#endif
