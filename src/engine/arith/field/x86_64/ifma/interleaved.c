/* Montgomery products of short numbers, for one, two or four moduli at once. The numbers are
 * interleaved as in the lanes, digit by digit, so a vector holds 8 / width digits of each.
 *
 * Short products wait on latency, so there is no chain of quotients. With n digits, each digit
 * i < n - 1 of the product is multiplied by its row of a table, B^(i + 1 - n) mod m, and added to
 * the upper digits. One step of Montgomery's then removes digit n - 1. Its quotient is linear in
 * the digits too, and is ready when the rows are done. */
#include "arith/field/x86_64/ifma/vector.h"
#include "arith/lanes/arithmetic.h"

/* Sanitizers would take minutes to compile a copy for each length. */
#if defined(PX_SANITIZED) || defined(PX_IFMA_TWIN)
#define STEP static __attribute__((noinline)) PX_IFMA
#else
#define STEP PX_IFMA_INLINE
#endif

enum { MOST_VECTORS = 10, FEW_VECTORS = 3 };

typedef struct {
    int width, digits;
    int span;    /* the digits of one number in a vector */
    int vectors; /* of a number */
    int chains;  /* sums for each half of a column: more than one if the columns are few */
} shape;

static inline shape shape_of(int width, int digits) {
    const int vectors = (width * digits + PX_V8_LANES - 1) / PX_V8_LANES;
    return (shape){width, digits, PX_V8_LANES / width, vectors, vectors > FEW_VECTORS ? 1 : 2};
}

/* The lanes of a vector's digits from this one up. */
static inline unsigned lanes_from(shape s, int digit) {
    return PX_ALL_LANES << s.width * PX_MIN(PX_MAX(digit, 0), s.span) & PX_ALL_LANES;
}

/* The digits of y from `first` up, where -span < first < digits. */
STEP px_v8 window(shape s, const px_v8 *y, int first) {
    const int v = (first + s.span - 1) / s.span;
    return px_v8_move_up(v < s.vectors ? y[v] : px_v8_all(0), v > 0 ? y[v - 1] : px_v8_all(0),
                         s.width * (v * s.span - first));
}

STEP px_v8 digit_at(shape s, const mp_limb_t *x, int i) {
    return px_v8_load_repeated(x + i * s.width, s.width);
}

/* The halves of the squares of y's digits that lie in the words from `first` up. */
STEP px_v8 diagonal(shape s, const px_v8 *y, int first) {
    const int lowest = PX_MAX(first, 0) / 2;
    const int from =
        (first + s.span - 1) / 2 / s.span > lowest / s.span ? lowest : lowest / s.span * s.span;
    mp_limb_t index[PX_V8_LANES];
    PX_V8_UNROLLED for (int lane = 0; lane < PX_V8_LANES; lane++) {
        const int word = PX_MAX(first + lane / s.width, 0);
        index[lane] = (word / 2 - from) * s.width + lane % s.width + word % 2 * PX_V8_LANES;
    }
    const px_v8 x = window(s, y, from);
    const px_v8 halves = px_v8_permute_two(
        px_v8_add_low(px_v8_all(0), x, x, PX_ALL_LANES),
        px_v8_add_high(px_v8_all(0), x, x, PX_ALL_LANES),
        px_v8_of(index[0], index[1], index[2], index[3], index[4], index[5], index[6], index[7]));
    return px_v8_keep(halves, lanes_from(s, -first));
}

typedef struct {
    px_v8 low[MOST_VECTORS], high[MOST_VECTORS];
} sums;

STEP void clear(shape s, sums *t) {
    PX_V8_UNROLLED for (int k = 0; k < s.chains * s.vectors; k++) {
        t->low[k] = t->high[k] = px_v8_all(0);
    }
}

STEP void join_chains(shape s, sums *t) {
    PX_V8_UNROLLED for (int k = 0; k < (s.chains - 1) * s.vectors; k++) {
        t->low[k] = px_v8_add_exact(t->low[k], t->low[k + s.vectors]);
        t->high[k] = px_v8_add_exact(t->high[k], t->high[k + s.vectors]);
    }
}

/* r = the words of xy from `first` up, as many as a number has. The low halves of digit i of x meet
 * the same windows of y as the high halves of digit i - 1, and digits a span apart share them too.
 */
