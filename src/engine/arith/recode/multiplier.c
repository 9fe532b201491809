#include "arith/recode/multiplier.h"

#include <stdlib.h>

enum { MIN_TABLE = 4 /* the joint sparse form's */, SLICE_PADDING = 2 };

bool px_multiplier_init(px_multiplier *m, px_group *group, const px_recoding *recoding, size_t bits,
                        int window) {
    const size_t scalars = recoding->splits ? 2 : 1;
    const size_t length = recoding->splits ? group->split_bits : bits;
    const size_t held = PX_MIN(length, 2 * (size_t)PX_BLOCK_BITS);
    const size_t digits = scalars * (held + 4);
    *m = (px_multiplier){.group = group, .recoding = recoding};
    m->table_entries = PX_MAX(px_table_entries(recoding, window), MIN_TABLE);
    void *owner = px_alloc_limbs(2 * group->limbs);
    m->halves = px_own(owner, px_alloc_limbs(2 * px_limbs_for(group->split_bits)));
    m->slice = px_own(owner, px_alloc_limbs(px_limbs_for(held) + 1 + SLICE_PADDING));
    m->digits = px_own(owner, px_alloc(digits, sizeof(px_digit)));
    m->unmerged = px_own(owner, px_alloc(recoding->splits ? digits : 0, sizeof(px_digit)));
    m->table = px_own(owner, px_alloc_limbs(scalars * m->table_entries * group->limbs));
    m->spare = px_if_complete(owner);
    for (size_t i = 0; i < PX_COUNT(m->numbers); i++) {
        mpz_init2(m->numbers[i], recoding->multiply ? held + 512 : 1);
    }
    return m->spare != NULL;
}

void px_multiplier_clear(px_multiplier *m) {
    if (m->group) {
        px_free(m->spare); /* which owns the other arrays */
        mpz_clears(m->numbers[0], m->numbers[1], NULL);
    }
}

void px_multiplier_take(px_multiplier *m, const mp_limb_t *k, size_t limbs) {
    if (!m->recoding->splits) {
        m->scalar[0] = k;
        m->scalar_limbs = limbs;
        return;
    }
    m->scalar_limbs = px_limbs_for(m->group->split_bits);
    m->scalar[0] = m->halves;
    m->scalar[1] = m->halves + m->scalar_limbs;
    m->group->ops->split(m->group, m->halves, m->halves + m->scalar_limbs, m->negative, k, limbs);
}

/* Bits [low, high) of one scalar, as a number of their own. */
static px_bits cut_slice(px_multiplier *m, int which, size_t low, size_t high) {
    const size_t end = PX_MIN(px_limbs_for(high), m->scalar_limbs);
    size_t size = 0;
    for (size_t at = low; at < PX_MIN(high, 64 * end); at += 64) {
        const mp_limb_t mask = GMP_NUMB_MAX >> (64 - PX_MIN(high - at, 64));
        m->slice[size++] = px_word_at(m->scalar[which], end, at) & mask;
    }
    size = px_used_limbs(m->slice, size, 0);
    memset(m->slice + size, 0, SLICE_PADDING * sizeof *m->slice);
    return (px_bits){m->slice, size ? 64 * size - (size_t)__builtin_clzll(m->slice[size - 1]) : 0};
}

static size_t recode_one(px_multiplier *m, px_digit *digits, int which, size_t low, size_t high,
                         int window) {
    window = m->recoding->min_window ? window : m->recoding->only_window;
    const size_t count = m->recoding->digits(digits, cut_slice(m, which, low, high), window);
    const int sign = m->negative[which] ? -1 : 1;
    for (size_t i = 0; (low > 0 || m->recoding->splits) && i < count; i++) {
        digits[i] = (px_digit){digits[i].position + (uint32_t)low,
                               (int16_t)(sign * digits[i].value), which == 1};
    }
    return count;
}

size_t px_recode(px_multiplier *m, px_digit *digits, size_t low, size_t high, int window) {
    if (px_is_cancelled(m->cancel)) {
        return 0;
    }
    if (!m->recoding->splits) {
        return recode_one(m, digits, 0, low, high, window);
    }
    const px_digit *all = m->unmerged;
    const size_t middle = recode_one(m, m->unmerged, 0, low, high, window);
    const size_t count = middle + recode_one(m, m->unmerged + middle, 1, low, high, window);
    for (size_t i = 0, a = 0, b = middle; i < count; i++) {
        const bool first = b == count || (a < middle && all[a].position <= all[b].position);
        digits[i] = all[first ? a : b];
        a += first;
        b += !first;
    }
    return count;
}

