/* One bucket per digit value: a sum of digit * element needs then one addition per digit, and two
 * per bucket at the end. */
#ifndef PX_BUCKETS_H
#define PX_BUCKETS_H

#include "arith/recode/multiplier.h"

/* Bucket j is for the digit 2j + 1. */
typedef struct {
    px_multiplier *multiplier;
    mp_limb_t *elements;
    size_t used; /* buckets from here up are empty */
    bool filled[1 << (PX_MAX_WINDOW - 1)];
} px_buckets;

/* Empties the buckets. `elements` has room for multiplier->table_entries of them. */
void px_buckets_start(px_buckets *buckets, px_multiplier *multiplier, mp_limb_t *elements);

/* Adds digit.value times the element, twisted if the digit is. A value of 0 adds nothing. */
void px_buckets_add(px_buckets *buckets, const mp_limb_t *element, px_digit digit);

/* Returns the total, which overwrites the first bucket. `scratch` is one element. */
mp_limb_t *px_buckets_total(px_buckets *buckets, mp_limb_t *scratch);

/* The element with the digit's sign and twist: itself, or else the multiplier's spare element. */
const mp_limb_t *px_orient(px_multiplier *multiplier, const mp_limb_t *element, px_digit digit);

/* sum += addend, where a sum that is not yet filled stands for the identity. */
void px_add_to(px_group *group, mp_limb_t *sum, bool *filled, const mp_limb_t *addend);

#endif
