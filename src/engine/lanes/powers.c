/* All lanes square and multiply in step. If they share the exponent, its windows slide. Otherwise
 * the windows are fixed, and each lane fetches its own entry from a table that is kept in rows. */
#include "lanes/powers.h"

#include <string.h>

#include "lanes/numbers.h"

enum { TABLE_ENTRIES = 64 };

struct px_lane_powers {
    const px_lane_arithmetic *arithmetic;
    size_t max_bits;

    /* The set-up of the last moduli. */
    const px_lane_montgomery *montgomery;
    px_lane_moduli moduli;
    mpz_t modulus[PX_MAX_WIDTH], r_squared[PX_MAX_WIDTH];
    mpz_t power_of_two;
    px_word *r_squared_digits;

    size_t stride; /* the words of a padded number */
    px_word *unit; /* the integer 1 */
    px_word *base, *power, *operand, *scratch, *table;
};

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

px_lane_powers *px_lane_powers_create(const px_lane_arithmetic *arithmetic, size_t bits) {
    const size_t width = arithmetic->width;
    const size_t n =
        px_padded(px_ceil_div(bits + 2, PX_DIGIT_BITS) + arithmetic->montgomery->block);
    px_lane_powers *p = px_alloc(1, sizeof *p);
    if (!p) {
        return NULL;
    }
    const struct {
        px_word **start;
        size_t vectors;
    } parts[] = {{&p->unit, n},
                 {&p->r_squared_digits, n},
                 {&p->scratch, px_conversion_room(n)},
                 {&p->base, n},
                 {&p->moduli.modulus, n},
                 {&p->operand, n},
                 {&p->power, n},
                 {&p->moduli.inverse, PX_MAX_WIDTH},
                 {&p->moduli.work, px_montgomery_work(n)},
                 {&p->table, TABLE_ENTRIES * n}};
    size_t vectors = 0;
    for (size_t i = 0; i < PX_COUNT(parts); i++) {
        vectors += parts[i].vectors;
    }
    px_word *memory = px_alloc_limbs(vectors * width);
    if (!memory) {
        px_free(p);
        return NULL;
    }
    for (size_t i = 0; i < PX_COUNT(parts); i++) {
        *parts[i].start = memory;
        memory += parts[i].vectors * width;
    }
    p->arithmetic = arithmetic;
    p->max_bits = bits;
    mpz_init2(p->power_of_two, 2 * n * PX_DIGIT_BITS + GMP_NUMB_BITS);
    for (size_t lane = 0; lane < width; lane++) {
        mpz_init2(p->modulus[lane], bits);
        mpz_init2(p->r_squared[lane], bits);
        p->unit[lane] = 1;
    }
    return p;
}

void px_lane_powers_destroy(px_lane_powers *p) {
    for (size_t lane = 0; lane < p->arithmetic->width; lane++) {
        mpz_clears(p->modulus[lane], p->r_squared[lane], NULL);
    }
    mpz_clear(p->power_of_two);
    px_free(p->unit);
    px_free(p);
}

static void set_moduli(px_lane_powers *p, const mpz_srcptr *moduli) {
    const size_t width = p->arithmetic->width;
    size_t bits = 0;
    bool same = true;
    for (size_t lane = 0; lane < width; lane++) {
        bits = PX_MAX(bits, px_bit_length(moduli[lane]));
        same = same && mpz_cmp(moduli[lane], p->modulus[lane]) == 0;
    }
    if (same) {
        return;
    }
    p->montgomery = choose_blocks(p->arithmetic, bits, &p->moduli.digits);
    const size_t n = p->moduli.digits;
    p->stride = px_padded(n) * width;
    mpz_set_ui(p->power_of_two, 0);
    mpz_setbit(p->power_of_two, 2 * n * PX_DIGIT_BITS);
    mpz_srcptr r_squared[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < width; lane++) {
        mpz_set(p->modulus[lane], moduli[lane]);
        p->moduli.inverse[lane] = px_digit_inverse(moduli[lane]);
        if (lane > 0 && mpz_cmp(moduli[lane], moduli[lane - 1]) == 0) {
            r_squared[lane] = r_squared[lane - 1];
        } else {
            mpz_tdiv_r(p->r_squared[lane], p->power_of_two, moduli[lane]);
            r_squared[lane] = p->r_squared[lane];
        }
    }
    px_lanes_load(p->arithmetic, p->moduli.modulus, n, moduli, p->scratch);
    px_lanes_load(p->arithmetic, p->r_squared_digits, n, r_squared, p->scratch);
    p->montgomery->prepare(&p->moduli);
}

static void mul(const px_lane_powers *p, px_word *r, const px_word *a, const px_word *b) {
    p->montgomery->mul(&p->moduli, r, a, b);
}

