#include "arith/recode/comb.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "arith/recode/buckets.h"

enum { HUGE_PAGE = 2 << 20, PREFETCHED_LIMBS = 128, RING = 64 };

struct px_comb_table {
    px_group *group;
    px_comb comb;
    px_poller *poller;
    mp_limb_t *entries;
    /* BGMW lists the blocks by the size of their digit. A link is a block plus 1, or 0 for none. */
    uint32_t *heads, *links;
    mp_limb_t *negated, *running;
};

px_comb px_comb_make(size_t bits, unsigned teeth, size_t spacing, bool bgmw, bool on_curve) {
    px_comb comb = {bits, 1, .teeth = teeth, .bgmw = bgmw};
    comb.is_signed = on_curve && (bgmw || spacing == 1);
    comb.blocks = px_ceil_div(bits + comb.is_signed, teeth * (bgmw ? 1 : spacing));
    comb.spacing = px_ceil_div(bits, teeth * comb.blocks);
    return comb;
}

size_t px_comb_blocks_used(const px_comb *comb, const mp_limb_t *scalars, size_t count) {
    const size_t limbs = px_comb_scalar_limbs(comb);
    for (size_t at = limbs; at-- > 0;) {
        mp_limb_t any = 0;
        for (size_t i = 0; i < count; i++) {
            any |= scalars[i * limbs + at];
        }
        if (any) {
            const size_t bits = (at + 1) * GMP_NUMB_BITS - (size_t)__builtin_clzll(any);
            return px_ceil_div(bits + comb->is_signed, comb->teeth * comb->spacing);
        }
    }
    return 1;
}

mp_limb_t *px_alloc_entries(size_t limbs) {
    mp_limb_t *entries = px_alloc_limbs(limbs);
    const size_t bytes = limbs * sizeof *entries;
    const size_t skipped = -(uintptr_t)entries % HUGE_PAGE;
    if (entries && bytes >= skipped + HUGE_PAGE) {
        madvise((char *)entries + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE,
                MADV_HUGEPAGE);
    }
    return entries;
}

void px_double_polling(px_group *group, mp_limb_t *a, size_t times, px_poller *poller) {
    for (size_t step = 0; times > 0 && !px_poll_after(poller, step); times -= step) {
        step = PX_MIN(times, poller->interval);
        group->ops->dbl(group, a, a, step);
    }
}

px_comb_table *px_comb_table_create(px_group *group, const px_comb *comb, px_poller *poller) {
    px_comb_table *table = px_alloc(1, sizeof *table);
    if (!table) {
        return NULL;
    }
    const size_t sizes = px_comb_digit_bound(comb);
    *table = (px_comb_table){group, *comb, .poller = poller};
    table->entries = px_own(table, px_alloc_entries(px_comb_entries(comb) * group->limbs));
    table->heads = px_own(table, px_alloc(comb->bgmw ? sizes : 0, sizeof *table->heads));
    table->links = px_own(table, px_alloc(comb->bgmw ? comb->blocks : 0, sizeof *table->links));
    table->negated = px_own(table, px_alloc_limbs(group->limbs));
    table->running = px_own(table, px_alloc_limbs(group->limbs));
    return px_if_complete(table);
}

static mp_limb_t *entry_at(const px_comb_table *table, size_t block, size_t digit) {
    const px_comb *comb = &table->comb;
    const size_t index = comb->bgmw ? block : block * px_comb_digit_bound(comb) + digit;
    return table->entries + index * table->group->limbs;
}

static void prepare(px_comb_table *table, mp_limb_t *entries, size_t count) {
    px_group *group = table->group;
    for (size_t at = 0;
         group->ops->prepare && at < count && !px_poll_after(table->poller, PX_PREPARE_BATCH);
         at += PX_PREPARE_BATCH) {
        group->ops->prepare(group, entries + at * group->limbs,
                            PX_MIN(count - at, PX_PREPARE_BATCH));
    }
}

