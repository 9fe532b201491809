/* Pippenger's buckets: each window has a slot for every size of digit, and each term goes into one.
 *
 * The usual running sum over the buckets is a chain of dependent additions. Here bucket 2^t + i is
 * spread to the buckets 2^t and i instead, from the top bit down. That takes as many additions, but
 * independent ones, and leaves one sum for each bit position. */
#include <stdlib.h>

#include "recode/sums/slots.h"

typedef struct {
    px_slots slots;
    const px_terms *terms;
    const mp_limb_t *rows;
    bool is_signed;
    size_t windows;
    size_t window_slots;
} buckets;

static int length_of(const buckets *b, size_t window) {
    return (int)(px_window_start(b->terms, b->windows, window + 1) -
                 px_window_start(b->terms, b->windows, window));
}

static inline void fill(buckets *b, size_t window, size_t first_slot, bool is_signed) {
    const size_t at = px_window_start(b->terms, b->windows, window);
    const int length = length_of(b, window);
    const size_t stride = px_record_limbs(b->terms);
    const size_t row_limbs = b->slots.adder->row_limbs;
    const size_t batch = b->slots.adder->batch;
    const mp_limb_t *k = px_scalar_of(b->terms, 0);
    const mp_limb_t *row = b->rows;
    size_t waiting = b->slots.waiting;
    for (size_t left = b->terms->count; left > 0; left--) {
        const int digit = px_digit_at(k, at, length, is_signed);
        if (digit != 0) {
            waiting = px_slots_meet(&b->slots, waiting, first_slot + (size_t)abs(digit),
                                    row + (digit < 0) * row_limbs);
        }
        for (; waiting == batch; waiting = b->slots.waiting) {
            b->slots.waiting = waiting;
            px_slots_flush(&b->slots);
        }
        k += left > 1 ? stride : 0;
        row += row_limbs << is_signed;
    }
    b->slots.waiting = waiting;
}

/* Sums the windows from `first` to `end` - 1. */
static void run_pass(buckets *b, size_t first, size_t end) {
    for (size_t window = first; window < end; window++) {
        const size_t first_slot = (window - first) * b->window_slots;
        if (px_is_cancelled(b->slots.horner->summer->cancel)) {
            return;
        }
        if (b->is_signed) {
            fill(b, window, first_slot, true);
        } else {
            fill(b, window, first_slot, false);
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
        const size_t at = px_window_start(b->terms, b->windows, window);
        for (size_t bit = (size_t)length_of(b, window); bit-- > 0;) {
            px_slots_take(&b->slots, (window - first) * b->window_slots + ((size_t)1 << bit),
                          at + bit);
        }
    }
    px_slots_hand_over(&b->slots);
}

px_status px_pippenger(px_horner *horner, const px_terms *terms, int window) {
    px_summer *summer = horner->summer;
    buckets b = {.terms = terms,
                 .is_signed = summer->adder->ops->negate != NULL,
                 .windows = px_window_count(terms, window)};
    const px_status status = px_load_rows(&b.rows, summer, terms);
    if (status != PX_OK || b.windows == 0) {
        return status;
    }
    const int longest = (int)px_ceil_div(terms->high - terms->low, b.windows);
    b.window_slots = px_largest_digit(longest, b.is_signed) + 1;
    const size_t together =
        PX_MIN(px_windows_per_pass(b.window_slots * summer->adder->row_limbs * sizeof(mp_limb_t)),
               b.windows);
    if (!px_slots_open(&b.slots, horner, together * b.window_slots)) {
        return PX_FAILED;
    }
    for (size_t end = b.windows; end > 0 && !px_cancel_poll(summer->cancel);) {
        const size_t first = end - PX_MIN(together, end);
        run_pass(&b, first, end);
        end = first;
    }
    return PX_OK;
}
