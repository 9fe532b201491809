/* What the algorithms of an MSM share. */
#ifndef PX_MSM_PARTS_H
#define PX_MSM_PARTS_H

#include "arith/recode/bits.h"
#include "ops/msm/algorithms/tile.h"

/* The uses of a summer's scratch. */
enum { PX_FOR_ROWS, PX_FOR_TABLES, PX_FOR_LISTS, PX_FOR_SLOTS, PX_FOR_POOL, PX_FOR_ELEMENTS };

static inline const mp_limb_t *px_scalar_of(const px_terms *terms, size_t index) {
    return terms->records + index * px_record_limbs(terms) + terms->flat_limbs;
}

/* The range of the terms, cut evenly into the fewest windows that the method allows. */
typedef struct {
    const px_terms *terms;
    mp_limb_t *rows; /* of all terms, as `load` of the summer's adder lays them out */
    size_t count;
    size_t largest_digit;
    bool is_signed;
    /* If the terms have copies, the rows come copy after copy. A term's first few are finite. */
    size_t copies, span;
    size_t *finite;
} px_windows;

static inline size_t px_window_start(const px_windows *w, size_t index) {
    return w->terms->low + (w->terms->high - w->terms->low) * index / w->count;
}

static inline int px_window_length(const px_windows *w, size_t index) {
    return (int)(px_window_start(w, index + 1) - px_window_start(w, index));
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

/* The algorithms. There is a term, and the range ends at the last digit or before. Those on an
 * adder are false if memory is short. */
px_status px_straus(px_horner *horner, const px_terms *terms, const px_msm_method *method);
bool px_batched_straus(px_horner *horner, const px_windows *windows);
bool px_pippenger(px_horner *horner, const px_windows *windows);
px_status px_sum_copies(px_horner *horner, const px_terms *terms, const px_msm_method *method);

/* The two steps of those on an adder. The second completes the windows. */
px_status px_load_rows(px_summer *summer, mp_limb_t *rows, const px_terms *terms);
px_status px_sum_rows(px_horner *horner, px_windows *windows, const px_msm_method *method);

#endif
