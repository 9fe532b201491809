#include "ops/msm/algorithms/slots.h"

#include <string.h>

bool px_slots_open(px_slots *slots, px_horner *horner, size_t count) {
    px_summer *summer = horner->summer;
    px_adder *adder = summer->adder;
    const size_t batch = adder->batch;
    /* Rows are in slots, or in a batch as operands or results, or a copy that is being spread. */
    const size_t pool_rows = count + 3 * batch + 1;
    const size_t row_bytes = adder->row_limbs * sizeof(mp_limb_t);
    *slots = (px_slots){.horner = horner, .adder = adder, .pool_bytes = pool_rows * row_bytes};
    slots->pool = px_scratch_reserve(&summer->scratch[PX_FOR_POOL], pool_rows, row_bytes);
    slots->elements = px_scratch_reserve(&summer->scratch[PX_FOR_ELEMENTS], PX_ROWS_PER_UNLOAD,
                                         summer->group->limbs * sizeof(mp_limb_t));
    slots->pairs = px_scratch_reserve(&summer->scratch[PX_FOR_SLOTS], 1,
                                      batch * (sizeof(px_addition) + sizeof(size_t)) +
                                          (count + pool_rows + 1) * sizeof(mp_limb_t *));
    if (!slots->pool || !slots->elements || !slots->pairs) {
        return false;
    }
    slots->homes = (size_t *)(slots->pairs + batch);
    slots->unused = (mp_limb_t **)(slots->homes + batch);
    slots->rows = (const mp_limb_t **)(slots->unused + pool_rows + 1);
    for (size_t i = 0; i < count; i++) {
        slots->rows[i] = NULL;
    }
    for (size_t i = pool_rows; i-- > 0;) {
        slots->unused[slots->unused_count++] = slots->pool + i * adder->row_limbs;
    }
    return true;
}

static bool is_pooled(const px_slots *slots, const mp_limb_t *row) {
    return (uintptr_t)row - (uintptr_t)slots->pool < slots->pool_bytes;
}

/* Gives a row back if it is the pool's, without a branch. */
static size_t release(const px_slots *slots, size_t unused_count, const mp_limb_t *row) {
    slots->unused[unused_count] = (mp_limb_t *)row;
    return unused_count + is_pooled(slots, row);
}

void px_slots_flush(px_slots *slots) {
    px_slots now = *slots; /* a local copy, which the stores below cannot touch */
    const size_t count = now.waiting;
    if (count == 0) {
        return;
    }
    mp_limb_t *const *results = now.unused + (now.unused_count -= count);
    for (size_t i = 0; i < count; i++) {
        now.pairs[i].r = results[i];
    }
    if (!px_cancel_poll(now.horner->summer->cancel)) {
        now.adder->ops->add(now.adder, now.pairs, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (!now.pairs[i].r) {
            now.unused[now.unused_count++] = results[i];
        }
    }
    now.waiting = 0;
    for (size_t i = 0; i < count; i++) {
        const px_addition done = now.pairs[i];
        now.unused_count = release(&now, release(&now, now.unused_count, done.a), done.b);
        if (done.r) {
            now.waiting = px_slots_meet(&now, now.waiting, now.homes[i], done.r);
        }
    }
    slots->waiting = now.waiting;
    slots->unused_count = now.unused_count;
}

void px_slots_settle(px_slots *slots) {
    while (slots->waiting > 0) {
        px_slots_flush(slots);
    }
}

void px_slots_spread(px_slots *slots, size_t from, size_t first, size_t second) {
    const mp_limb_t *row = slots->rows[from];
    if (!row) {
        return;
    }
    const mp_limb_t *copy = row;
    if (is_pooled(slots, row)) {
        copy = memcpy(slots->unused[--slots->unused_count], row,
                      slots->adder->row_limbs * sizeof *row);
    }
    slots->rows[from] = NULL;
    px_slots_add(slots, first, row);
    px_slots_add(slots, second, copy);
}

void px_slots_take(px_slots *slots, size_t slot, size_t position) {
    if (slots->rows[slot]) {
        slots->leaving[slots->leaving_count] = slots->rows[slot];
        slots->positions[slots->leaving_count++] = position;
        slots->rows[slot] = NULL;
    }
    if (slots->leaving_count == PX_ROWS_PER_UNLOAD) {
        px_slots_hand_over(slots);
    }
}

void px_slots_hand_over(px_slots *slots) {
    px_adder *adder = slots->adder;
    const bool wanted = slots->leaving_count > 0 && !px_cancel_poll(slots->horner->summer->cancel);
    if (wanted) {
        adder->ops->unload(adder, slots->elements, slots->leaving, slots->leaving_count);
    }
    for (size_t i = 0; i < slots->leaving_count; i++) {
        if (wanted) {
            px_horner_add(slots->horner, slots->elements + i * adder->group->limbs,
                          slots->positions[i]);
        }
        slots->unused_count = release(slots, slots->unused_count, slots->leaving[i]);
    }
    slots->leaving_count = 0;
}
