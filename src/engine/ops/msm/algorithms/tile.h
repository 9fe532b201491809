/* An MSM, or on residues a multi-exponentiation, on one processor. See docs/methods.md. */
#ifndef PX_MSM_TILE_H
#define PX_MSM_TILE_H

#include "arith/group/adder.h"
#include "base/cancel.h"

enum { PX_MAX_MSM_WINDOW = 16 };

typedef enum {
    PX_STRAUS,         /* sliding windows, added one by one in the group */
    PX_BATCHED_STRAUS, /* fixed windows, added by an adder */
    PX_PIPPENGER       /* buckets, added by an adder */
} px_msm_algorithm;

typedef struct {
    px_msm_algorithm algorithm;
    int window;    /* bits of the longest digit */
    bool split;    /* whole scalars are halved by the group's endomorphism */
    size_t copies; /* of each prepared term; 0 for other terms */
    size_t span; /* the bit positions that a copy serves, or a half for PX_PIPPENGER; otherwise 0 */
} px_msm_method;

/* Memory that grows when asked, and forgets its contents when it does. Start from {0}. */
typedef struct {
    void *memory;
    size_t bytes;
} px_scratch;

/* A term's record is a flat value, then k >= 0 in `scalar_limbs` limbs, then a limb of 0. Infinity
 * has k = 0. Once the terms are prepared, a record is only k, in two's complement. */
typedef struct {
    const mp_limb_t *records;
    size_t count;
    size_t flat_limbs, scalar_limbs;
    /* Only the digits at these bit positions count, so adjacent ranges add up to the whole. Signed
     * digits need one position more than k has bits. A range may end past the last digit. */
    size_t low, high;
    px_range unchecked; /* the terms whose points are still to be checked */
    px_scratch *held;   /* this processor's copies of prepared terms */
} px_terms;

/* Halving gives each term a second copy, unless it has been prepared with more. */
static inline size_t px_copies_of(const px_msm_method *method) {
    return method->copies ? method->copies : 1 + (size_t)method->split;
}

static inline size_t px_record_limbs(const px_terms *terms) {
    return terms->flat_limbs + terms->scalar_limbs + 1;
}

/* NULL if memory is short. */
void *px_scratch_reserve(px_scratch *scratch, size_t count, size_t size);
/* Frees it if it has this many bytes or more. */
void px_scratch_trim(px_scratch *scratch, size_t bytes);

enum { PX_SUM_SCRATCHES = 6 };

/* What a sum computes with. It owns only the scratch, which starts from {0}. */
typedef struct {
    const px_domain *domain;
    px_group *group;
    px_adder *adder;   /* of that group; PX_STRAUS needs none */
    px_cancel *cancel; /* may be NULL; once it is cancelled, the sum is arbitrary */
    px_scratch scratch[PX_SUM_SCRATCHES];
} px_summer;

/* The same for each scratch of a summer. */
void px_summer_trim(px_summer *summer, size_t bytes);

/* PX_BAD_INPUT if a point is off the curve, and PX_FAILED if memory is short. A method with copies
 * only prepares the terms whose records have values. */
px_status px_msm_tile(px_summer *summer, mp_limb_t *sum, const px_terms *terms,
                      const px_msm_method *method);

/* The largest size of a digit of this many bits. */
static inline size_t px_largest_digit(int bits, bool is_signed) {
    return is_signed ? (size_t)1 << (bits - 1) : ((size_t)1 << bits) - 1;
}

/* How many windows have their buckets filled together, given the bytes of one window's. */
static inline size_t px_windows_per_pass(size_t bucket_bytes) {
    return PX_MAX(((size_t)512 << 10) / bucket_bytes, 1);
}

#endif
