/* A root is never trusted: it is tested against the equation like a y that was given. The number
 * after a step bounds its result, in the units of field.h. */
#include "arith/lanes/equation.h"

#include "arith/lanes/field.h"
#include "arith/lanes/lanes.h"
#include "arith/lanes/numbers.h"
#include "base/cpu.h"

/* The registers of one pass take turns, so that the processor overlaps their products. */
enum { REGISTERS = 4, WINDOW = 4, BLOCK = 1024, LUCAS_ROUNDS = 12 };
/* Fewer points than these do not repay the set-up. */
enum { FEWEST_GIVEN = 48, FEWEST_COMPRESSED = 3 };
#define EACH_REGISTER(i) for (size_t i = 0; (i) < e->registers; (i)++)

typedef struct {
    const px_domain *curve;
    px_lane_field field;
    px_lane_element minus_a, minus_b, two;
    px_lane_element t_squared, t_inverse; /* for lucas_roots */
    size_t registers;
    px_lane_element c[REGISTERS], y[REGISTERS]; /* c = x^3 + ax + b; both are below 2 */
} equation;

/* y = c^((p + 1)/4), by a sliding window, for p = 3 mod 4. */
static void power_roots(equation *e) {
    const px_lane_field *f = &e->field;
    px_lane_element odd[1 << (WINDOW - 1)][REGISTERS];
    EACH_REGISTER(i) {
        px_lane_copy(f, &odd[0][i], &e->c[i]);
        px_lane_sqr(f, &e->y[i], &e->c[i]);
        for (size_t j = 1; j < PX_COUNT(odd); j++) {
            px_lane_mul(f, &odd[j][i], &odd[j - 1][i], &e->y[i]);
        }
        px_lane_copy(f, &e->y[i], &f->one);
    }
    PX_LANE_INTEGER(k);
    mpz_cdiv_q_2exp(k, e->curve->modulus, 2);
    for (size_t at = px_bit_length(k), length; at > 0; at -= length) {
        length = mpz_tstbit(k, at - 1) ? PX_MIN(at, WINDOW) : 1;
        const px_word digit = px_bits_at(k, at - length, (unsigned)length);
        const int zeros = digit ? __builtin_ctzll(digit) : 0;
        length -= (size_t)zeros;
        for (size_t step = 0; step < length + (digit != 0); step++) {
            EACH_REGISTER(i) {
                step < length ? px_lane_sqr(f, &e->y[i], &e->y[i])
                              : px_lane_mul(f, &e->y[i], &e->y[i], &odd[digit >> zeros >> 1][i]);
            }
        }
    }
}

/* For p = 1 mod 4, as lucas_root in curve/equation.c, but with one t for all lanes. That suits half
 * of them, and the others come again with the next t. */
static void lucas_roots(equation *e) {
    const px_lane_field *f = &e->field;
    px_lane_element trace[REGISTERS], v[2][REGISTERS];
    EACH_REGISTER(i) {
        px_lane_mul_sub(f, &trace[i], &e->c[i], &e->t_squared, &e->two); /* 2 */
        px_lane_copy(f, &v[0][i], &e->two);
        px_lane_copy(f, &v[1][i], &trace[i]);
    }
    for (size_t at = px_domain_bits(e->curve); at-- > 2;) {
        const int bit = mpz_tstbit(e->curve->modulus, at);
        EACH_REGISTER(i) {
            px_lane_mul_sub(f, &v[!bit][i], &v[0][i], &v[1][i], &trace[i]); /* 2 */
            px_lane_sqr_sub(f, &v[bit][i], &v[bit][i], &e->two, &f->zero);  /* 2 */
        }
    }
    EACH_REGISTER(i) {
        px_lane_mul(f, &e->y[i], &v[0][i], &e->t_inverse);
    }
}

/* For the requests at these places, which fit the registers. Spare lanes repeat the last. */
static void finish_pass(equation *e, px_request *requests, px_y_rule *rules, const uint16_t *places,
                        size_t count) {
    const px_lane_field *f = &e->field;
    const size_t width = f->arithmetic->width, limbs = f->inverter.limbs;
    const bool compressed = px_is_compressed(rules[*places]);
    e->registers = px_ceil_div(count, width);
    EACH_REGISTER(i) {
        mpz_srcptr xs[PX_MAX_WIDTH] = {0}, ys[PX_MAX_WIDTH] = {0};
        for (size_t lane = 0; lane < width; lane++) {
            const px_value *point = &requests[places[PX_MIN(i * width + lane, count - 1)]].base;
            xs[lane] = point->x;
            ys[lane] = point->y;
        }
        px_lane_element x;
        px_lane_encode(f, &x, xs);
        if (!compressed) {
            px_lane_encode(f, &e->y[i], ys);
        }
        px_lane_sqr_sub(f, &e->c[i], &x, &e->minus_a, &f->zero); /* 2 */
        px_lane_mul_sub(f, &e->c[i], &e->c[i], &x, &e->minus_b); /* 2 */
    }
    if (compressed) {
        mpz_tstbit(e->curve->modulus, 1) ? power_roots(e) : lucas_roots(e);
    }
    EACH_REGISTER(i) {
        px_lane_rows roots;
        px_lane_sqr_sub(f, &e->c[i], &e->y[i], &e->c[i], &f->zero);
        const unsigned on_curve = px_lane_zeros(f, &e->c[i]);
        if (compressed) {
            px_lane_decode(f, roots, &e->y[i]);
        }
        for (size_t lane = 0; lane < PX_MIN(width, count - i * width); lane++) {
            const size_t at = places[i * width + lane];
            bool fits = on_curve >> lane & 1;
            if (fits && compressed) {
                px_limbs_to_mpz(requests[at].base.y, px_lane_value(f, roots, lane), limbs);
                fits = px_choose_root(requests[at].base.y, e->curve, rules[at]);
            }
            rules[at] = fits ? PX_Y_CHECKED : rules[at];
        }
    }
}

