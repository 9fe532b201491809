/* Pippenger's buckets: each window has a slot for every size of digit, and each term goes into one.
 *
 * The usual running sum over the buckets is a chain of dependent additions. Here bucket 2^t + i is
 * spread to the buckets 2^t and i instead, from the top bit down. That takes as many additions, but
 * independent ones, and leaves one sum for each bit position. */
#include <stdlib.h>

#include "ops/msm/algorithms/slots.h"

typedef struct {
    px_slots slots;
    px_windows windows;
    size_t window_slots;
    /* One limb of each scalar, from the bit below `slice_at`. It serves several windows, which
     * would otherwise each read all the records. */
    mp_limb_t *slice;
    size_t slice_at;
} buckets;

/* Windows are filled from the top down, so a slice ends with the one that needs it first. */
static void cut_slice(buckets *b, size_t end) {
    b->slice_at = end - PX_MIN(end, GMP_NUMB_BITS - 1);
    for (size_t i = 0; i < b->windows.terms->count; i++) {
        b->slice[i] = px_bits_below(px_scalar_of(b->windows.terms, i), b->slice_at);
    }
}

/* The same for one window of one copy of the terms. Past a scalar's end its sign repeats. */
static void cut_for_copy(buckets *b, size_t copy, size_t at) {
    const px_terms terms = *b->windows.terms;
    const size_t top = terms.scalar_limbs;
    const size_t below = copy * b->windows.span + at - (copy + at > 0);
    const size_t limb = PX_MIN(below / GMP_NUMB_BITS, top);
    const size_t shift = PX_MIN(below - limb * GMP_NUMB_BITS, GMP_NUMB_BITS - 1);
    const mp_limb_t *k = terms.records + limb;
    for (size_t i = 0; i < terms.count; i++, k += top + 1) {
        const mp_limb_t above = limb < top ? k[1] : -(k[0] >> (GMP_NUMB_BITS - 1));
        const mp_limb_t bits = (mp_limb_t)(((__uint128_t)above << GMP_NUMB_BITS | k[0]) >> shift);
        b->slice[i] = copy < b->windows.finite[i] ? bits << (copy + at == 0) : 0;
    }
    b->slice_at = at;
}

static inline __attribute__((always_inline)) void fill(buckets *b, size_t window, size_t copy,
                                                       size_t first_slot, bool is_signed) {
    const size_t at = px_window_start(&b->windows, window);
    const int length = px_window_length(&b->windows, window);
    if (b->windows.copies) {
        cut_for_copy(b, copy, at);
    } else if (at < b->slice_at) {
        cut_slice(b, at + (size_t)length);
    }
    px_adder *adder = b->slots.adder;
    px_slots now = b->slots; /* a local copy, which the stores below cannot touch */
    const size_t shift = at - b->slice_at;
    const size_t row_limbs = adder->row_limbs;
    const size_t batch = adder->batch;
    const mp_limb_t *row =
        b->windows.rows + (copy * b->windows.terms->count * row_limbs << is_signed);
    const mp_limb_t *end = b->slice + b->windows.terms->count;
    for (const mp_limb_t *bits = b->slice; bits < end; bits++) {
        const int digit = px_digit_of(*bits >> shift, length, is_signed);
        if (digit != 0) {
            now.waiting = px_slots_meet(&now, now.waiting, first_slot + (size_t)abs(digit),
                                        row + (digit < 0) * row_limbs);
        }
        row += row_limbs << is_signed;
        for (; now.waiting == batch; now.waiting = b->slots.waiting) {
            b->slots.waiting = now.waiting;
            adder->upcoming =
                (size_t)(end - bits) > 2 * batch || copy + 1 < b->windows.copies ? row : NULL;
            px_slots_flush(&b->slots);
        }
    }
    adder->upcoming = NULL;
    b->slots.waiting = now.waiting;
}

/* Sums the windows from `first` to `end` - 1. */
static void run_pass(buckets *b, size_t first, size_t end) {
    for (size_t window = end; window-- > first;) {
        const size_t first_slot = (window - first) * b->window_slots;
        for (size_t copy = 0; copy < PX_MAX(b->windows.copies, 1); copy++) {
            if (px_is_cancelled(b->slots.horner->summer->cancel)) {
                return;
            }
            if (b->windows.is_signed) {
                fill(b, window, copy, first_slot, true);
            } else {
                fill(b, window, copy, first_slot, false);
            }
        }
    }
    px_slots_settle(&b->slots);
    for (size_t bit = b->window_slots / 2; bit > 1; bit /= 2) {
        for (size_t base = 0; base < (end - first) * b->window_slots; base += b->window_slots) {
            for (size_t i = 1; i < bit; i++) {
                px_slots_spread(&b->slots, base + bit + i, base + bit, base + i);
            }
        }
        px_slots_flush(&b->slots); /* each bucket below had one arrival, so this settles it */
    }
    px_slots_settle(&b->slots);
    for (size_t window = end; window-- > first;) {
        const size_t at = px_window_start(&b->windows, window);
        for (size_t bit = (size_t)px_window_length(&b->windows, window); bit-- > 0;) {
            px_slots_take(&b->slots, (window - first) * b->window_slots + ((size_t)1 << bit),
                          at + bit);
        }
    }
    px_slots_hand_over(&b->slots);
}

bool px_pippenger(px_horner *horner, const px_windows *w) {
    px_summer *summer = horner->summer;
    buckets b = {.windows = *w, .window_slots = w->largest_digit + 1, .slice_at = SIZE_MAX};
    const size_t bytes = b.window_slots * summer->adder->row_limbs * sizeof(mp_limb_t);
    const size_t together = PX_MIN(px_windows_per_pass(bytes), w->count);
    b.slice = px_scratch_reserve(&summer->scratch[PX_FOR_LISTS], w->terms->count, sizeof *b.slice);
    if (!b.slice || !px_slots_open(&b.slots, horner, together * b.window_slots)) {
        return false;
    }
    for (size_t end = w->count; end > 0 && !px_cancel_poll(summer->cancel);
         end -= PX_MIN(together, end)) {
        run_pass(&b, end - PX_MIN(together, end), end);
    }
    return true;
}
