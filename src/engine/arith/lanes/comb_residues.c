/* Entries are in Montgomery's form. With a spacing of 1 there is no squaring, so the first block
 * holds plain residues instead, and the product leaves that form for nothing. */
#include <string.h>

#include "arith/lanes/comb.h"
#include "arith/lanes/moduli.h"

typedef struct {
    px_lane_comb interface;
    px_lane_ring ring;
    px_comb comb;
    px_poller *poller;
    size_t width, row_words;
    px_word *entries;
    px_word *power, *operand; /* numbers */
    px_word *one, *teeth;     /* rows */
} residue_comb;

size_t px_lane_residue_words(const px_lanes_kernel *kernel, const px_domain *domain) {
    px_lane_moduli moduli = {0};
    px_choose_product(&moduli, kernel->arithmetic, px_domain_bits(domain));
    return px_padded(moduli.digits);
}

static px_word *row_at(const residue_comb *c, size_t block, size_t digit) {
    return c->entries + ((block << c->comb.teeth) + digit) * c->row_words;
}

static void get_rows(const residue_comb *c, px_word *r, const px_word *first, size_t count) {
    px_gather_rows(c->ring.arithmetic, r, c->ring.moduli.digits, first, c->row_words, count);
}

static void put_rows(const residue_comb *c, px_word *first, size_t count, const px_word *a) {
    px_scatter_rows(c->ring.arithmetic, a, c->ring.moduli.digits, first, c->row_words, count);
}

static void load_teeth(residue_comb *c, const px_value *teeth) {
    const px_lane_ring *ring = &c->ring;
    for (size_t first = 0; first < c->comb.teeth; first += c->width) {
        const size_t count = PX_MIN(c->comb.teeth - first, c->width);
        mpz_srcptr numbers[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < c->width; lane++) {
            numbers[lane] = teeth[first + PX_MIN(lane, count - 1)].x;
        }
        px_lane_ring_load(ring, c->power, numbers);
        px_lane_ring_mul(ring, c->power, c->power, ring->r_squared);
        put_rows(c, c->teeth + first * c->row_words, count, c->power);
    }
}

static bool fill(px_lane_comb *self, size_t block, const px_value *teeth) {
    residue_comb *c = (residue_comb *)self;
    const unsigned mode = c->ring.arithmetic->enter();
    load_teeth(c, teeth);
    if (block == 0 && c->comb.spacing == 1) {
        put_rows(c, row_at(c, 0, 0), 1, c->ring.unit);
    } else {
        memcpy(row_at(c, block, 0), c->one, c->row_words * sizeof(px_word));
    }
    for (size_t tooth = 0, top = 1; tooth < c->comb.teeth; tooth++, top *= 2) {
        get_rows(c, c->operand, c->teeth + tooth * c->row_words, 1);
        for (size_t at = 0; at < top && !px_poll_after(c->poller, 1); at += c->width) {
            get_rows(c, c->power, row_at(c, block, at), top - at);
            px_lane_ring_mul(&c->ring, c->power, c->power, c->operand);
            put_rows(c, row_at(c, block, top + at), top - at, c->power);
        }
    }
    c->ring.arithmetic->leave(mode);
    return true;
}

/* The requests of one register. Each has some adjacent lanes, which take its blocks in turn. */
typedef struct {
    const mp_limb_t *scalars[PX_MAX_WIDTH]; /* by lane */
    size_t blocks, lanes;
} register_work;

/* Fetching ahead was measured to slow a lone request whose rows have so many words. */
enum { LONG_ROW = 40 };

static void find_rows(const residue_comb *c, const px_word **rows, const register_work *work,
                      size_t first_block, size_t column) {
    for (size_t lane = 0; lane < c->width; lane++) {
        const size_t block = first_block + (lane & (work->lanes - 1));
        rows[lane] = c->one;
        if (block < work->blocks) {
            rows[lane] = row_at(
                c, block, (size_t)px_comb_digit(&c->comb, work->scalars[lane], block, column));
        }
        if (block < work->blocks && (work->lanes == 1 || c->row_words < LONG_ROW)) {
            px_prefetch_entry(rows[lane], c->row_words);
        }
    }
}

