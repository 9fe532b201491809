#include "arith/lanes/numbers.h"

static size_t row_limbs(size_t digits) {
    return px_padded(px_limbs_for(digits * PX_DIGIT_BITS));
}

void px_lanes_load(const px_lane_arithmetic *arithmetic, px_word *r, size_t digits,
                   const mpz_srcptr *numbers, px_word *scratch) {
    const size_t limbs = row_limbs(digits);
    px_word *vectors = scratch + arithmetic->width * limbs;
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        px_limbs_from_mpz(scratch + lane * limbs, limbs, numbers[lane]);
    }
    px_gather_rows(arithmetic, vectors, limbs, scratch, limbs, PX_EVERY_LANE);
    arithmetic->repack(r, digits, PX_DIGIT_BITS, vectors, limbs, GMP_NUMB_BITS);
}

void px_lanes_store(const px_lane_arithmetic *arithmetic, px_word *scratch, const px_word *a,
                    size_t digits) {
    const size_t limbs = row_limbs(digits);
    px_word *vectors = scratch + arithmetic->width * limbs;
    arithmetic->repack(vectors, limbs, GMP_NUMB_BITS, a, digits, PX_DIGIT_BITS);
    px_scatter_rows(arithmetic, vectors, limbs, scratch, limbs, PX_EVERY_LANE);
}

mp_limb_t *px_stored_lane(const px_lane_arithmetic *arithmetic, px_word *scratch, size_t digits,
                          size_t lane, const mp_limb_t *m, size_t n) {
    const size_t limbs = row_limbs(digits);
    mp_limb_t *row = scratch + lane * limbs;
    const size_t used = px_used_limbs(row, limbs, n);
    if (used > n || mpn_cmp(row, m, n) >= 0) {
        mpn_tdiv_qr(scratch + arithmetic->width * limbs, row, 0, row, used, m, n);
    }
    return row;
}