STEP void half_product(shape s, bool square, px_v8 *r, int first, const mp_limb_t *x,
                       const px_v8 *y) {
    sums t;
    clear(s, &t);
    PX_V8_UNROLLED for (int start = 0; start < s.span; start++) {
        PX_FORGET_MEMORY();
        PX_V8_UNROLLED for (int i = start; i <= s.digits - square; i += s.span) {
            PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
                const int j = first + v * s.span - i;
                const int k = v + i % s.chains * s.vectors;
                const unsigned low = square ? lanes_from(s, i + 1 - j) : PX_ALL_LANES;
                const unsigned high = square ? lanes_from(s, i - j) : PX_ALL_LANES;
                if (j > -s.span && j < s.digits && low && i < s.digits - square) {
                    t.low[k] = px_v8_add_low(t.low[k], window(s, y, j), digit_at(s, x, i), low);
                }
                if (j > -s.span && j < s.digits && high && i > 0) {
                    t.high[k] =
                        px_v8_add_high(t.high[k], window(s, y, j), digit_at(s, x, i - 1), high);
                }
            }
        }
    }
    join_chains(s, &t);
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        const px_v8 words = px_v8_add_exact(t.low[v], t.high[v]);
        r[v] = square ? px_v8_add_exact(px_v8_add_exact(words, diagonal(s, y, first + v * s.span)),
                                        words)
                      : words;
    }
}

static __attribute__((cold)) void propagate(mp_limb_t *words, int width, int count) {
    for (int i = width; i < count; i++) {
        words[i] += words[i - width] >> PX_DIGIT_BITS;
        words[i - width] &= PX_DIGIT_MAX;
    }
}

/* Stores the digits of one pass of carries, and finishes the job in the rare case that one of them
 * is still too large. The top digit keeps its excess. */
STEP void settle(shape s, mp_limb_t *r, px_v8 *digits) {
    px_v8 seen = px_v8_keep(digits[s.vectors - 1], PX_ALL_LANES >> s.width);
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        seen |= v > 0 ? digits[v - 1] : px_v8_all(0);
        px_v8_store(r + PX_V8_LANES * v, digits[v]);
    }
    if (__builtin_expect(px_v8_overlap(seen, px_v8_all(~PX_DIGIT_MAX)), 0)) {
        propagate(r, s.width, PX_V8_LANES * s.vectors);
        PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
            digits[v] = px_v8_load(r + PX_V8_LANES * v);
        }
    }
    PX_FORGET_MEMORY();
}

STEP void add_row(shape s, sums *t, int chain, const mp_limb_t *row, px_v8 digit) {
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        const int k = v + chain * s.vectors;
        const px_v8 entry = px_v8_load_once(row + PX_V8_LANES * v);
        t->low[k] = px_v8_add_low(t->low[k], entry, digit, PX_ALL_LANES);
        t->high[k] = px_v8_add_high(t->high[k], entry, digit, PX_ALL_LANES);
    }
}

/* r = y = (low + q m + the top digit of `below`) / B + high. Each word is added up twice, in its
 * own lane and in the next, so that its carry waits for no second shuffle. */
STEP void last_step(shape s, mp_limb_t *r, px_v8 *y, sums *t, px_v8 below, const mp_limb_t *m,
                    px_v8 q) {
    add_row(s, t, 0, m, q);
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; below = t->high[v++]) {
        const px_v8 above = v + 1 < s.vectors ? t->low[v + 1] : px_v8_all(0);
        const px_v8 word =
            px_v8_add_exact(t->high[v], px_v8_move_up(above, t->low[v], PX_V8_LANES - s.width));
        const px_v8 lower = px_v8_add_exact(t->low[v], px_v8_move_up(t->high[v], below, s.width));
        y[v] = px_v8_add(word & px_v8_all(PX_DIGIT_MAX), px_v8_shift_right(lower, PX_DIGIT_BITS));
    }
    settle(s, r, y);
}

/* r = y = xy / R. The lower half of the product is aligned to end with a vector. */
STEP void multiply(shape s, bool square, const px_lane_moduli *m, mp_limb_t *r, const mp_limb_t *x,
                   px_v8 *y) {
    const int padding = s.vectors * s.span - s.digits;
    px_v8 half[MOST_VECTORS];
    half_product(s, square, half, -padding, x, y);
    px_v8 below = px_v8_all(0);
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        const unsigned top = v + 1 < s.vectors ? 0 : lanes_from(s, s.span - 1);
        const px_v8 kept = px_v8_all(PX_DIGIT_MAX) | px_v8_keep(px_v8_all(~0UL), top);
        const px_v8 out = px_v8_shift_right(half[v], PX_DIGIT_BITS);
        half[v] = px_v8_add(half[v] & kept, px_v8_move_up(out, below, s.width));
        below = out;
    }
    mp_limb_t *lower = m->work;
    settle(s, lower, half);
    px_v8 q = px_v8_all(0);
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        q = px_v8_add_low(q, half[v], px_v8_load(m->factors + PX_V8_LANES * v), PX_ALL_LANES);
    }
    PX_V8_UNROLLED for (int lanes = s.width; lanes < PX_V8_LANES; lanes *= 2) {
        q = px_v8_add(q, px_v8_move_up(q, q, lanes));
    }
    half_product(s, square, half, s.digits, x, y);

    sums t;
    clear(s, &t);
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        t.high[v + (s.chains - 1) * s.vectors] = half[v];
    }
    const mp_limb_t *row = m->table;
    const int unrolled = s.chains > 1 ? s.digits - 1 : 0; /* long rows would crowd the code out */
    PX_V8_UNROLLED for (int i = 0; i < unrolled; i++, row += PX_V8_LANES * s.vectors) {
        add_row(s, &t, i % s.chains, row, digit_at(s, lower, padding + i));
    }
    for (int i = unrolled; i < s.digits - 1; i++, row += PX_V8_LANES * s.vectors) {
        add_row(s, &t, 0, row, digit_at(s, lower, padding + i));
    }
    join_chains(s, &t);
    last_step(s, r, y, &t, px_v8_load(lower + PX_V8_LANES * (s.vectors - 1)), row, q);
}

