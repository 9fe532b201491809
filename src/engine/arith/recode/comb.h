/* Tables for a fixed base: their shape, and the digits by which a scalar reads them. */
#ifndef PX_COMB_H
#define PX_COMB_H

#include "arith/group/group.h"
#include "arith/recode/bits.h"
#include "base/cancel.h"

enum { PX_MAX_TEETH = 16 };

/* A scalar is cut into blocks of teeth * spacing adjacent bits. One digit is `teeth` bits of a
 * block that lie `spacing` apart, and its column is the place of the lowest of them.
 *
 * A comb (Lim and Lee 1994) stores the value of every digit for each block, so a scalar costs one
 * addition for each digit and spacing - 1 doublings. BGMW (Brickell, Gordon, McCurley and Wilson
 * 1992) has a spacing of 1 and stores only the value of the digit 1. It sums the blocks by their
 * digits, at the cost of one more addition for each value that a digit can have. */
typedef struct {
    size_t bits; /* of the longest scalar */
    size_t spacing, blocks;
    unsigned teeth;
    bool bgmw;
    bool is_signed; /* Booth's digits, which halve the table. The spacing is 1. */
} px_comb;

/* The fewest blocks that have at most this spacing, and then the least spacing for them. */
px_comb px_comb_make(size_t bits, unsigned teeth, size_t spacing, bool bgmw, bool on_curve);

/* The digits' sizes are below this. */
static inline size_t px_comb_digit_bound(const px_comb *comb) {
    const size_t values = (size_t)1 << comb->teeth;
    return comb->is_signed ? values / 2 + 1 : values;
}

static inline size_t px_comb_entries(const px_comb *comb) {
    return comb->blocks * (comb->bgmw ? 1 : px_comb_digit_bound(comb));
}

/* The functions below take a scalar that is padded with zeros to this length. */
static inline size_t px_comb_scalar_limbs(const px_comb *comb) {
    return px_limbs_for(comb->blocks * comb->teeth * comb->spacing) + 1;
}

/* How many blocks, at least 1, hold all the nonzero digits of `count` adjacent scalars. */
size_t px_comb_blocks_used(const px_comb *comb, const mp_limb_t *scalars, size_t count);

static inline int px_comb_digit(const px_comb *comb, const mp_limb_t *k, size_t block,
                                size_t column) {
    const unsigned teeth = comb->teeth;
    const size_t at = block * teeth * comb->spacing + column;
    if (comb->spacing == 1) {
        return px_digit_at(k, at, (int)teeth, comb->is_signed);
    }
    unsigned digit = 0;
    if (teeth * comb->spacing > GMP_NUMB_BITS) {
        for (unsigned tooth = 0; tooth < teeth; tooth++) {
            digit |= px_bit_at(k, at + tooth * comb->spacing) << tooth;
        }
        return (int)digit;
    }
    mp_limb_t window = px_bits_from(k, at);
    for (unsigned bit = 1; bit < 1U << teeth; bit *= 2, window >>= comb->spacing - 1) {
        digit |= (unsigned)window & bit;
    }
    return (int)digit;
}

/* As px_alloc_limbs, on huge pages where that spares page faults and misses of the TLB. */
mp_limb_t *px_alloc_entries(size_t limbs);

static inline void px_prefetch_entry(const mp_limb_t *entry, size_t limbs) {
    for (size_t at = 0; at < limbs; at += PX_CACHE_LINE / sizeof *entry) {
        __builtin_prefetch(entry + at, 0, 2);
    }
    __builtin_prefetch(entry + limbs - 1, 0, 2);
    __asm__ volatile(""); /* or GCC finds that the function has no effect, and drops its calls */
}

/* a = 2^times * a, for any `times`. */
void px_double_polling(px_group *group, mp_limb_t *a, size_t times, px_poller *poller);

/* A table whose entries are elements of a group, which must outlive it. Release it with px_free. */
typedef struct px_comb_table px_comb_table;

px_comb_table *px_comb_table_create(px_group *group, const px_comb *comb, px_poller *poller);

/* Fills the blocks in rising order. `teeth` holds the values of the digits 1, 2, 4 and so on,
 * prepared; for BGMW it holds only the first, in any form. */
void px_comb_table_fill(px_comb_table *table, size_t block, const mp_limb_t *teeth);

/* r = k * base */
void px_comb_table_multiply(px_comb_table *table, mp_limb_t *r, const mp_limb_t *k);

#endif
