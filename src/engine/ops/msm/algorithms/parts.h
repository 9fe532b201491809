/* What the algorithms of a sum share. */
#ifndef PX_RECODE_SUM_PARTS_H
#define PX_RECODE_SUM_PARTS_H

#include "arith/recode/bits.h"
#include "ops/msm/algorithms/tile.h"

/* The uses of a summer's scratch. */
enum { PX_FOR_ROWS, PX_FOR_TABLES, PX_FOR_LISTS, PX_FOR_SLOTS, PX_FOR_POOL, PX_FOR_ELEMENTS };

static inline const mp_limb_t *px_scalar_of(const px_terms *terms, size_t index) {
    return terms->records + index * px_record_limbs(terms) + terms->flat_limbs;
}

/* The range of the terms, cut into the fewest windows of at most `window` bits, and evenly. */
static inline size_t px_window_count(const px_terms *terms, int window) {
    return px_ceil_div(terms->high - terms->low, (size_t)window);
}

static inline size_t px_window_start(const px_terms *terms, size_t windows, size_t index) {
    return terms->low + (terms->high - terms->low) * index / windows;
}

/* Horner's rule: elements arrive by falling bit position, and are doubled together. */
typedef struct {
    px_summer *summer;
    mp_limb_t *sum;
    size_t position;
    bool filled;
} px_horner;

/* Adds 2^position times a prepared element. */
void px_horner_add(px_horner *horner, const mp_limb_t *element, size_t position);
/* Leaves the total in `sum`. */
void px_horner_finish(px_horner *horner);

/* The rows of all terms, as `load` of the summer's adder lays them out. */
px_status px_load_rows(const mp_limb_t **rows, px_summer *summer, const px_terms *terms);

/* The algorithms. There is a term, and the range ends at the last digit or before. */
px_status px_straus(px_horner *horner, const px_terms *terms, const px_msm_method *method);
px_status px_batched_straus(px_horner *horner, const px_terms *terms, int window);
px_status px_pippenger(px_horner *horner, const px_terms *terms, int window);

#endif
