/* All lanes square and multiply in step. If they share the exponent, its windows slide. Otherwise
 * the windows are fixed, and each lane fetches its own entry from a table that is kept in rows. */
#include "arith/lanes/kinds.h"
#include "arith/lanes/moduli.h"

enum { TABLE_ENTRIES = 128, POLL_PRODUCTS = 1 << 20 };

typedef struct {
    px_lanes lanes;
    size_t max_bits;
    px_lane_arithmetic narrow[PX_NARROW_WIDTHS];
    px_lane_ring rings[PX_NARROW_WIDTHS + 1]; /* those that hold such moduli, the narrowest first */
    px_lane_ring *ring;                       /* of the present register */
    size_t digits, stride; /* of the present register's numbers; the stride is padded, in words */
    mpz_srcptr exponents[PX_MAX_WIDTH];      /* of the present register */
    px_word *base, *power, *operand, *table; /* one allocation */
} lane_powers;

static void mul(const lane_powers *p, px_word *r, const px_word *a, const px_word *b) {
    px_lane_ring_mul(p->ring, r, a, b);
}

static void sqr(const lane_powers *p, px_word *r, const px_word *a, size_t times) {
    p->ring->moduli.montgomery->mul(&p->ring->moduli, r, a, NULL, times);
}

/* Counts about this many products, by their digits. Short ones cost more a digit. */
static bool cancelled_after(lane_powers *p, size_t products) {
    return px_poll_after(&p->lanes.poller, products * (p->digits + 8) * (p->digits + 8));
}

/* The sliding window with the fewest products, for an exponent with this many ones. */
static unsigned sliding_window(size_t bits, size_t ones) {
    unsigned best = 1;
    size_t least = ones;
    for (unsigned window = 2; 1U << (window - 1) <= TABLE_ENTRIES; window++) {
        const size_t products = (1U << (window - 1)) + bits / (window + 1);
        if (products < least) {
            best = window;
            least = products;
        }
    }
    return best;
}

/* power = base^k, for one k >= 2 in every lane. */
static void raise_to_shared(lane_powers *p, const mpz_t k) {
    const size_t bits = px_bit_length(k);
    const unsigned window = sliding_window(bits, mpz_popcount(k));
    mul(p, p->table, p->base, p->ring->r_squared);
    if (window > 1) {
        sqr(p, p->operand, p->table, 1);
    }
    for (size_t i = 1; i < 1U << (window - 1); i++) {
        mul(p, p->table + i * p->stride, p->table + (i - 1) * p->stride, p->operand);
    }

    /* Bit 0 is left to the product that leaves Montgomery's form. */
    const px_word *so_far = NULL;
    for (size_t left = bits; left > 1;) {
        unsigned length = px_bits_at(k, left - 1, 1) ? (unsigned)PX_MIN(window, left - 1) : 1;
        unsigned digit = px_bits_at(k, left - length, length);
        for (; length > 1 && digit % 2 == 0; length--) {
            digit /= 2;
        }
        left -= length;
        const px_word *entry = p->table + digit / 2 * p->stride;
        if (!so_far) {
            so_far = entry;
            continue;
        }
        if (cancelled_after(p, length)) {
            return;
        }
        sqr(p, p->power, so_far, length);
        so_far = p->power;
        if (digit) {
            mul(p, p->power, p->power, entry);
        }
    }
    sqr(p, p->power, so_far, 1);
    mul(p, p->power, p->power, mpz_odd_p(k) ? p->base : p->ring->unit);
}

static px_word *table_row(const lane_powers *p, size_t entry, size_t lane) {
    return p->table + entry * p->stride + lane * px_padded(p->digits);
}

static void put_entry(const lane_powers *p, size_t entry, const px_word *a) {
    px_scatter_rows(p->ring->arithmetic, a, p->digits, table_row(p, entry, 0), px_padded(p->digits),
                    PX_EVERY_LANE);
}

/* Fills the table with base^0 to base^(entries - 1). An even entry is a square, which is cheaper
 * than a product. */
static void fill_table(lane_powers *p, size_t entries) {
    mul(p, p->power, p->ring->unit, p->ring->r_squared);
    put_entry(p, 0, p->power);
    mul(p, p->base, p->base, p->ring->r_squared);
    put_entry(p, 1, p->base);
    for (size_t entry = 2; entry < entries; entry += 2) {
        px_gather_rows(p->ring->arithmetic, p->power, p->digits, table_row(p, entry / 2, 0),
                       px_padded(p->digits), PX_EVERY_LANE);
        sqr(p, p->power, p->power, 1);
        put_entry(p, entry, p->power);
        mul(p, p->power, p->power, p->base);
        put_entry(p, entry + 1, p->power);
    }
}

