/* An entry is the row of x followed by the row of w. Affine additions that share one inversion
 * build the table, and sum the entries of a large batch in pairs. A small batch, or a comb that
 * needs doublings, is summed in Jacobian coordinates. */
#include <stdlib.h>

#include "arith/lanes/comb.h"
#include "arith/lanes/numbers.h"
#include "arith/lanes/points.h"

/* Affine sums pay once an inversion serves enough additions. */
enum { MOST_PAIRS = 128, FEWEST_PAIRS_TO_PAY = 32 };

typedef struct {
    px_lane_comb interface;
    px_lane_curve curve;
    px_comb comb;
    px_poller *poller;
    size_t width, digits;
    unsigned all; /* the mask of all lanes */
    px_word *entries;
    px_lane_total sum;
    px_lane_term terms[2 * MOST_PAIRS];
    px_lane_element runs[MOST_PAIRS], prefixes[MOST_PAIRS];
} point_comb;

size_t px_lane_point_words(const px_lanes_kernel *kernel, const px_domain *domain) {
    px_lane_field field;
    px_lane_field_init(&field, kernel->arithmetic, domain->modulus);
    return 2 * field.digits;
}

static px_word *entry_at(const point_comb *c, size_t block, size_t size) {
    return c->entries + (block * px_comb_digit_bound(&c->comb) + size) * 2 * c->digits;
}

/* The lanes take `count` adjacent entries, and spare lanes repeat the last. */
static void get_adjacent(const point_comb *c, px_lane_term *r, const px_word *first, size_t count) {
    const px_lane_arithmetic *arithmetic = c->curve.field.arithmetic;
    px_gather_rows(arithmetic, r->point.x.words, c->digits, first, 2 * c->digits, count);
    px_gather_rows(arithmetic, r->point.w.words, c->digits, first + c->digits, 2 * c->digits,
                   count);
    r->present = c->all;
}

static void put_entry(const point_comb *c, px_word *entry, const px_lane_affine *p, size_t lane) {
    for (size_t i = 0; i < c->digits; i++) {
        entry[i] = p->x.words[i * c->width + lane];
        entry[c->digits + i] = p->w.words[i * c->width + lane];
    }
}

static void select_affine(const px_lane_field *f, px_lane_affine *r, const px_lane_affine *p,
                          unsigned mask) {
    px_lane_select(f, &r->x, &p->x, mask);
    px_lane_select(f, &r->w, &p->w, mask);
}

/* p += q, given 1 / 2(x_q - x_p). The numbers bound each result, in the units of field.h. */
static void add_with_inverse(const point_comb *c, px_lane_term *p, const px_lane_term *q,
                             const px_lane_element *inverse) {
    const px_lane_field *f = &c->curve.field;
    const px_lane_affine *a = &p->point, *b = &q->point;
    px_lane_element slope, run;
    px_lane_affine sum;
    px_lane_sub(f, &slope, &b->w, &a->w);             /* 4 */
    px_lane_mul(f, &slope, &slope, inverse);          /* 1.3 */
    px_lane_sqr_sub(f, &sum.x, &slope, &a->x, &b->x); /* 2 */
    px_lane_twice_difference(f, &run, &a->x, &sum.x); /* 8 */
    px_lane_mul_sub(f, &sum.w, &slope, &run, &a->w);  /* 2 */
    select_affine(f, &sum, a, c->all & ~q->present);
    select_affine(f, &sum, b, q->present & ~p->present);
    select_affine(f, &p->point, &sum, c->all);
    p->present |= q->present;
}

/* p[i] += q[i * step] for i < count, with one inversion. Returns the mask of the lanes in which a
 * pair has the same x; all the sums in those lanes are arbitrary. */