static void sqr(const px_lane_powers *p, px_word *r, const px_word *a) {
    p->montgomery->sqr(&p->moduli, r, a);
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
static void raise_to_shared(px_lane_powers *p, const mpz_t k) {
    const size_t bits = px_bit_length(k);
    const unsigned window = sliding_window(bits, mpz_popcount(k));
    mul(p, p->table, p->base, p->r_squared_digits);
    if (window > 1) {
        sqr(p, p->operand, p->table);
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
        for (; length > 0; length--, so_far = p->power) {
            sqr(p, p->power, so_far);
        }
        if (digit) {
            mul(p, p->power, p->power, entry);
        }
    }
    sqr(p, p->power, so_far);
    mul(p, p->power, p->power, mpz_odd_p(k) ? p->base : p->unit);
}

static unsigned fixed_window(size_t bits) {
    unsigned window = 1;
    while (2U << window <= TABLE_ENTRIES &&
           (2U << window) + bits / (window + 1) < (1U << window) + bits / window) {
        window++;
    }
    return window;
}

static px_word *table_row(const px_lane_powers *p, size_t entry, size_t lane) {
    return p->table + entry * p->stride + lane * px_padded(p->moduli.digits);
}

static void put_entry(const px_lane_powers *p, size_t entry, const px_word *a) {
    px_word *rows[PX_MAX_WIDTH];
    for (size_t lane = 0; lane < p->arithmetic->width; lane++) {
        rows[lane] = table_row(p, entry, lane);
    }
    p->arithmetic->scatter(rows, a, p->moduli.digits);
}

/* Fills the table with base^0 to base^(entries - 1). An even entry is a square, which is cheaper
 * than a product. */
static void fill_table(px_lane_powers *p, size_t entries) {
    mul(p, p->power, p->unit, p->r_squared_digits);
    put_entry(p, 0, p->power);
    mul(p, p->base, p->base, p->r_squared_digits);
    put_entry(p, 1, p->base);
    for (size_t entry = 2; entry < entries; entry += 2) {
        const px_word *rows[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < p->arithmetic->width; lane++) {
            rows[lane] = table_row(p, entry / 2, lane);
        }
        p->arithmetic->gather(p->power, rows, p->moduli.digits);
        sqr(p, p->power, p->power);
        put_entry(p, entry, p->power);
        mul(p, p->power, p->power, p->base);
        put_entry(p, entry + 1, p->power);
    }
}

/* r = the entries for each exponent's window at bit `at`. False if all those windows are 0. */
static bool get_entries(const px_lane_powers *p, px_word *r, const mpz_srcptr *exponents, size_t at,
                        unsigned window) {
    const px_word *rows[PX_MAX_WIDTH];
    unsigned any = 0;
    for (size_t lane = 0; lane < p->arithmetic->width; lane++) {
        const unsigned digit = px_bits_at(exponents[lane], at, window);
        rows[lane] = table_row(p, digit, lane);
        any |= digit;
    }
    p->arithmetic->gather(r, rows, p->moduli.digits);
    return any != 0;
}

/* power = base^k, with each lane's own k of at most `bits` bits. */
static void raise_to_each(px_lane_powers *p, const mpz_srcptr *exponents, size_t bits) {
    const unsigned window = fixed_window(bits);
    fill_table(p, (size_t)1 << window);
    size_t at = bits ? (bits - 1) / window * window : 0;
    get_entries(p, p->power, exponents, at, window);
    while (at > 0) {
        at -= window;
        for (unsigned i = 0; i < window; i++) {
            sqr(p, p->power, p->power);
        }
        if (get_entries(p, p->operand, exponents, at, window)) {
            mul(p, p->power, p->power, p->operand);
        }
    }
    mul(p, p->power, p->power, p->unit);
}

/* Computes the `count` requests that `order` names, which fit one register. Spare lanes repeat the
 * last request. */
static void run_register(px_lane_powers *p, px_value *const *results,
                         const px_request *const *requests, const unsigned char *order,
                         size_t count) {
    mpz_srcptr moduli[PX_MAX_WIDTH] = {0};
    mpz_srcptr bases[PX_MAX_WIDTH] = {0};
    mpz_srcptr exponents[PX_MAX_WIDTH] = {0};
    mpz_ptr powers[PX_MAX_WIDTH] = {0};
    size_t bits = 0;
    bool shared = true;
    for (size_t lane = 0; lane < p->arithmetic->width; lane++) {
        const px_request *request = requests[order[PX_MIN(lane, count - 1)]];
        moduli[lane] = request->domain->modulus;
        bases[lane] = request->base.x;
        exponents[lane] = request->k;
        bits = PX_MAX(bits, px_bit_length(request->k));
        shared = shared && mpz_cmp(request->k, exponents[0]) == 0;
        if (lane < count) {
            powers[lane] = results[order[lane]]->x;
            results[order[lane]]->infinity = false;
        }
    }
    set_moduli(p, moduli);
    px_lanes_load(p->arithmetic, p->base, p->moduli.digits, bases, p->scratch);
    if (shared && bits > 1) {
        raise_to_shared(p, exponents[0]);
    } else {
        raise_to_each(p, exponents, bits);
    }
    px_lanes_store(p->arithmetic, powers, p->power, p->moduli.digits, moduli, p->scratch);
}

uint64_t px_lane_powers_run(px_lane_powers *p, px_value *const *results,
                            const px_request *const *requests, size_t count) {
    unsigned char order[PX_LANES_MAX_REQUESTS];
    uint64_t keys[PX_LANES_MAX_REQUESTS] = {0};
    uint64_t left_out = 0;
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        const mpz_srcptr modulus = requests[i]->domain->modulus;
        if (mpz_even_p(modulus) || px_bit_length(modulus) > p->max_bits) {
            left_out |= UINT64_C(1) << i;
        } else {
            keys[i] = (uint64_t)mpz_size(modulus) << 48 | px_bit_length(requests[i]->k);
            order[taken++] = (unsigned char)i;
        }
    }
    px_sort_longest_first(order, taken, keys);
    for (size_t at = 0; at < taken; at += p->arithmetic->width) {
        run_register(p, results, requests, order + at, PX_MIN(taken - at, p->arithmetic->width));
    }
    return left_out;
}