static void set_negative(const equation *e, px_lane_element *r, const mpz_t x) {
    px_lane_constant(&e->field, r, x);
    px_lane_sub(&e->field, r, &e->field.zero, r); /* 2 */
}

/* The requests at these places have one curve, and are all compressed or all not. */
static void finish_alike(const px_lane_arithmetic *arithmetic, px_request *requests,
                         px_y_rule *rules, uint16_t *places, size_t count) {
    equation e;
    const px_lane_field *f = &e.field;
    e.curve = requests[*places].domain;
    px_lane_field_init(&e.field, arithmetic, e.curve->modulus);
    set_negative(&e, &e.minus_a, e.curve->a);
    set_negative(&e, &e.minus_b, e.curve->b);
    px_lane_add(f, &e.two, &f->one, &f->one);
    const bool lucas = px_is_compressed(rules[*places]) && !mpz_tstbit(e.curve->modulus, 1);
    for (unsigned round = 0; count >= FEWEST_COMPRESSED && round < (lucas ? LUCAS_ROUNDS : 1);
         round++) {
        if (lucas) {
            PX_LANE_INTEGER(t);
            mpz_set_ui(t, 1UL << 2 * round);
            px_lane_constant(f, &e.t_squared, t);
            mpz_set_ui(t, 1UL << round);
            mpz_invert(t, t, e.curve->modulus);
            px_lane_constant(f, &e.t_inverse, t);
        }
        const unsigned mode = arithmetic->enter();
        for (size_t i = 0, step = REGISTERS * arithmetic->width; i < count; i += step) {
            finish_pass(&e, requests, rules, places + i, PX_MIN(step, count - i));
        }
        arithmetic->leave(mode);
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            places[left] = places[i];
            left += rules[places[i]] != PX_Y_CHECKED;
        }
        count = left;
    }
}

static const px_lane_arithmetic *arithmetic_for(const px_domain *curve) {
    const unsigned features = px_cpu_features();
    const px_lanes_kernel *const *kernel = px_lanes_kernels;
    while (*kernel && ((*kernel)->features & ~features || !(*kernel)->takes(curve))) {
        kernel++;
    }
    return *kernel ? (*kernel)->arithmetic : NULL;
}

/* 0 <= x < p, usually decided by the lengths or the top limbs. */
static inline bool is_reduced(const mpz_t x, const mpz_t p) {
    const mp_size_t top = (mp_size_t)mpz_size(p) - 1;
    return mpz_sgn(x) >= 0 && mpz_size(x) <= mpz_size(p) &&
           (mpz_getlimbn(x, top) < mpz_getlimbn(p, top) || mpz_cmp(x, p) < 0);
}

static void finish_block(px_request *requests, px_y_rule *rules, size_t count) {
    uint16_t waiting[BLOCK], alike[BLOCK];
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const px_value *point = &requests[i].base;
        const px_domain *curve = requests[i].domain;
        waiting[left] = (uint16_t)i;
        left += rules[i] != PX_Y_CHECKED && curve->kind == PX_PRIME_CURVE && !point->infinity &&
                is_reduced(point->x, curve->modulus) &&
                (px_is_compressed(rules[i]) || is_reduced(point->y, curve->modulus));
    }
    while (left > 0) {
        const px_domain *curve = requests[*waiting].domain;
        const bool compressed = px_is_compressed(rules[*waiting]);
        size_t taken = 0;
        for (size_t i = 0; i < left; i++) {
            const uint16_t at = waiting[i];
            const bool same =
                requests[at].domain == curve && px_is_compressed(rules[at]) == compressed;
            *(same ? &alike[taken++] : &waiting[i - taken]) = at;
        }
        left -= taken;
        const px_lane_arithmetic *arithmetic =
            taken >= (compressed ? FEWEST_COMPRESSED : FEWEST_GIVEN) ? arithmetic_for(curve) : NULL;
        if (arithmetic) {
            finish_alike(arithmetic, requests, rules, alike, taken);
        }
    }
}

void px_lanes_finish_points(px_request *requests, px_y_rule *rules, size_t count) {
    for (size_t i = 0; i < count; i += BLOCK) {
        finish_block(requests + i, rules + i, PX_MIN(BLOCK, count - i));
    }
}