static unsigned add_pairs(point_comb *c, px_lane_term *p, const px_lane_term *q, size_t step,
                          size_t count) {
    px_lane_field *f = &c->curve.field;
    px_lane_element rest, inverse;
    for (size_t i = 0; i < count; i++) {
        const px_lane_term *other = &q[i * step];
        px_lane_sub(f, &c->runs[i], &other->point.x, &p[i].point.x); /* 4 */
        px_lane_select(f, &c->runs[i], &f->one, c->all & ~(p[i].present & other->present));
        px_lane_mul(f, i + 1 < count ? &c->prefixes[i + 1] : &rest,
                    i > 0 ? &c->prefixes[i] : &f->one, &c->runs[i]); /* 1.34 */
    }
    const unsigned special = (unsigned)px_lane_invert(f, &rest, 1, &inverse) & c->all;
    px_lane_mul(f, &rest, &rest, &c->curve.half);
    for (size_t i = count; i-- > 0;) {
        if (i > 0) {
            px_lane_mul(f, &inverse, &rest, &c->prefixes[i]); /* 1.12 */
            px_lane_mul(f, &rest, &rest, &c->runs[i]);        /* 1.34 */
        }
        add_with_inverse(c, &p[i], &q[i * step], i > 0 ? &inverse : &rest);
    }
    px_poll_after(c->poller, count);
    return special;
}

static bool put_teeth(point_comb *c, size_t block, const px_value *teeth) {
    for (size_t first = 0; first < c->comb.teeth; first += c->width) {
        const size_t count = PX_MIN(c->comb.teeth - first, c->width);
        const px_value *points[PX_MAX_WIDTH];
        for (size_t lane = 0; lane < c->width; lane++) {
            points[lane] = &teeth[first + PX_MIN(lane, count - 1)];
            if (points[lane]->infinity) {
                return false;
            }
        }
        px_lane_encode_points(&c->curve, &c->terms->point, points);
        for (size_t lane = 0; lane < count; lane++) {
            put_entry(c, entry_at(c, block, (size_t)1 << (first + lane)), &c->terms->point, lane);
        }
    }
    return true;
}

/* The entry top + i is the sum of the entries top and i, for `count` values of i from `first`. */
static bool put_sums(point_comb *c, size_t block, size_t top, size_t first, size_t count) {
    const size_t pairs = px_ceil_div(count, c->width);
    px_lane_term *tooth = &c->terms[pairs];
    get_adjacent(c, tooth, entry_at(c, block, top), 1);
    for (size_t i = 0; i < pairs; i++) {
        get_adjacent(c, &c->terms[i], entry_at(c, block, first + i * c->width),
                     count - i * c->width);
    }
    const unsigned special = add_pairs(c, c->terms, tooth, 0, pairs);
    for (size_t i = 0; i < count; i++) {
        put_entry(c, entry_at(c, block, top + first + i), &c->terms[i / c->width].point,
                  i % c->width);
    }
    return special == 0;
}

static bool fill(px_lane_comb *self, size_t block, const px_value *teeth) {
    point_comb *c = (point_comb *)self;
    const size_t most = MOST_PAIRS * c->width;
    const unsigned mode = c->curve.field.arithmetic->enter();
    bool ok = put_teeth(c, block, teeth);
    for (size_t top = 2; top + 1 < px_comb_digit_bound(&c->comb); top *= 2) {
        for (size_t first = 1; ok && first < top && !px_poll_after(c->poller, 0); first += most) {
            ok = put_sums(c, block, top, first, PX_MIN(top - first, most));
        }
    }
    c->curve.field.arithmetic->leave(mode);
    return ok;
}

/* Where one term of a register lies in the table. */
typedef struct {
    const px_word *rows[PX_MAX_WIDTH];
    unsigned present, negative;
} term_rows;

/* The requests of one register. Each has 2^spread adjacent lanes, which take its blocks in turn. */
typedef struct {
    const mp_limb_t *scalars;
    size_t count, blocks;
    unsigned spread;
} register_work;

/* Starts to fetch each lane's entry, from this block on. Spare lanes are at infinity. */
static void find_term(const point_comb *c, term_rows *r, const register_work *work,
                      size_t first_block, size_t column) {
    const size_t limbs = px_comb_scalar_limbs(&c->comb);
    r->present = r->negative = 0;
    for (size_t lane = 0; lane < c->width; lane++) {
        const size_t request = lane >> work->spread;
        const size_t block = first_block + lane - (request << work->spread);
        r->rows[lane] = c->entries;
        if (request < work->count && block < work->blocks) {
            const int digit =
                px_comb_digit(&c->comb, work->scalars + request * limbs, block, column);
            r->rows[lane] = entry_at(c, block, (size_t)abs(digit));
            r->present |= (unsigned)(digit != 0) << lane;
            r->negative |= (unsigned)(digit < 0) << lane;
            px_prefetch_entry(r->rows[lane], 2 * c->digits);
        }
    }
}