STEP void run_chain(shape s, bool square, const px_lane_moduli *m, mp_limb_t *r, const mp_limb_t *a,
                    const mp_limb_t *b, size_t times) {
    px_v8 y[MOST_VECTORS];
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        y[v] = px_v8_keep(px_v8_load(a + PX_V8_LANES * v),
                          PX_ALL_LANES ^ lanes_from(s, s.digits - v * s.span));
    }
    for (; times > 0; times--, a = r) {
        multiply(s, square, m, r, square ? a : b, y);
    }
}

/* The table's last row is m. The rows before it are 1 divided by B, again and again. `factors` has
 * each row's share of the quotient, laid out like the lower half of a product. */
STEP void prepare(shape s, const px_lane_moduli *m) {
    const int words = PX_V8_LANES * s.vectors;
    mp_limb_t *last = m->table + (s.digits - 1) * words;
    mpn_zero(m->factors, words);
    mpn_zero(last, words);
    mpn_copyi(last, m->modulus, s.width * s.digits);
    px_v8 y[MOST_VECTORS];
    PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
        y[v] = px_v8_keep(px_v8_all(v == 0), PX_ALL_LANES ^ lanes_from(s, 1));
    }
    mp_limb_t *factor = m->factors + words - s.width;
    mpn_copyi(factor, m->inverse, s.width);
    for (mp_limb_t *row = last; row > m->table;) {
        sums t;
        clear(s, &t);
        PX_V8_UNROLLED for (int v = 0; v < s.vectors; v++) {
            t.low[v] = y[v];
        }
        row -= words;
        last_step(s, row, y, &t, px_v8_all(0), last, digit_at(s, factor, 0));
        factor -= s.width;
        for (int lane = 0; lane < s.width; lane++) {
            factor[lane] = row[lane] * m->inverse[lane];
        }
    }
}

#define DEFINE_LENGTH(width, digits)                                                               \
    static PX_IFMA void prepare_##width##_##digits(const px_lane_moduli *m) {                      \
        prepare(shape_of(width, digits), m);                                                       \
    }                                                                                              \
    static PX_IFMA void mul_##width##_##digits(const px_lane_moduli *m, px_word *r,                \
                                               const px_word *a, const px_word *b, size_t times) { \
        if (b) {                                                                                   \
            run_chain(shape_of(width, digits), false, m, r, a, b, times);                          \
        } else {                                                                                   \
            run_chain(shape_of(width, digits), true, m, r, a, NULL, times);                        \
        }                                                                                          \
    }
#define ROW_OF_LENGTH(width, digits)                                                               \
    {digits, prepare_##width##_##digits, mul_##width##_##digits, PX_DIGIT_BITS},

#define SINGLES(f)                                                                                 \
    f(1, 8) f(1, 10) f(1, 13) f(1, 16) f(1, 20) f(1, 24) f(1, 27) f(1, 30) f(1, 35) f(1, 40)
#define PAIRS(f)                                                                                   \
    f(2, 6) f(2, 8) f(2, 10) f(2, 12) f(2, 14) f(2, 16) f(2, 20) f(2, 24) f(2, 27) f(2, 30)
#define FOURS(f) f(4, 4) f(4, 6) f(4, 8) f(4, 10) f(4, 14) f(4, 16) f(4, 20)

SINGLES(DEFINE_LENGTH)
PAIRS(DEFINE_LENGTH)
FOURS(DEFINE_LENGTH)

const px_lane_montgomery px_ifma_singles[] = {SINGLES(ROW_OF_LENGTH){0}};
const px_lane_montgomery px_ifma_pairs[] = {PAIRS(ROW_OF_LENGTH){0}};
const px_lane_montgomery px_ifma_fours[] = {FOURS(ROW_OF_LENGTH){0}};
