/* Inversion by the plus-minus GCD of Brent and Kung (1985), in variable time. As in Bernstein and
 * Yang (2019), 62 halvings at a time are decided on single words and then applied as a matrix.
 *
 * With f = p and g = a at the start, f stays odd, and f R^2 = d a and g R^2 = e a modulo p. At the
 * end g = 0 and f = +-1, so +-d is the inverse in the field's own encoding. */
#include "arith/group/prime/fp.h"

enum { DIGIT_BITS = 62, MAX_DIGITS = PX_MAX_CURVE_BITS / DIGIT_BITS + 3 };
static const int64_t digit_mask = INT64_MAX >> 1;

/* Digits in [0, 2^62), except that the last has the sign. */
typedef int64_t number[MAX_DIGITS];

/* 2^62 (f', g') = (ff f + fg g, gf f + gg g). Neither row's sizes add up to more than 2^62. */
typedef struct {
    int64_t ff, fg, gf, gg;
} matrix;

static void to_digits(int64_t *r, size_t digits, const mp_limb_t *a, size_t limbs) {
    size_t i = 0;
    do {
        r[i] = (int64_t)px_word_at(a, limbs, i * DIGIT_BITS) & digit_mask;
    } while (++i < digits);
}

static uint64_t low_word(const int64_t *a, size_t digits) {
    return (uint64_t)a[0] + (digits > 1 ? (uint64_t)a[1] << DIGIT_BITS : 0);
}

/* `lead` is a bound on the length of g less one on the length of f. A step replaces the longer by
 * whichever of their sum and difference 4 divides, so the bounds' total falls. There is no branch
 * in a step, because none could be predicted. */
static matrix decide(int64_t *lead_io, uint64_t f, uint64_t g) {
    typedef uint64_t row __attribute__((vector_size(16)));
    row f_row = {1, 0}, g_row = {0, 1};
    uint64_t stop = (uint64_t)1 << DIGIT_BITS;
    int64_t lead = *lead_io;
    for (;;) {
        const int zeros = __builtin_ctzll(g | stop);
        g >>= zeros, stop >>= zeros, f_row <<= (uint64_t)zeros, lead -= zeros;
        if (stop == 1) {
            break;
        }
        const uint64_t swap = (uint64_t)(lead >> 63),
                       minus = (uint64_t)((int64_t)((~f ^ g) << 62) >> 63);
        const uint64_t new_g = (g + f) & 2 ? g - f : g + f;
        const row new_row = g_row + ((f_row ^ minus) - minus);
        f ^= (f ^ g) & swap, f_row ^= (f_row ^ g_row) & swap;
        g = new_g, g_row = new_row;
        lead = (lead < 0 ? -lead : lead) + 1;
    }
    *lead_io = lead;
    return (matrix){(int64_t)f_row[0], (int64_t)f_row[1], (int64_t)g_row[0], (int64_t)g_row[1]};
}

/* (x, y) = (m (x, y) + (x_times, y_times) p) / 2^62, which is exact. */
static inline void apply(const matrix *m, int64_t *x, int64_t *y, size_t digits, const int64_t *p,
                         int64_t x_times, int64_t y_times) {
    __int128_t new_x = 0, new_y = 0;
    for (size_t i = 0; i < digits; i++) {
        new_x += (__int128_t)m->ff * x[i] + (__int128_t)m->fg * y[i] + (__int128_t)x_times * p[i];
        new_y += (__int128_t)m->gf * x[i] + (__int128_t)m->gg * y[i] + (__int128_t)y_times * p[i];
        if (i > 0) {
            x[i - 1] = (int64_t)new_x & digit_mask;
            y[i - 1] = (int64_t)new_y & digit_mask;
        }
        new_x >>= DIGIT_BITS, new_y >>= DIGIT_BITS;
    }
    x[digits - 1] = (int64_t)new_x;
    y[digits - 1] = (int64_t)new_y;
}

/* The multiple of p, of least size, that makes u d + v e divisible by 2^62. */
static int64_t multiple(const px_fp *field, int64_t u, int64_t d, int64_t v, int64_t e) {
    const uint64_t low = (uint64_t)u * (uint64_t)d + (uint64_t)v * (uint64_t)e;
    return (int64_t)(low * field->minus_inverse << (64 - DIGIT_BITS)) >> (64 - DIGIT_BITS);
}

/* Drops last digits that hold only a sign. Returns the new length. */
static size_t shorten(int64_t *f, int64_t *g, size_t n) {
    for (; n > 1 && f[n - 1] == f[n - 1] >> 63 && g[n - 1] == g[n - 1] >> 63; n--) {
        f[n - 2] |= f[n - 1] & ~digit_mask;
        g[n - 2] |= g[n - 1] & ~digit_mask;
    }
    return n;
}

void px_fp_invert(const px_fp *field, mp_limb_t *r, const mp_limb_t *a) {
    if (field->counts) {
        field->counts->inversions++;
    }
    /* d and e grow by at most p / 2 in a round, and there are fewer than 2^11 rounds. */
    const size_t limbs = field->limbs, digits = px_ceil_div(64 * limbs + 12, DIGIT_BITS);
    number p, f, g, d, e;
    to_digits(p, digits, field->p, limbs);
    to_digits(g, digits, a, limbs);
    to_digits(e, digits, field->r_squared, limbs);
    memcpy(f, p, digits * sizeof *f);
    memset(d, 0, digits * sizeof *d);

    int64_t lead = 0;
    size_t length = digits;
    do {
        const matrix m = decide(&lead, low_word(f, length), low_word(g, length));
        apply(&m, f, g, length, p, 0, 0);
        apply(&m, d, e, digits, p, multiple(field, m.ff, d[0], m.fg, e[0]),
              multiple(field, m.gf, d[0], m.gg, e[0]));
        length = shorten(f, g, length);
    } while (px_used_limbs((const mp_limb_t *)g, length, 0) > 0);

    const mp_size_t n = (mp_size_t)limbs;
    px_fp_element x;
    px_join_signed(x, d, digits, DIGIT_BITS);
    if (f[0] < 0) {
        mpn_neg(x, x, n + 1);
    }
    while ((int64_t)x[n] < 0) {
        x[n] += mpn_add_n(x, x, field->p, n);
    }
    while (x[n] != 0 || mpn_cmp(x, field->p, n) >= 0) {
        x[n] -= mpn_sub_n(x, x, field->p, n);
    }
    mpn_copyi(r, x, n);
}