static void get_term(const point_comb *c, px_lane_term *r, term_rows *where) {
    const px_lane_field *f = &c->curve.field;
    f->arithmetic->gather(r->point.x.words, where->rows, c->digits);
    for (size_t lane = 0; lane < c->width; lane++) {
        where->rows[lane] += c->digits;
    }
    f->arithmetic->gather(r->point.w.words, where->rows, c->digits);
    r->present = where->present;
    if (where->negative) {
        px_lane_element negated;
        px_lane_sub(f, &negated, &f->zero, &r->point.w);
        px_lane_select(f, &r->point.w, &negated, where->negative);
    }
}

/* Each lane adds the sum of the lane that is so far from it. `spare` is scratch. */
static void add_across_lanes(const point_comb *c, px_lane_total *sum, size_t apart,
                             px_lane_term *spare) {
    px_lane_element z;
    const px_lane_arithmetic *arithmetic = c->curve.field.arithmetic;
    arithmetic->swap_lanes(spare->point.x.words, sum->point->x.words, c->digits, apart);
    arithmetic->swap_lanes(spare->point.w.words, sum->point->w.words, c->digits, apart);
    arithmetic->swap_lanes(z.words, sum->point->z.words, c->digits, apart);
    spare->present = 0;
    for (size_t lane = 0; lane < c->width; lane++) {
        spare->present |= (sum->present >> (lane ^ apart) & 1) << lane;
    }
    px_lane_add_term(&c->curve, sum, spare, &z);
}

/* r = the multiples for one register, in Jacobian coordinates with this z. */
static void sum_in_turn(point_comb *c, px_lane_term *r, px_lane_element *z,
                        const register_work *work) {
    const px_lane_field *f = &c->curve.field;
    const size_t lanes = (size_t)1 << work->spread;
    px_lane_total *sum = &c->sum;
    sum->point = sum->places;
    sum->present = 0;
    term_rows where;
    find_term(c, &where, work, 0, c->comb.spacing - 1);
    for (size_t column = c->comb.spacing; column-- > 0;) {
        if (sum->present) {
            px_lane_double(&c->curve, sum->point, 1);
        }
        for (size_t block = 0; block < work->blocks; block += lanes) {
            const bool last = block + lanes >= work->blocks;
            get_term(c, r, &where);
            if (!last || column > 0) {
                find_term(c, &where, work, last ? 0 : block + lanes, column - last);
            }
            px_lane_add_term(&c->curve, sum, r, NULL);
            if (px_poll_after(c->poller, 1)) {
                column = 0;
                break;
            }
        }
    }
    for (size_t apart = 1; apart < lanes; apart *= 2) {
        add_across_lanes(c, sum, apart, r);
    }
    px_lane_take_total(f, &r->point, z, sum, &f->one);
    r->present = sum->present;
}

static register_work part_of(const point_comb *c, const register_work *work, size_t index) {
    const size_t first = index * c->width;
    return (register_work){work->scalars + first * px_comb_scalar_limbs(&c->comb),
                           work->count - first, work->blocks, work->spread};
}

/* These two leave the multiples in the first terms, and return the mask of the lanes that failed.
 * Their work may fill several registers. */

static uint64_t sum_jacobian(point_comb *c, const register_work *work) {
    const size_t registers = px_ceil_div(work->count, c->width);
    for (size_t i = 0; i < registers; i++) {
        const register_work part = part_of(c, work, i);
        sum_in_turn(c, &c->terms[i], &c->runs[i], &part);
    }
    const uint64_t special = px_lane_invert(&c->curve.field, c->runs, registers, c->prefixes);
    for (size_t i = 0; i < registers; i++) {
        px_lane_affine *point = &c->terms[i].point;
        px_lane_scale(&c->curve, point, &point->x, &point->w, &c->runs[i]);
    }
    return special;
}

