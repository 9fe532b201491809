/* Straus's method with interleaved sliding windows (Moeller 2001): each term has a table of its odd
 * multiples, and all share one chain of doublings. Digits are found from the top as they are
 * needed; signed ones are as sparse as a wNAF's (Okeya and others 2004). */
#include <stdlib.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "ops/msm/algorithms/parts.h"

enum { STEPS_PER_POLL = 64 };

/* A scalar, or one half of it. */
typedef struct {
    const mp_limb_t *k;
    const mp_limb_t *table;
    bool negative;
    size_t end;      /* the bits from here up have become digits */
    size_t position; /* of the next digit */
    int digit;       /* odd; 0 after the last */
} cursor;

static void advance(cursor *c, size_t low, int window, bool is_signed) {
    while (c->end > low && px_digit_at(c->k, c->end - 1, 1, is_signed) == 0) {
        c->end--;
    }
    const int length = (int)PX_MIN(c->end - low, (size_t)window);
    c->digit = 0;
    if (length > 0) {
        c->end -= (size_t)length;
        const int digit = px_digit_at(c->k, c->end, length, is_signed);
        const int zeros = __builtin_ctz((unsigned)digit);
        c->position = c->end + (size_t)zeros;
        c->digit = (c->negative ? -digit : digit) / (1 << zeros);
    }
}

static bool are_on_curve(const px_domain *domain, const px_terms *terms) {
    const mp_size_t n = (mp_size_t)terms->flat_limbs / 2;
    for (size_t i = terms->unchecked.from; domain->kind != PX_RESIDUES && i < terms->unchecked.to;
         i++) {
        const mp_limb_t *flat = terms->records + i * px_record_limbs(terms);
        px_value view = {.infinity = flat[2 * n] != 0};
        px_error unused;
        mpz_roinit_n(view.x, flat, n);
        mpz_roinit_n(view.y, flat + n, n);
        if (!px_point_check(domain, &view, &unused)) {
            return false;
        }
    }
    return true;
}

/* False if it was cancelled. */
static bool fill_tables(px_summer *summer, mp_limb_t *tables, size_t entries, const px_terms *terms,
                        mp_limb_t *twice) {
    px_group *group = summer->group;
    for (size_t i = 0; i < terms->count; i++) {
        mp_limb_t *table = tables + i * entries * group->limbs;
        group->ops->load(group, table, terms->records + i * px_record_limbs(terms));
        if (entries > 1) {
            group->ops->dbl(group, twice, table, 1);
            group->ops->add_prepared(group, table + group->limbs, twice, table);
        }
        for (size_t j = 2; j < entries; j++) {
            group->ops->add(group, table + j * group->limbs, table + (j - 1) * group->limbs, twice);
        }
        if ((i + 1) * entries % STEPS_PER_POLL == 0 && px_cancel_poll(summer->cancel)) {
            return false;
        }
    }
    if (group->ops->prepare) {
        group->ops->prepare(group, tables, terms->count * entries);
    }
    return true;
}

/* Makes two cursors of each of the first `count`. Their halves lie in `halves`, and the twisted
 * tables follow the others. */
static void split_scalars(px_group *group, cursor *cursors, size_t count, mp_limb_t *halves,
                          size_t scalar_limbs, mp_limb_t *tables, size_t entries) {
    const size_t half_limbs = px_limbs_for(group->split_bits) + 1;
    const size_t all_tables = count * entries * group->limbs;
    memset(halves, 0, 2 * count * half_limbs * sizeof *halves);
    for (size_t at = 0; at < all_tables; at += group->limbs) {
        group->ops->twist(group, tables + all_tables + at, tables + at);
    }
    for (size_t i = 0; i < count; i++, halves += 2 * half_limbs) {
        bool negative[2];
        const mp_limb_t *table = cursors[i].table;
        group->ops->split(group, halves, halves + half_limbs, negative, cursors[i].k, scalar_limbs);
        cursors[i] = (cursor){halves, table, negative[0], .end = group->split_bits + 1};
        cursors[count + i] = (cursor){halves + half_limbs, table + all_tables, negative[1],
                                      .end = group->split_bits + 1};
    }
}

static void run_chain(px_horner *horner, cursor *cursors, size_t count, size_t low, int window,
                      mp_limb_t *spare) {
    px_group *group = horner->summer->group;
    const bool is_signed = group->ops->neg != NULL;
    size_t steps = 0;
    for (size_t i = 0; i < count; i++) {
        advance(&cursors[i], low, window, is_signed);
    }
    /* `top` is one above the position whose digits are added next, and 0 when none is left. */
    for (size_t top = SIZE_MAX, next = 0; top > 0; top = next, next = 0) {
        for (cursor *c = cursors; c < cursors + count; c++) {
            if (c->digit && c->position + 1 == top) {
                const mp_limb_t *entry = c->table + (size_t)(abs(c->digit) / 2) * group->limbs;
                if (c->digit < 0 && is_signed) {
                    group->ops->neg(group, spare, entry);
                    entry = spare;
                }
                px_horner_add(horner, entry, c->position);
                advance(c, low, window, is_signed);
                if (++steps % STEPS_PER_POLL == 0 && px_cancel_poll(horner->summer->cancel)) {
                    return;
                }
            }
            next = c->digit ? PX_MAX(next, c->position + 1) : next;
        }
    }
}

px_status px_straus(px_horner *horner, const px_terms *terms, const px_msm_method *method) {
    px_summer *summer = horner->summer;
    px_group *group = summer->group;
    if (!are_on_curve(summer->domain, terms)) {
        return PX_BAD_INPUT;
    }
    const size_t entries = (px_largest_digit(method->window, group->ops->neg != NULL) + 1) / 2;
    const size_t count = terms->count << method->split;
    mp_limb_t *spare = px_scratch_reserve(&summer->scratch[PX_FOR_TABLES], count * entries + 1,
                                          group->limbs * sizeof *spare);
    cursor *cursors = px_scratch_reserve(&summer->scratch[PX_FOR_LISTS], count, sizeof *cursors);
    mp_limb_t *halves = px_scratch_reserve(&summer->scratch[PX_FOR_ROWS], count,
                                           (px_limbs_for(group->split_bits) + 1) * sizeof *halves);
    if (!spare || !cursors || !halves) {
        return PX_FAILED;
    }
    mp_limb_t *tables = spare + group->limbs;
    if (!fill_tables(summer, tables, entries, terms, spare)) {
        return PX_OK;
    }
    for (size_t i = 0; i < terms->count; i++) {
        cursors[i] = (cursor){px_scalar_of(terms, i), tables + i * entries * group->limbs,
                              .end = terms->high};
    }
    if (method->split) {
        split_scalars(group, cursors, terms->count, halves, terms->scalar_limbs, tables, entries);
    }
    run_chain(horner, cursors, count, terms->low, method->window, spare);
    return PX_OK;
}
