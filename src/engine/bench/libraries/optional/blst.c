/* blst on the group G1 of BLS12-381: a scalar multiplication or an MSM. It takes its points to be
 * in the subgroup, and checks nothing. */
#include <stdlib.h>

#include <blst.h>

#include "bench/libraries/adapter.h"

enum { FIELD_LIMBS = 6, SCALAR_LIMBS = 4, MOST_SCALAR_BYTES = SCALAR_LIMBS * LIMB_BYTES };

typedef struct {
    size_t terms, scalar_bits, scalar_bytes;
    limb_t *scratch; /* the arrays follow the points, in one allocation */
    byte *scalars;
    blst_p1_affine *results, points[];
} blst_state;

static const char *version(void) {
    return BLST_VERSION;
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    const bool fits = strcmp(work->curve, "bls12-381") == 0 &&
                      work->exponent_bits <= (size_t)8 * MOST_SCALAR_BYTES;
    const size_t count = work->batch * work->terms;
    const size_t bytes = (count + work->batch) * sizeof(blst_p1_affine) +
                         count * MOST_SCALAR_BYTES +
                         blst_p1s_mult_pippenger_scratch_sizeof(work->terms);
    blst_state *state = fits ? calloc(1, sizeof *state + bytes) : NULL;
    if (!state) {
        return NULL;
    }
    *state = (blst_state){work->terms, work->exponent_bits, (work->exponent_bits + 7) / 8,
                          .results = state->points + count};
    state->scalars = (byte *)(state->results + work->batch);
    state->scratch = (limb_t *)(state->scalars + count * MOST_SCALAR_BYTES);
    *routine = work->terms > 1 ? (parexp_routine){"blst_p1s_mult_pippenger", .step = 1}
                               : (parexp_routine){"blst_p1_mult", .constant_time = true, .step = 1};
    return state;
}

/* Infinity is (0, 0) to the library, as it is to the engine. */
static void load(void *opened, size_t index, const parexp_term *term) {
    blst_state *state = opened;
    uint64_t limbs[FIELD_LIMBS];
    to_limbs(limbs, FIELD_LIMBS, term->x);
    blst_fp_from_uint64(&state->points[index].x, limbs);
    to_limbs(limbs, FIELD_LIMBS, term->y);
    blst_fp_from_uint64(&state->points[index].y, limbs);
    to_limbs(limbs, SCALAR_LIMBS, term->k);
    memcpy(state->scalars + index * state->scalar_bytes, limbs, state->scalar_bytes);
}

static void run(void *opened, size_t first, size_t count) {
    blst_state *state = opened;
    for (size_t i = first; i < first + count; i++) {
        /* A list that ends after one pointer stands for an array. */
        const blst_p1_affine *const points[] = {state->points + i * state->terms, NULL};
        const byte *const scalars[] = {state->scalars + i * state->terms * state->scalar_bytes,
                                       NULL};
        blst_p1 sum;
        if (state->terms > 1) {
            blst_p1s_mult_pippenger(&sum, points, state->terms, scalars, state->scalar_bits,
                                    state->scratch);
        } else {
            blst_p1_from_affine(&sum, points[0]);
            blst_p1_mult(&sum, &sum, scalars[0], state->scalar_bits);
        }
        blst_p1_to_affine(&state->results[i], &sum);
    }
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const blst_p1_affine *point = &((blst_state *)opened)->results[index];
    uint64_t limbs[FIELD_LIMBS];
    blst_uint64_from_fp(limbs, &point->x);
    from_limbs(result->x, limbs, FIELD_LIMBS);
    blst_uint64_from_fp(limbs, &point->y);
    from_limbs(result->y, limbs, FIELD_LIMBS);
    result->infinity = blst_p1_affine_is_inf(point);
    return true;
}

#define close_library free

const parexp_contender parexp_contender_entry =
    PX_ADAPTER("blst", PAREXP_PRIME_CURVES | PAREXP_SUMS);