static uint64_t sum_affine(point_comb *c, const register_work *work) {
    enum { AHEAD = 8 };
    const size_t registers = px_ceil_div(work->count, c->width);
    const size_t blocks = work->blocks;
    term_rows where[AHEAD];
    for (size_t i = 0; i < blocks * registers + AHEAD; i++) {
        if (i >= AHEAD) {
            get_term(c, &c->terms[i - AHEAD], &where[i % AHEAD]);
        }
        if (i < blocks * registers) {
            const register_work part = part_of(c, work, i % registers);
            find_term(c, &where[i % AHEAD], &part, i / registers, 0);
        }
    }
    uint64_t lanes = 0;
    for (size_t left = blocks; left > 1; left -= left / 2) {
        lanes |= add_pairs(c, c->terms, &c->terms[(left - left / 2) * registers], 1,
                           left / 2 * registers);
    }
    uint64_t special = 0;
    for (size_t i = 0; i < registers; i++) {
        special |= lanes << i * c->width;
    }
    return special;
}

/* Returns the mask of the requests whose lanes failed. */
static uint64_t put_results(const point_comb *c, px_value *const *results,
                            const register_work *work, uint64_t special) {
    uint64_t left_out = 0;
    for (size_t i = 0; i < work->count;) {
        const px_lane_term *sum = &c->terms[i / c->width];
        px_value *wanted[PX_MAX_WIDTH] = {0};
        for (size_t lane = 0; lane < c->width && i < work->count;
             lane += (size_t)1 << work->spread, i++) {
            left_out |= (special >> (i << work->spread) & 1) << i;
            results[i]->infinity = true;
            wanted[lane] = sum->present >> lane & 1 ? results[i] : NULL;
        }
        px_lane_decode_points(&c->curve, wanted, &sum->point);
    }
    return left_out;
}

static uint64_t multiply(px_lane_comb *self, px_value *const *results, const mp_limb_t *scalars,
                         size_t count) {
    point_comb *c = (point_comb *)self;
    register_work work = {.blocks = px_comb_blocks_used(&c->comb, scalars, count)};
    const size_t fitting = PX_COUNT(c->terms) / work.blocks * c->width;
    const unsigned mode = c->curve.field.arithmetic->enter();
    uint64_t left_out = 0;
    for (size_t first = 0; first < count; first += work.count) {
        const size_t left = count - first;
        const size_t pairs = px_ceil_div(PX_MIN(left, fitting), c->width) * (work.blocks / 2);
        work.scalars = scalars + first * px_comb_scalar_limbs(&c->comb);
        work.spread = (unsigned)__builtin_ctzll(px_lanes_per_request(c->width, left, work.blocks));
        const bool affine =
            c->comb.spacing == 1 && work.spread == 0 && pairs >= FEWEST_PAIRS_TO_PAY;
        work.count = affine ? PX_MIN(left, fitting) : left;
        left_out |=
            put_results(c, results + first, &work, (affine ? sum_affine : sum_jacobian)(c, &work))
            << first;
    }
    c->curve.field.arithmetic->leave(mode);
    return left_out;
}

px_lane_comb *px_lane_comb_of_points(const px_lanes_kernel *kernel, const px_domain *domain,
                                     const px_comb *comb, px_poller *poller) {
    point_comb *c = px_alloc(1, sizeof *c);
    if (!c) {
        return NULL;
    }
    px_lane_curve_init(&c->curve, kernel->arithmetic, domain);
    c->interface = (px_lane_comb){fill, multiply};
    c->comb = *comb;
    c->poller = poller;
    c->width = kernel->arithmetic->width;
    c->digits = c->curve.field.digits;
    c->all = (1U << c->width) - 1;
    /* `gather` reads past the end of a row. */
    c->entries = px_own(c, px_alloc_entries(px_comb_entries(comb) * 2 * c->digits + PX_MAX_WIDTH));
    return px_if_complete(c);
}