/* power = the product of each lane's entries. The next rows are fetched during each product. */
static void multiply_entries(residue_comb *c, const register_work *work) {
    const px_lane_ring *ring = &c->ring;
    const px_word *rows[PX_MAX_WIDTH];
    size_t column = c->comb.spacing - 1;
    size_t block = 0;
    find_rows(c, rows, work, block, column);
    for (bool started = false, last = false; !last && !px_poll_after(c->poller, 1);
         started = true) {
        ring->arithmetic->gather(started ? c->operand : c->power, rows, ring->moduli.digits);
        block = block + work->lanes < work->blocks ? block + work->lanes : 0;
        last = block == 0 && column-- == 0;
        if (!last) {
            find_rows(c, rows, work, block, column);
        }
        if (started) {
            px_lane_ring_mul(ring, c->power, c->power, c->operand);
        }
        if (block == 0 && !last) {
            px_lane_ring_mul(ring, c->power, c->power, c->power);
        }
    }
}

static void run_register(residue_comb *c, px_value *const *results, const mp_limb_t *scalars,
                         size_t count) {
    const px_lane_ring *ring = &c->ring;
    register_work work = {.blocks = px_comb_blocks_used(&c->comb, scalars, count)};
    work.lanes = px_lanes_per_request(c->width, count, work.blocks);
    for (size_t lane = 0; lane < c->width; lane++) {
        const size_t request = PX_MIN(lane / work.lanes, count - 1);
        work.scalars[lane] = scalars + request * px_comb_scalar_limbs(&c->comb);
    }
    multiply_entries(c, &work);
    for (size_t apart = 1; apart < work.lanes; apart *= 2) {
        ring->arithmetic->swap_lanes(c->operand, c->power, ring->moduli.digits, apart);
        px_lane_ring_mul(ring, c->power, c->power, c->operand);
    }
    if (c->comb.spacing > 1) {
        px_lane_ring_mul(ring, c->power, c->power, ring->unit);
    }
    px_lane_ring_store(ring, c->power);
    for (size_t i = 0; i < count; i++) {
        px_lane_ring_result(ring, results[i], i * work.lanes);
    }
}

static uint64_t multiply(px_lane_comb *self, px_value *const *results, const mp_limb_t *scalars,
                         size_t count) {
    residue_comb *c = (residue_comb *)self;
    const unsigned mode = c->ring.arithmetic->enter();
    for (size_t at = 0; at < count && !px_poll_after(c->poller, 0); at += c->width) {
        run_register(c, results + at, scalars + at * px_comb_scalar_limbs(&c->comb),
                     PX_MIN(count - at, c->width));
    }
    c->ring.arithmetic->leave(mode);
    return 0;
}

px_lane_comb *px_lane_comb_of_residues(const px_lanes_kernel *kernel, const px_domain *domain,
                                       const px_comb *comb, px_poller *poller) {
    const px_lane_arithmetic *arithmetic = kernel->arithmetic;
    residue_comb *c = px_alloc(1, sizeof *c);
    if (!c) {
        return NULL;
    }
    const size_t words = px_lane_residue_words(kernel, domain);
    const size_t width = arithmetic->width;
    *c = (residue_comb){
        {fill, multiply}, .comb = *comb, .poller = poller, .width = width, .row_words = words};
    c->entries = px_own(c, px_alloc_entries(px_comb_entries(comb) * words));
    c->power = px_own(c, px_alloc_limbs((2 * width + 1 + PX_MAX_TEETH) * words));
    px_lane_ring_init_shared(&c->ring, c, arithmetic, domain->modulus);
    if (!px_if_complete(c)) {
        return NULL;
    }
    c->operand = c->power + width * words;
    c->one = c->operand + width * words;
    c->teeth = c->one + words;
    const unsigned mode = arithmetic->enter();
    px_lane_ring_mul(&c->ring, c->power, c->ring.unit, c->ring.r_squared);
    put_rows(c, c->one, 1, c->power);
    arithmetic->leave(mode);
    return &c->interface;
}
