/* Residues in the lanes, in Montgomery's form, with an odd modulus for each lane. */
#ifndef PX_LANES_MODULI_H
#define PX_LANES_MODULI_H

#include "arith/curve/domain.h"
#include "arith/lanes/numbers.h"

typedef struct {
    const px_lane_arithmetic *arithmetic;
    size_t max_digits; /* a multiple of the width */

    /* These describe the moduli that were set last. */
    px_lane_moduli moduli;
    px_word *r_squared;          /* a product with it enters Montgomery's form */
    px_word *unit;               /* the integer 1: a product with it leaves that form */
    mpz_t modulus[PX_MAX_WIDTH]; /* read-only views of the copies */

    px_word *scratch;             /* for px_lanes_load and px_lanes_store */
    px_word *copies, *remainders; /* rows of limbs, max_digits apart */
} px_lane_ring;

/* For moduli of at most `bits` bits. Its memory becomes a part of `owner`; false if that is short.
 */
bool px_lane_ring_init(px_lane_ring *ring, void *owner, const px_lane_arithmetic *arithmetic,
                       size_t bits);

/* Takes one modulus for each lane, and costs little if they are the last ones. Like the products,
 * it needs the arithmetic's `enter`. */
void px_lane_ring_set(px_lane_ring *ring, const mpz_srcptr *moduli);

/* px_lane_ring_init, and then one modulus for every lane. */
void px_lane_ring_init_shared(px_lane_ring *ring, void *owner, const px_lane_arithmetic *arithmetic,
                              const mpz_t modulus);

/* px_lanes_load, px_lanes_store and px_stored_lane, for the moduli that were set last. */
void px_lane_ring_load(const px_lane_ring *ring, px_word *r, const mpz_srcptr *numbers);
void px_lane_ring_store(const px_lane_ring *ring, const px_word *a);

static inline const mp_limb_t *px_lane_ring_value(const px_lane_ring *ring, size_t lane) {
    return px_stored_lane(ring->arithmetic, ring->scratch, ring->moduli.digits, lane,
                          ring->copies + lane * ring->max_digits, mpz_size(ring->modulus[lane]));
}

/* The same, as a result. */
static inline void px_lane_ring_result(const px_lane_ring *ring, px_value *r, size_t lane) {
    px_limbs_to_mpz(r->x, px_lane_ring_value(ring, lane), mpz_size(ring->modulus[lane]));
    r->infinity = false;
}

/* r = ab/R, within the product's bound if a and b are. r may be an operand. */
static inline void px_lane_ring_mul(const px_lane_ring *ring, px_word *r, const px_word *a,
                                    const px_word *b) {
    ring->moduli.montgomery->mul(&ring->moduli, r, a, a == b ? NULL : b, 1);
}

/* Sets the length, blocks, levels and pairing of m, for moduli of this many bits and its
 * `distinct`. */
void px_choose_product(px_lane_moduli *m, const px_lane_arithmetic *arithmetic, size_t bits);

/* No column of a product is as large as this many times 2^52. It must be at most 2^11. */
size_t px_column_bound(size_t digits, size_t block, int levels);

#endif
