/* All lanes double and add in step, by fixed windows with signed digits. Each lane fetches its own
 * entry from an affine table that is kept in rows. A whole call has two inversions: one for all its
 * tables and one for all its results. A lane that meets a special case ends with Z = 0, which those
 * inversions find.
 *
 * On a curve with the endomorphism, long scalars are split in two. A window then adds two entries,
 * the second with beta x for its x. */
#include <stdlib.h>

#include "arith/group/lattice.h"
#include "arith/lanes/kinds.h"
#include "arith/lanes/numbers.h"
#include "arith/lanes/points.h"
#include "arith/recode/bits.h"

enum { MAX_ENTRIES = 16, POLL_WINDOWS = 256, HALF_LIMBS = PX_LANES_MAX_CURVE_BITS / 128 + 1 };
enum { MOST_REGISTERS = PX_LANES_MAX_REQUESTS / 2 };

_Static_assert(PX_LANES_MAX_CURVE_BITS == PX_MAX_FIELD_DIGITS * PX_DIGIT_BITS - 4,
               "the longest field must hold the longest curve");

/* The requests that share a register. */
typedef struct {
    size_t parts;                   /* of each scalar: 1, or 2 if they are split */
    mpz_t scalars[PX_MAX_WIDTH][2]; /* views of the parts' sizes */
    bool negative[PX_MAX_WIDTH][2];
    mp_limb_t halves[PX_MAX_WIDTH][2][HALF_LIMBS];
    size_t bits; /* of the longest part */
    unsigned window;
    px_lane_affine point; /* the base, and in the end the result without its Z */
    px_lane_multiple multiples[MAX_ENTRIES - 1];
} register_state;

/* The parts of a table entry. */
enum { ENTRY_X, ENTRY_BETA_X, ENTRY_W, ENTRY_MINUS_W, ENTRY_PARTS };

typedef struct {
    px_lanes lanes;
    px_domain *domain;
    px_lane_curve curve;
    const px_lattice *lattice; /* NULL without the endomorphism */
    px_lane_element beta;
    px_lane_total sum;
    px_word table[MAX_ENTRIES * ENTRY_PARTS * PX_MAX_WIDTH * PX_PADDED_FIELD_DIGITS];
    /* One of each for every register. */
    px_lane_element z[MOST_REGISTERS], scratch[MOST_REGISTERS];
    register_state registers[];
} lane_multiples;

static size_t entries_of(const register_state *state) {
    return (size_t)1 << (state->window - 1);
}

/* Where a lane keeps a part of `multiple` times its point. */
static px_word *table_row(lane_multiples *m, size_t multiple, size_t part, size_t lane) {
    const size_t row = ((multiple - 1) * ENTRY_PARTS + part) * PX_MAX_WIDTH + lane;
    return m->table + row * px_padded(m->curve.field.digits);
}

static void put_part(lane_multiples *m, size_t multiple, size_t part, const px_lane_element *a) {
    const px_lane_field *f = &m->curve.field;
    px_scatter_rows(f->arithmetic, a->words, f->digits, table_row(m, multiple, part, 0),
                    px_padded(f->digits), PX_EVERY_LANE);
}

static void put_entry(lane_multiples *m, const register_state *state, size_t multiple,
                      const px_lane_affine *point) {
    const px_lane_field *f = &m->curve.field;
    px_lane_element t;
    put_part(m, multiple, ENTRY_X, &point->x);
    put_part(m, multiple, ENTRY_W, &point->w);
    px_lane_sub(f, &t, &f->zero, &point->w);
    put_part(m, multiple, ENTRY_MINUS_W, &t);
    if (state->parts == 2) {
        px_lane_mul(f, &t, &point->x, &m->beta);
        put_part(m, multiple, ENTRY_BETA_X, &t);
    }
}

/* `inverse` is 1/Z of the register's last multiple, and is used up. */
static void fill_table(lane_multiples *m, const register_state *state, px_lane_element *inverse) {
    for (size_t multiple = entries_of(state); multiple >= 2; multiple--) {
        const px_lane_multiple *each = &state->multiples[multiple - 2];
        px_lane_affine point;
        px_lane_scale(&m->curve, &point, &each->x, &each->w, inverse);
        if (multiple > 2) {
            px_lane_mul(&m->curve.field, inverse, inverse, &each[-1].ratio);
        }
        put_entry(m, state, multiple, &point);
    }
    put_entry(m, state, 1, &state->point);
}

static int signed_digit(const mpz_t k, size_t at, unsigned length) {
    const px_word below = at ? px_bits_at(k, at - 1, length + 1) : 2 * mpz_getlimbn(k, 0);
    return px_digit_of(below, (int)length, true);
}

/* r = each lane's entry for its digit. */
static void get_entries(lane_multiples *m, px_lane_term *r, const register_state *state,
                        size_t part, size_t at, unsigned length) {
    const px_lane_field *f = &m->curve.field;
    const px_word *x[PX_MAX_WIDTH];
    const px_word *w[PX_MAX_WIDTH];
    r->present = 0;
    for (size_t lane = 0; lane < f->arithmetic->width; lane++) {
        const int digit = signed_digit(state->scalars[lane][part], at, length);
        const size_t multiple = digit ? (size_t)abs(digit) : 1;
        x[lane] = table_row(m, multiple, ENTRY_X + part, lane);
        w[lane] =
            table_row(m, multiple, ENTRY_W + ((digit < 0) != state->negative[lane][part]), lane);
        r->present |= (unsigned)(digit != 0) << lane;
    }
    f->arithmetic->gather(r->point.x.words, x, f->digits);
    f->arithmetic->gather(r->point.w.words, w, f->digits);
}