/* r = the entries for each exponent's window at bit `at`. False if all those windows are 0. */
static bool get_entries(const lane_powers *p, px_word *r, size_t at, unsigned window) {
    const px_word *rows[PX_MAX_WIDTH];
    unsigned any = 0;
    for (size_t lane = 0; lane < p->ring->arithmetic->width; lane++) {
        const unsigned digit = px_bits_at(p->exponents[lane], at, window);
        rows[lane] = table_row(p, digit, lane);
        any |= digit;
    }
    p->ring->arithmetic->gather(r, rows, p->digits);
    return any != 0;
}

/* power = base^k, with each lane's own k of at most `bits` bits. */
static void raise_to_each(lane_powers *p, size_t bits) {
    const unsigned window = px_fixed_window(bits, false, TABLE_ENTRIES);
    fill_table(p, (size_t)1 << window);
    size_t at = bits ? (bits - 1) / window * window : 0;
    get_entries(p, p->power, at, window);
    while (at > 0 && !cancelled_after(p, window + 1)) {
        at -= window;
        const bool any = get_entries(p, p->operand, at, window);
        sqr(p, p->power, p->power, window);
        if (any) {
            mul(p, p->power, p->power, p->operand);
        }
    }
    mul(p, p->power, p->power, p->ring->unit);
}

/* Computes `count` requests, in the narrowest register that holds them. Spare lanes repeat the
 * last. */
static void run_register(lane_powers *p, px_value *const *results,
                         const px_request *const *requests, size_t count) {
    mpz_srcptr moduli[PX_MAX_WIDTH] = {0};
    mpz_srcptr bases[PX_MAX_WIDTH] = {0};
    size_t bits = 0;
    bool shared = true;
    for (p->ring = p->rings; p->ring->arithmetic->width < count;) {
        p->ring++;
    }
    for (size_t lane = 0; lane < p->ring->arithmetic->width; lane++) {
        const px_request *request = requests[PX_MIN(lane, count - 1)];
        moduli[lane] = request->domain->modulus;
        bases[lane] = request->base.x;
        p->exponents[lane] = request->k;
        bits = PX_MAX(bits, px_bit_length(request->k));
        shared = shared && mpz_cmp(request->k, p->exponents[0]) == 0;
    }
    px_lane_ring_set(p->ring, moduli);
    p->digits = p->ring->moduli.digits;
    p->stride = px_padded(p->digits) * p->ring->arithmetic->width;
    px_lane_ring_load(p->ring, p->base, bases);
    if (shared && bits > 1) {
        raise_to_shared(p, p->exponents[0]);
    } else {
        raise_to_each(p, bits);
    }
    px_lane_ring_store(p->ring, p->power);
    for (size_t lane = 0; lane < count; lane++) {
        px_lane_ring_result(p->ring, results[lane], lane);
    }
}

static uint64_t run(px_lanes *lanes, px_value *const *results, const px_request *const *requests,
                    size_t count) {
    const size_t width = lanes->arithmetic->width;
    for (size_t at = 0; at < count && !px_is_cancelled(lanes->poller.cancel); at += width) {
        run_register((lane_powers *)lanes, results + at, requests + at, PX_MIN(count - at, width));
    }
    return 0;
}

static uint64_t length_of(const px_lanes *lanes, const px_request *request) {
    const mpz_srcptr modulus = request->domain->modulus;
    if (mpz_even_p(modulus) || px_bit_length(modulus) > ((const lane_powers *)lanes)->max_bits) {
        return 0;
    }
    /* Long exponents of nearly one length keep their order, in which equal moduli are together. */
    const size_t bits = px_bit_length(request->k);
    return (uint64_t)mpz_size(modulus) << 48 | (bits > 128 ? (bits - 1) | 15 : bits);
}

px_lanes *px_lane_powers_create(const px_lane_arithmetic *arithmetic, size_t bits) {
    lane_powers *p = px_alloc(1, sizeof *p);
    if (!p) {
        return NULL;
    }
    p->lanes = (px_lanes){length_of, run, arithmetic, {.interval = POLL_PRODUCTS}};
    p->max_bits = bits;
    p->ring = p->rings;
    for (size_t i = 0; i < PX_NARROW_WIDTHS; i++) {
        if (px_tabled_for(arithmetic->narrow[i].tabled, bits)) {
            p->narrow[i] = *arithmetic->narrow[i].rows;
            p->narrow[i].tabled = arithmetic->narrow[i].tabled;
            px_lane_ring_init(p->ring++, p, &p->narrow[i], bits);
        }
    }
    px_lane_ring_init(p->ring, p, arithmetic, bits);
    const size_t words = p->ring->max_digits * arithmetic->width;
    p->base = px_own(p, px_alloc_limbs((3 + TABLE_ENTRIES) * words));
    if (!px_if_complete(p)) {
        return NULL;
    }
    p->power = p->base + words;
    p->operand = p->power + words;
    p->table = p->operand + words;
    return &p->lanes;
}
