#include "arith/lanes/numbers.h"

void px_lanes_load(const px_lane_arithmetic *arithmetic, px_word *r, size_t digits,
                   const mpz_srcptr *numbers, px_word *scratch) {
    const size_t limbs = px_padded(px_limbs_for(digits * PX_DIGIT_BITS));
    px_word *vectors = scratch + arithmetic->width * limbs;
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        px_limbs_from_mpz(scratch + lane * limbs, limbs, numbers[lane]);
    }
    px_gather_rows(arithmetic, vectors, limbs, scratch, limbs, PX_EVERY_LANE);
    arithmetic->repack(r, digits, PX_DIGIT_BITS, vectors, limbs, GMP_NUMB_BITS);
}

void px_lanes_store(const px_lane_arithmetic *arithmetic, const mpz_ptr *results, const px_word *a,
                    size_t digits, mpz_srcptr moduli, size_t step, px_word *scratch) {
    const size_t limbs = px_padded(px_limbs_for(digits * PX_DIGIT_BITS));
    px_word *vectors = scratch + arithmetic->width * limbs;
    arithmetic->repack(vectors, limbs, GMP_NUMB_BITS, a, digits, PX_DIGIT_BITS);
    px_scatter_rows(arithmetic, vectors, limbs, scratch, limbs, PX_EVERY_LANE);
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        if (!results[lane]) {
            continue;
        }
        mpz_t view;
        const mpz_srcptr value = mpz_roinit_n(view, scratch + lane * limbs, (mp_size_t)limbs);
        if (mpz_cmp(value, moduli + lane * step) < 0) {
            mpz_set(results[lane], value);
        } else {
            mpz_tdiv_r(results[lane], value, moduli + lane * step);
        }
    }
}
