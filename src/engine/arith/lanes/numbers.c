#include "arith/lanes/numbers.h"

void px_lanes_load(const px_lane_arithmetic *arithmetic, px_word *r, size_t digits,
                   const mpz_srcptr *numbers, px_word *scratch) {
    const size_t limbs = px_padded(px_limbs_for(digits * PX_DIGIT_BITS));
    px_word *vectors = scratch + arithmetic->width * limbs;
    const px_word *rows[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        px_limbs_from_mpz(scratch + lane * limbs, limbs, numbers[lane]);
        rows[lane] = scratch + lane * limbs;
    }
    arithmetic->gather(vectors, rows, limbs);
    arithmetic->repack(r, digits, PX_DIGIT_BITS, vectors, limbs, GMP_NUMB_BITS);
}

void px_lanes_store(const px_lane_arithmetic *arithmetic, const mpz_ptr *results, const px_word *a,
                    size_t digits, const mpz_srcptr *moduli, px_word *scratch) {
    const size_t limbs = px_padded(px_limbs_for(digits * PX_DIGIT_BITS));
    px_word *vectors = scratch + arithmetic->width * limbs;
    px_word *rows[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        rows[lane] = scratch + lane * limbs;
    }
    arithmetic->repack(vectors, limbs, GMP_NUMB_BITS, a, digits, PX_DIGIT_BITS);
    arithmetic->scatter(rows, vectors, limbs);
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        if (!results[lane]) {
            continue;
        }
        mpz_t view;
        const mpz_srcptr value = mpz_roinit_n(view, rows[lane], (mp_size_t)limbs);
        if (mpz_cmp(value, moduli[lane]) < 0) {
            mpz_set(results[lane], value);
        } else {
            mpz_tdiv_r(results[lane], value, moduli[lane]);
        }
    }
}

void px_sort_longest_first(unsigned char *indices, size_t count, const uint64_t *keys) {
    for (size_t i = 1; i < count; i++) {
        const unsigned char moved = indices[i];
        size_t at = i;
        for (; at > 0 && keys[indices[at - 1]] < keys[moved]; at--) {
            indices[at] = indices[at - 1];
        }
        indices[at] = moved;
    }
}