void px_odd_multiples(px_group *group, mp_limb_t *table, const mp_limb_t *base, size_t count,
                      mp_limb_t *spare) {
    const px_group_ops *ops = group->ops;
    if (count > 1 && ops->odd_multiples) {
        ops->odd_multiples(group, table, base, count);
        return;
    }
    px_element_copy(group, table, base);
    if (count == 1) {
        return;
    }
    ops->dbl(group, spare, base, 1);
    ops->add_prepared(group, table + group->limbs, spare, base);
    for (size_t i = 2; i < count; i++) {
        ops->add(group, table + i * group->limbs, table + (i - 1) * group->limbs, spare);
    }
    if (ops->prepare) {
        ops->prepare(group, table + group->limbs, count - 1);
    }
}

/* Tabulates the odd multiples that the digits need, followed by their twists. */
static void make_table(px_multiplier *m, const mp_limb_t *base, size_t entries) {
    px_group *group = m->group;
    px_odd_multiples(group, m->table, base, entries, m->spare);
    for (size_t i = 0; m->recoding->splits && i < entries; i++) {
        group->ops->twist(group, m->table + (entries + i) * group->limbs,
                          m->table + i * group->limbs);
    }
}

static size_t entries_needed(const px_digit *digits, size_t count) {
    int largest = 1;
    for (size_t i = 0; i < count; i++) {
        largest = PX_MAX(largest, abs(digits[i].value));
    }
    return (size_t)largest / 2 + 1;
}

/* Horner's rule from the top digit down to the lowest. Returns the lowest's position, up to which
 * r must still be doubled, or SIZE_MAX if there is no digit. */
static size_t evaluate(px_multiplier *m, mp_limb_t *r, const mp_limb_t *base, size_t low,
                       size_t high, int window) {
    px_group *group = m->group;
    size_t entries = 0;
    size_t position = SIZE_MAX;
    for (size_t end = high, start = high; end > low; end = start) {
        start = end - PX_MIN(end - low, PX_BLOCK_BITS);
        const size_t count = px_recode(m, m->digits, start, end, window);
        if (count > 0 && entries == 0) {
            entries = start == low ? entries_needed(m->digits, count)
                                   : px_table_entries(m->recoding, window);
            make_table(m, base, entries);
        }
        for (size_t i = count; i-- > 0;) {
            const px_digit digit = m->digits[i];
            const size_t entry = (size_t)abs(digit.value) / 2 + (digit.twisted ? entries : 0);
            const bool first = position == SIZE_MAX;
            px_double_in_place(group, r, first ? 0 : position - digit.position);
            px_accumulate(m->group, r, m->table + entry * group->limbs, digit.value < 0, first,
                          m->spare);
            position = digit.position;
        }
    }
    if (entries > 1 && group->ops->leave_table) {
        group->ops->leave_table(group, r);
    }
    return position;
}

/* The same for a recoding without digits, by Horner's rule over its multiples of whole blocks. */
static size_t join_blocks(px_multiplier *m, mp_limb_t *r, const mp_limb_t *base, size_t low,
                          size_t high) {
    px_group *group = m->group;
    mp_limb_t *multiple = m->spare + group->limbs;
    size_t position = SIZE_MAX;
    for (size_t end = high, start = high; end > low && !px_is_cancelled(m->cancel); end = start) {
        start = end - PX_MIN(end - low, PX_BLOCK_BITS);
        const px_bits k = cut_slice(m, 0, start, end);
        if (k.length == 0) {
            continue;
        }
        m->recoding->multiply(m, position == SIZE_MAX ? r : multiple, base, k);
        if (position != SIZE_MAX) {
            px_double_in_place(group, r, position - start);
            group->ops->add(group, r, r, multiple);
        }
        position = start;
    }
    return position;
}

void px_multiply(px_multiplier *m, mp_limb_t *r, const mp_limb_t *base, size_t low, size_t high,
                 size_t shift, int window) {
    const size_t lowest = m->recoding->digits ? evaluate(m, r, base, low, high, window)
                                              : join_blocks(m, r, base, low, high);
    if (lowest == SIZE_MAX) {
        m->met_zero = true;
        m->group->ops->identity(m->group, r);
    } else {
        px_double_in_place(m->group, r, lowest - low + shift);
    }
}
