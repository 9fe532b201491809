/* Straus's method on an adder: each term has a table of its small multiples, and each window has a
 * slot that sums the terms' entries. Only those sums enter the chain of doublings. */
#include <stdlib.h>

#include "ops/msm/algorithms/slots.h"

typedef struct {
    px_slots slots;
    size_t terms;
    size_t entry_limbs;          /* of a row and its negative */
    const mp_limb_t **multiples; /* d times term i at (d - 1) * terms + i; NULL for infinity */
    mp_limb_t *storage;          /* for the multiples from 2 up */
} tables;

/* Computes the entries that wait as the pairs of the slots, with their indices as homes. */
static void add_entries(tables *t, size_t count) {
    px_adder *adder = t->slots.adder;
    mp_limb_t *finite[PX_ROWS_PER_UNLOAD];
    size_t held = 0;
    adder->ops->add(adder, t->slots.pairs, count);
    for (size_t i = 0; i < count; i++) {
        t->multiples[t->slots.homes[i]] = finite[held] = t->slots.pairs[i].r;
        held += adder->ops->negate && finite[held];
        if (held == PX_COUNT(finite) || (held > 0 && i + 1 == count)) {
            adder->ops->negate(adder, finite, held);
            held = 0;
        }
    }
}

/* With the multiples up to `known`, all those up to twice that are one addition away. */
static void extend_tables(tables *t, size_t known, size_t largest) {
    const size_t end = PX_MIN(2 * known, largest) * t->terms;
    size_t count = 0;
    for (size_t at = known * t->terms; at < end; at++) {
        const mp_limb_t *a = t->multiples[(known - 1) * t->terms + at % t->terms];
        const mp_limb_t *b = t->multiples[at - known * t->terms];
        t->multiples[at] = a ? a : b;
        if (a && b) {
            t->slots.pairs[count] =
                (px_addition){t->storage + (at - t->terms) * t->entry_limbs, a, b};
            t->slots.homes[count++] = at;
        }
        if (count == t->slots.adder->batch || (count > 0 && at + 1 == end)) {
            add_entries(t, count);
            count = 0;
            if (px_cancel_poll(t->slots.horner->summer->cancel)) {
                return;
            }
        }
    }
}

/* Sums the windows from `first` to `end` - 1. */
static void run_pass(tables *t, const px_windows *w, size_t first, size_t end) {
    const size_t row_limbs = t->slots.adder->row_limbs;
    const px_terms *terms = w->terms;
    for (size_t window = first; window < end; window++) {
        const size_t at = px_window_start(w, window);
        const int length = px_window_length(w, window);
        for (size_t i = 0; i < t->terms; i++) {
            const int digit = px_digit_at(px_scalar_of(terms, i), at, length, w->is_signed);
            const mp_limb_t *row =
                digit ? t->multiples[(size_t)(abs(digit) - 1) * t->terms + i] : NULL;
            if (row) {
                px_slots_add(&t->slots, window - first, row + (digit < 0) * row_limbs);
            }
        }
    }
    px_slots_settle(&t->slots);
    for (size_t window = end; window-- > first;) {
        px_slots_take(&t->slots, window - first, px_window_start(w, window));
    }
    px_slots_hand_over(&t->slots);
}

bool px_batched_straus(px_horner *horner, const px_windows *w) {
    px_summer *summer = horner->summer;
    const px_adder *adder = summer->adder;
    const px_terms *terms = w->terms;
    const size_t largest = w->largest_digit;
    const size_t together =
        PX_MIN(px_windows_per_pass(adder->row_limbs * sizeof(mp_limb_t)), w->count);
    tables t = {.terms = terms->count, .entry_limbs = px_rows_per_value(adder) * adder->row_limbs};
    t.multiples = (const mp_limb_t **)px_scratch_reserve(&summer->scratch[PX_FOR_LISTS],
                                                         largest * t.terms, sizeof *t.multiples);
    t.storage = px_scratch_reserve(&summer->scratch[PX_FOR_TABLES], (largest - 1) * t.terms,
                                   t.entry_limbs * sizeof *t.storage);
    if (!t.multiples || !t.storage || !px_slots_open(&t.slots, horner, together)) {
        return false;
    }
    for (size_t i = 0; i < t.terms; i++) {
        const bool used = !mpn_zero_p(px_scalar_of(terms, i), (mp_size_t)terms->scalar_limbs);
        t.multiples[i] = used ? w->rows + i * t.entry_limbs : NULL;
    }
    for (size_t known = 1; known < largest && !px_is_cancelled(summer->cancel); known *= 2) {
        extend_tables(&t, known, largest);
    }
    for (size_t end = w->count; end > 0 && !px_cancel_poll(summer->cancel);
         end -= PX_MIN(together, end)) {
        run_pass(&t, w, end - PX_MIN(together, end), end);
    }
    return true;
}