void px_comb_table_fill(px_comb_table *table, size_t block, const mp_limb_t *teeth) {
    px_group *group = table->group;
    const px_comb *comb = &table->comb;
    const size_t sizes = comb->bgmw ? 2 : px_comb_digit_bound(comb);
    const mp_limb_t *tooth = teeth;
    for (size_t top = 1; top < sizes; top *= 2, tooth += group->limbs) {
        px_element_copy(group, entry_at(table, block, top), tooth);
        for (size_t i = 1; i < top && top + i < sizes && !px_poll_after(table->poller, 1); i++) {
            group->ops->add_prepared(group, entry_at(table, block, top + i),
                                     entry_at(table, block, i), tooth);
        }
    }
    if (!comb->bgmw) {
        prepare(table, entry_at(table, block, 1), sizes - 1);
    } else if (block + 1 == comb->blocks) {
        prepare(table, table->entries, comb->blocks);
    }
}

/* Adds the entry for a nonzero digit to a sum, or starts the sum with it. */
static void add_entry(px_comb_table *table, mp_limb_t *sum, bool started, size_t block, int digit) {
    px_accumulate(table->group, sum, entry_at(table, block, (size_t)abs(digit)), digit < 0,
                  !started, table->negated);
}

/* Digits are read ahead, into a ring, so that their entries are fetched in time. */
static bool multiply_by_comb(px_comb_table *table, mp_limb_t *r, const mp_limb_t *k,
                             size_t blocks) {
    const size_t ahead = PX_MIN(2 + PREFETCHED_LIMBS / table->group->limbs, RING - 1);
    int digits[RING];
    bool started = false;
    for (size_t column = table->comb.spacing; column-- > 0 && !px_poll_after(table->poller, 0);) {
        if (started) {
            table->group->ops->dbl(table->group, r, r, 1);
        }
        for (size_t i = 0, read = 0; i < blocks && !px_poll_after(table->poller, 1); i++) {
            for (; read < blocks && read <= i + ahead; read++) {
                digits[read % RING] = px_comb_digit(&table->comb, k, read, column);
                px_prefetch_entry(entry_at(table, read, (size_t)abs(digits[read % RING])),
                                  PX_MIN(table->group->limbs, PREFETCHED_LIMBS));
            }
            if (digits[i % RING] != 0) {
                add_entry(table, r, started, i, digits[i % RING]);
                started = true;
            }
        }
    }
    return started;
}

/* The running sum holds the blocks whose digits have at least the present size. */
static bool multiply_by_bgmw(px_comb_table *table, mp_limb_t *r, const mp_limb_t *k,
                             size_t blocks) {
    px_group *group = table->group;
    const size_t sizes = px_comb_digit_bound(&table->comb);
    memset(table->heads, 0, sizes * sizeof *table->heads);
    for (size_t block = 0; block < blocks; block++) {
        uint32_t *head = &table->heads[abs(px_comb_digit(&table->comb, k, block, 0))];
        table->links[block] = *head;
        *head = (uint32_t)block + 1;
    }
    bool started = false;
    for (size_t size = sizes; --size > 0 && !px_poll_after(table->poller, 1);) {
        bool running = started;
        for (uint32_t link = table->heads[size]; link && !px_poll_after(table->poller, 1);
             link = table->links[link - 1]) {
            add_entry(table, table->running, running, link - 1,
                      px_comb_digit(&table->comb, k, link - 1, 0));
            running = true;
        }
        if (running) {
            px_add_to(group, r, &started, table->running);
        }
    }
    return started;
}

void px_comb_table_multiply(px_comb_table *table, mp_limb_t *r, const mp_limb_t *k) {
    const size_t blocks = px_comb_blocks_used(&table->comb, k, 1);
    if (!(table->comb.bgmw ? multiply_by_bgmw : multiply_by_comb)(table, r, k, blocks)) {
        table->group->ops->identity(table->group, r);
    }
}
