#include "arith/lanes/moduli.h"

enum { MAX_LEVELS = 3, COLUMN_LIMIT = 1 << (63 - PX_DIGIT_BITS) };
enum {
    LEAST_BITS_PER_DIGIT = 43
}; /* or the blocks are faster than a shared table that is so long */

/* A column of a schoolbook product of n digits has at most 2n halves of products, and the carries
 * of Karatsuba's sums add 4 at most. A level of that method adds two such columns and subtracts
 * two, which doubles the bound if they are not negative, and otherwise quadruples it. For d digits
 * in blocks of k, the reduction adds 2d halves in its running sums, d in its pairs, 4k with the
 * lowest blocks of the quotient and the modulus, and a carry. It subtracts less. */
size_t px_column_bound(size_t digits, size_t block, int levels) {
    size_t smallest = digits;
    size_t growth = 1;
    for (int level = 0; level < levels; level++) {
        smallest = px_larger_half(smallest, block);
        growth *= level == 0 ? 2 : 4;
    }
    return growth * (2 * smallest + 4) + 3 * digits + 4 * block + 2;
}

/* The levels that pay, from this length on, and that the columns can hold. */
static int karatsuba_levels(size_t digits, size_t block, size_t threshold) {
    int levels = 0;
    for (size_t n = digits; levels < MAX_LEVELS && n >= PX_MAX(threshold, 2 * block) &&
                            px_column_bound(digits, block, levels + 1) <= COLUMN_LIMIT;
         n -= px_larger_half(n, block)) {
        levels++;
    }
    return levels;
}

/* The block size that pads a modulus of this length at the least cost. A block of k digits has an
 * overhead of about 1/k. */
static const px_lane_montgomery *choose_blocks(const px_lane_arithmetic *arithmetic, size_t bits,
                                               size_t *digits) {
    const px_lane_montgomery *best = NULL;
    double least = 0;
    for (const px_lane_montgomery *each = arithmetic->montgomery; each->block; each++) {
        const size_t n = px_ceil_div(bits + 2, each->block * PX_DIGIT_BITS) * each->block;
        const double cost = (double)(n * n) * (1 + 1.5 / (double)each->block);
        if (!best || cost < least) {
            best = each;
            least = cost;
            *digits = n;
        }
    }
    return best;
}

bool px_lane_ring_init(px_lane_ring *ring, void *owner, const px_lane_arithmetic *arithmetic,
                       size_t bits) {
    const size_t largest_block = arithmetic->montgomery->block;
    const size_t n = px_padded(px_ceil_div(bits + 2, PX_DIGIT_BITS) + largest_block);
    *ring = (px_lane_ring){.arithmetic = arithmetic, .max_digits = n};
    /* No product by a table is longer than n. A shared one has words, and not vectors. */
    size_t table = arithmetic->tabled ? n * n : n * n / arithmetic->width;
    for (const px_lane_montgomery *each = arithmetic->montgomery; each->block; each++) {
        const size_t blocks = n / each->block;
        table = PX_MAX(table, blocks * blocks / 2 * (2 * each->block + 1));
    }
    const struct {
        px_word **start;
        size_t vectors;
    } parts[] = {{&ring->unit, n},
                 {&ring->r_squared, n},
                 {&ring->scratch, 2 * n},
                 {&ring->moduli.modulus, n},
                 {&ring->moduli.inverse, 1},
                 {&ring->moduli.factors, n},
                 {&ring->moduli.work, 6 * n + 8 * largest_block * MAX_LEVELS},
                 {&ring->moduli.table, table},
                 {&ring->copies, n},
                 {&ring->remainders, n}};
    for (size_t i = 0; i < PX_COUNT(parts); i++) {
        *parts[i].start = px_own(owner, px_alloc_limbs(parts[i].vectors * arithmetic->width));
        if (!*parts[i].start) {
            return false;
        }
    }
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        ring->unit[lane] = 1;
    }
    return true;
}

