/* mcl on the groups G1 of BLS12-381 and BN254. It takes its points to be in the subgroup, and
 * checks nothing. On BLS12-381 its batches and MSMs run in IFMA lanes. */
#include <stdlib.h>

#include <mcl/bn_c384_256.h>

#include "bench/libraries/adapter.h"

enum { LIMBS = MCLBN_FP_UNIT_SIZE };

typedef struct {
    int curve;
    size_t terms;
    mclBnFr *scalars;
    mclBnG1 *results, points[];
} mcl_state;

static const char *version(void) {
    static char text[16];
    snprintf(text, sizeof text, "%x.%02x", mclBn_getVersion() >> 8, mclBn_getVersion() & 0xff);
    return text;
}

/* The library has one curve at a time. */
static bool select_curve(int curve) {
    static int selected = -1;
    if (curve != selected) {
        selected = mclBn_init(curve, MCLBN_COMPILED_TIME_VAR) == 0 ? curve : -1;
    }
    return curve == selected;
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    const bool bls = strcmp(work->curve, "bls12-381") == 0;
    const int curve = bls ? MCL_BLS12_381 : MCL_BN_SNARK1;
    const size_t count = work->batch * work->terms;
    const size_t bytes = (count + work->batch) * sizeof(mclBnG1) + count * sizeof(mclBnFr);
    const bool fits = (bls || strcmp(work->curve, "bn254") == 0) &&
                      work->exponent_bits <= (size_t)64 * LIMBS && select_curve(curve);
    mcl_state *state = fits ? calloc(1, sizeof *state + bytes) : NULL;
    if (state) {
        *state = (mcl_state){curve, work->terms, .results = state->points + count};
        state->scalars = (mclBnFr *)(state->results + work->batch);
        routine->name = work->terms > 1   ? "mclBnG1_mulVec"
                        : work->batch > 1 ? "mclBnG1_mulEach"
                                          : "mclBnG1_mul";
    }
    return state;
}

static void load(void *opened, size_t index, const parexp_term *term) {
    mcl_state *state = opened;
    mclBnG1 *point = &state->points[index];
    uint64_t limbs[LIMBS];
    select_curve(state->curve);
    to_limbs(limbs, LIMBS, term->x);
    mclBnFp_setLittleEndianMod(&point->x, limbs, sizeof limbs);
    to_limbs(limbs, LIMBS, term->y);
    mclBnFp_setLittleEndianMod(&point->y, limbs, sizeof limbs);
    mclBnFp_setInt32(&point->z, !term->infinity);
    to_limbs(limbs, LIMBS, term->k);
    mclBnFr_setLittleEndianMod(&state->scalars[index], limbs, sizeof limbs);
}

static void run(void *opened, size_t first, size_t count) {
    mcl_state *state = opened;
    mclBnG1 *results = state->results + first, *points = state->points + first * state->terms;
    const mclBnFr *scalars = state->scalars + first * state->terms;
    select_curve(state->curve);
    for (size_t i = 0; state->terms > 1 && i < count; i++) {
        mclBnG1_mulVec(results + i, points + i * state->terms, scalars + i * state->terms,
                       state->terms);
    }
    if (state->terms == 1 && count == 1) {
        mclBnG1_mul(results, points, scalars);
    } else if (state->terms == 1) {
        mclBnG1_mulEach(memcpy(results, points, count * sizeof *points), scalars, count);
    }
    mclBnG1_normalizeVec(results, results, count);
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const mcl_state *state = opened;
    const mclBnG1 *point = &state->results[index];
    uint64_t x[LIMBS] = {0}, y[LIMBS] = {0};
    select_curve(state->curve);
    result->infinity = mclBnG1_isZero(point);
    const bool ok = result->infinity || (mclBnFp_getLittleEndian(x, sizeof x, &point->x) &&
                                         mclBnFp_getLittleEndian(y, sizeof y, &point->y));
    from_limbs(result->x, x, LIMBS);
    from_limbs(result->y, y, LIMBS);
    return ok;
}

#define close_library free

const parexp_contender parexp_contender_entry =
    PX_ADAPTER("mcl", PAREXP_PRIME_CURVES | PAREXP_SUMS);
