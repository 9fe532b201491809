#include "arith/recode/buckets.h"

#include <stdlib.h>

void px_add_to(px_group *group, mp_limb_t *sum, bool *filled, const mp_limb_t *addend) {
    if (*filled) {
        group->ops->add(group, sum, sum, addend);
    } else {
        px_element_copy(group, sum, addend);
    }
    *filled = true;
}

const mp_limb_t *px_orient(px_multiplier *multiplier, const mp_limb_t *element, px_digit digit) {
    px_group *group = multiplier->group;
    if (digit.twisted) {
        group->ops->twist(group, multiplier->spare, element);
        element = multiplier->spare;
    }
    if (digit.value < 0) {
        group->ops->neg(group, multiplier->spare, element);
        element = multiplier->spare;
    }
    return element;
}

void px_buckets_start(px_buckets *buckets, px_multiplier *multiplier, mp_limb_t *elements) {
    buckets->multiplier = multiplier;
    buckets->elements = elements;
    buckets->used = 0;
}

void px_buckets_add(px_buckets *b, const mp_limb_t *element, px_digit digit) {
    if (digit.value == 0) {
        return;
    }
    px_group *group = b->multiplier->group;
    const size_t bucket = (size_t)abs(digit.value) / 2;
    for (; b->used <= bucket; b->used++) {
        b->filled[b->used] = false;
    }
    px_add_to(group, b->elements + bucket * group->limbs, &b->filled[bucket],
              px_orient(b->multiplier, element, digit));
}

/* By running sums from the top bucket. */
mp_limb_t *px_buckets_total(px_buckets *b, mp_limb_t *scratch) {
    px_group *group = b->multiplier->group;
    mp_limb_t *running = scratch;
    mp_limb_t *weighted = b->multiplier->spare;
    bool has_running = false;
    bool has_weighted = false;
    if (b->used == 0) {
        group->ops->identity(group, b->elements);
    }
    for (; b->used > 1; b->used--) {
        if (b->filled[b->used - 1]) {
            px_add_to(group, running, &has_running, b->elements + (b->used - 1) * group->limbs);
        }
        px_add_to(group, weighted, &has_weighted, running);
    }
    if (has_weighted) {
        group->ops->dbl(group, weighted, weighted, 1);
        group->ops->add(group, weighted, weighted, running);
        px_add_to(group, b->elements, &b->filled[0], weighted);
    }
    return b->elements;
}