/* Multiplies the register's point by its scalars, with the table filled. z = the result's Z. */
static void multiply(lane_multiples *m, register_state *state, px_lane_element *z) {
    const px_lane_field *f = &m->curve.field;
    px_lane_total *sum = &m->sum;
    sum->point = sum->places;
    sum->present = 0;
    for (size_t at = PX_MAX(state->bits + 1, state->window);
         at > 0 && !px_poll_after(&m->lanes.poller, 1);) {
        const unsigned length = (unsigned)PX_MIN(state->window, at);
        at -= length;
        px_lane_term entries[2];
        for (size_t part = 0; part < state->parts; part++) {
            get_entries(m, &entries[part], state, part, at, length);
        }
        if (sum->present) {
            px_lane_double(&m->curve, sum->point, length);
        }
        for (size_t part = 0; part < state->parts; part++) {
            px_lane_add_term(&m->curve, sum, &entries[part], NULL);
        }
    }
    /* A multiple of the order splits into zeros, and is left to the caller as a special case. */
    px_lane_take_total(f, &state->point, z, sum, &f->zero);
}

/* Two halves take the additions of the whole scalar, so a short one is not worth splitting. */
static void split_scalars(const lane_multiples *m, register_state *state) {
    const size_t half_bits = m->lattice ? px_lattice_bits(m->lattice) : 0;
    const bool pays =
        m->lattice && 4 * state->bits > 5 * half_bits && state->bits <= px_scalar_bits(m->domain);
    state->parts = 1 + pays;
    state->bits = pays ? half_bits : state->bits;
    for (size_t lane = 0; pays && lane < m->curve.field.arithmetic->width; lane++) {
        mpz_t *k = state->scalars[lane];
        mp_limb_t(*halves)[HALF_LIMBS] = state->halves[lane];
        px_lattice_split(m->lattice, halves[0], halves[1], state->negative[lane],
                         mpz_limbs_read(*k), mpz_size(*k));
        mpz_roinit_n(k[0], halves[0], (mp_size_t)px_limbs_for(half_bits));
        mpz_roinit_n(k[1], halves[1], (mp_size_t)px_limbs_for(half_bits));
    }
}

/* Loads `count` requests, which fit one register, and computes the multiples for their table. Spare
 * lanes repeat the last request. */
static void start_register(lane_multiples *m, register_state *state, px_lane_element *z,
                           const px_request *const *requests, size_t count) {
    const px_value *points[PX_MAX_WIDTH] = {0};
    state->bits = 0;
    for (size_t lane = 0; lane < m->curve.field.arithmetic->width; lane++) {
        const px_request *request = requests[PX_MIN(lane, count - 1)];
        points[lane] = &request->base;
        *state->scalars[lane][0] = *request->k;
        state->negative[lane][0] = false;
        state->bits = PX_MAX(state->bits, px_bit_length(request->k));
    }
    split_scalars(m, state);
    state->window = px_fixed_window(state->parts * state->bits, true, MAX_ENTRIES);
    px_lane_encode_points(&m->curve, &state->point, points);
    px_lane_small_multiples(&m->curve, state->multiples, z, &state->point, entries_of(state) - 1);
}

static uint64_t run(px_lanes *lanes, px_value *const *results, const px_request *const *requests,
                    size_t count) {
    lane_multiples *m = (lane_multiples *)lanes;
    px_lane_field *f = &m->curve.field;
    const size_t width = f->arithmetic->width;
    const size_t registers = px_ceil_div(count, width);
    for (size_t i = 0; i < registers; i++) {
        start_register(m, &m->registers[i], &m->z[i], requests + i * width,
                       PX_MIN(width, count - i * width));
    }
    uint64_t special = px_lane_invert(f, m->z, registers, m->scratch);
    for (size_t i = 0; i < registers; i++) {
        fill_table(m, &m->registers[i], &m->z[i]);
        multiply(m, &m->registers[i], &m->z[i]);
    }
    special |= px_lane_invert(f, m->z, registers, m->scratch);
    for (size_t i = 0; i < registers; i++) {
        px_value *wanted[PX_MAX_WIDTH] = {0};
        for (size_t at = i * width; at < PX_MIN(count, (i + 1) * width); at++) {
            wanted[at - i * width] = special >> at & 1 ? NULL : results[at];
        }
        px_lane_affine *point = &m->registers[i].point;
        px_lane_scale(&m->curve, point, &point->x, &point->w, &m->z[i]);
        px_lane_decode_points(&m->curve, wanted, point);
    }
    return special;
}

static uint64_t length_of(const px_lanes *lanes, const px_request *request) {
    const px_domain *curve = ((const lane_multiples *)lanes)->domain;
    const bool taken = !request->base.infinity && px_compare_groups(request->domain, curve) == 0;
    return taken ? px_bit_length(request->k) : 0;
}

px_lanes *px_lane_multiples_create(const px_lane_arithmetic *arithmetic, const px_domain *curve) {
    const size_t registers = PX_LANES_MAX_REQUESTS / arithmetic->width;
    lane_multiples *m = px_alloc(1, sizeof *m + registers * sizeof *m->registers);
    px_domain *own = px_own(m, px_alloc_domains(1));
    if (!px_if_complete(m)) {
        return NULL;
    }
    m->lanes = (px_lanes){length_of, run, arithmetic, {.interval = POLL_WINDOWS}};
    px_domain_set(m->domain = own, curve);
    px_lane_curve_init(&m->curve, arithmetic, curve);
    PX_LANE_INTEGER(beta);
    m->lattice = px_glv_create(m, beta, curve);
    px_lane_constant(&m->curve.field, &m->beta, beta);
    return px_if_complete(m);
}