void px_choose_product(px_lane_moduli *m, const px_lane_arithmetic *arithmetic, size_t bits) {
    const px_lane_montgomery *shared = px_tabled_for(arithmetic->tabled_shared, bits);
    m->montgomery = shared && !m->distinct && bits >= shared->block * LEAST_BITS_PER_DIGIT
                        ? shared
                        : px_tabled_for(arithmetic->tabled, bits);
    if (m->montgomery) {
        m->digits = m->montgomery->block;
        return;
    }
    m->montgomery = choose_blocks(arithmetic, bits, &m->digits);
    const size_t block = m->montgomery->block;
    m->square_levels = karatsuba_levels(m->digits, block, arithmetic->karatsuba_square);
    m->product_levels = karatsuba_levels(m->digits, block, arithmetic->karatsuba_product);
    m->paired = m->digits >= arithmetic->paired;
}

/* Shorter digits are cut again, by way of the product's work space. */
void px_lane_ring_load(const px_lane_ring *ring, px_word *r, const mpz_srcptr *numbers) {
    const px_lane_moduli *m = &ring->moduli;
    const unsigned bits = m->montgomery->digit_bits;
    px_lanes_load(ring->arithmetic, bits < PX_DIGIT_BITS ? m->work : r, m->digits, numbers,
                  ring->scratch);
    if (bits < PX_DIGIT_BITS) {
        ring->arithmetic->repack(r, m->digits, bits, m->work, m->digits, PX_DIGIT_BITS);
    }
}

void px_lane_ring_store(const px_lane_ring *ring, const px_word *a) {
    const px_lane_moduli *m = &ring->moduli;
    const unsigned bits = m->montgomery->digit_bits;
    if (bits < PX_DIGIT_BITS) {
        ring->arithmetic->repack(m->work, m->digits, PX_DIGIT_BITS, a, m->digits, bits);
    }
    px_lanes_store(ring->arithmetic, ring->scratch, bits < PX_DIGIT_BITS ? m->work : a, m->digits);
}

void px_lane_ring_set(px_lane_ring *ring, const mpz_srcptr *moduli) {
    const px_lane_arithmetic *arithmetic = ring->arithmetic;
    px_lane_moduli *m = &ring->moduli;
    size_t bits = 0;
    bool same = true;
    m->distinct = false;
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        bits = PX_MAX(bits, px_bit_length(moduli[lane]));
        same = same && mpz_cmp(moduli[lane], ring->modulus[lane]) == 0;
        m->distinct = m->distinct || mpz_cmp(moduli[lane], moduli[0]) != 0;
    }
    if (same) {
        return;
    }
    px_choose_product(m, arithmetic, bits);
    mpz_t views[PX_MAX_WIDTH];
    mpz_srcptr r_squared[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < arithmetic->width; lane++) {
        const mp_size_t n = (mp_size_t)mpz_size(moduli[lane]);
        mp_limb_t *copy = ring->copies + lane * ring->max_digits;
        mp_limb_t *remainder = ring->remainders + lane * ring->max_digits;
        mpn_copyi(copy, mpz_limbs_read(moduli[lane]), n);
        mpz_roinit_n(ring->modulus[lane], copy, n);
        m->inverse[lane] = px_digit_inverse(moduli[lane]);
        if (lane > 0 && mpz_cmp(moduli[lane], moduli[lane - 1]) == 0) {
            r_squared[lane] = r_squared[lane - 1];
        } else {
            px_power_of_two_mod(remainder, 2 * m->digits * m->montgomery->digit_bits, copy, n,
                                ring->scratch);
            r_squared[lane] = mpz_roinit_n(views[lane], remainder, n);
        }
    }
    px_lane_ring_load(ring, m->modulus, moduli);
    px_lane_ring_load(ring, ring->r_squared, r_squared);
    m->montgomery->prepare(m);
}

void px_lane_ring_init_shared(px_lane_ring *ring, void *owner, const px_lane_arithmetic *arithmetic,
                              const mpz_t modulus) {
    if (!px_lane_ring_init(ring, owner, arithmetic, px_bit_length(modulus))) {
        return;
    }
    mpz_srcptr moduli[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < PX_MAX_WIDTH; lane++) {
        moduli[lane] = modulus;
    }
    const unsigned mode = arithmetic->enter();
    px_lane_ring_set(ring, moduli);
    arithmetic->leave(mode);
}
