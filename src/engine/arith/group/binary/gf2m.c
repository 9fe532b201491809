#include "arith/group/binary/gf2m.h"

enum { BATCH_STEPS = 63 }; /* of the inversion: the most whose matrix fits in words */

bool px_gf2m_fits(const px_gf2m_ops *ops, const mpz_t modulus) {
    size_t terms = 1;
    for (const unsigned *exponent = ops->exponents; *exponent; exponent++, terms++) {
        if (!mpz_tstbit(modulus, *exponent)) {
            return false;
        }
    }
    return terms == mpz_popcount(modulus);
}

static size_t inversion_batches(const px_gf2m *field) {
    return px_ceil_div(2 * field->degree, BATCH_STEPS);
}

/* r = t^exponent modulo f, one step at a time. */
static void power_of_t(mp_limb_t *r, const mpz_t f, long exponent) {
    PX_INTEGERS(power);
    mpz_set_ui(power, 1);
    for (; exponent > 0; exponent--) {
        mpz_mul_2exp(power, power, 1);
        if (px_bit_length(power) == px_bit_length(f)) {
            mpz_xor(power, power, f);
        }
    }
    for (; exponent < 0; exponent++) {
        if (mpz_odd_p(power)) {
            mpz_xor(power, power, f);
        }
        mpz_fdiv_q_2exp(power, power, 1);
    }
    px_limbs_from_mpz(r, PX_GF2M_LIMBS, power);
}

static mp_limb_t invert_word(mp_limb_t odd) {
    mp_limb_t inverse = 0;
    mp_limb_t rest = 1;
    while (rest) {
        const int position = __builtin_ctzll(rest);
        inverse |= (mp_limb_t)1 << position;
        rest ^= odd << position;
    }
    return inverse;
}

void px_gf2m_init(px_gf2m *field, const mpz_t modulus, const px_gf2m_ops *ops,
                  const px_words *words) {
    field->ops = ops;
    field->words = words;
    field->degree = px_bit_length(modulus) - 1;
    field->value_limbs = px_limbs_for(field->degree);
    field->limbs = 2 * px_ceil_div(field->value_limbs, 2);
    px_limbs_from_mpz(field->modulus, PX_GF2M_LIMBS, modulus);
    field->modulus_inverse = invert_word(field->modulus[0]);

    const long width = (long)field->value_limbs * GMP_NUMB_BITS;
    const long radix = ops->exponents[0] ? 0 : width;
    const long scale = (long)inversion_batches(field) * BATCH_STEPS;
    power_of_t(field->one, modulus, radix);
    power_of_t(field->encoder, modulus, 2 * radix);
    for (size_t i = 0; i < PX_COUNT(field->unscaler); i++) {
        power_of_t(field->unscaler[i], modulus, 3 * radix - scale + (long)i * width);
    }
}

/* A product within a conversion or an inversion is none of the formulas' own. */
static void uncounted_mul(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a,
                          const mp_limb_t *b) {
    px_gf2m_mul(field, r, a, b);
    if (field->counts) {
        field->counts->products--;
    }
}

void px_gf2m_encode(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *x) {
    memmove(r, x, field->value_limbs * sizeof *r);
    if (field->limbs > field->value_limbs) {
        r[field->value_limbs] = 0;
    }
    if (!field->ops->exponents[0]) {
        uncounted_mul(field, r, r, field->encoder);
    }
}

void px_gf2m_decode(const px_gf2m *field, mp_limb_t *x, const mp_limb_t *a) {
    static const px_gf2m_element unit = {1};
    px_gf2m_element plain;
    uncounted_mul(field, plain, a, unit);
    field->ops->canonical(field, plain, plain);
    memcpy(x, plain, field->value_limbs * sizeof *x);
}

/* BATCH_STEPS division steps (Bernstein and Yang 2019) on the low words of f, which is odd, and g.
 * The matrix takes (f, g) to t^BATCH_STEPS times their new values. delta is the bound on f's
 * degree less the bound on g's; the new one is returned. */
static long division_steps(mp_limb_t matrix[4], mp_limb_t f, mp_limb_t g, long delta) {
    mp_limb_t f_from_f = 1;
    mp_limb_t f_from_g = 0;
    mp_limb_t g_from_f = 0;
    mp_limb_t g_from_g = 1;
    for (mp_limb_t stop = (mp_limb_t)1 << BATCH_STEPS;;) {
        const int zeros = __builtin_ctzll(g | stop);
        g >>= zeros;
        stop >>= zeros;
        f_from_f <<= zeros;
        f_from_g <<= zeros;
        delta += zeros;
        if (stop == 1) {
            break;
        }
        /* g becomes f + g, and f whichever of the two has the lower bound. */
        const long swap = -(long)(delta > 0);
        delta = (delta ^ swap) - swap;
        g ^= f;
        g_from_f ^= f_from_f;
        g_from_g ^= f_from_g;
        f ^= g & swap;
        f_from_f ^= g_from_f & swap;
        f_from_g ^= g_from_g & swap;
    }
    matrix[0] = f_from_f;
    matrix[1] = f_from_g;
    matrix[2] = g_from_f;
    matrix[3] = g_from_g;
    return delta;
}

/* Divides n + 1 limbs by t^BATCH_STEPS, leaving n. */
static void drop_batch(mp_limb_t *x, size_t n) {
    for (size_t i = 0; i < n; i++) {
        x[i] = x[i] >> BATCH_STEPS | x[i + 1] << (GMP_NUMB_BITS - BATCH_STEPS);
    }
}

/* Each step lowers a bound on a degree, so 2m of them take (modulus, a) to (1, 0). After s steps
 * t^s f = d a and t^s g = e a. The factor t^s is removed once, at the end. */
void px_gf2m_invert(const px_gf2m *field, mp_limb_t *r, const mp_limb_t *a) {
    const size_t n = field->value_limbs;
    px_gf2m_element f;
    px_gf2m_element g;
    mp_limb_t d[3 * PX_GF2M_LIMBS];
    mp_limb_t e[3 * PX_GF2M_LIMBS];
    memcpy(f, field->modulus, (n + 1) * sizeof *f);
    field->ops->canonical(field, g, a);
    g[n] = 0;
    memset(d, 0, (3 * n + 1) * sizeof *d);
    e[0] = 1;

    size_t length = n + 1;
    size_t factor_length = 1;
    long delta = 1;
    for (size_t batch = inversion_batches(field); batch-- > 0;) {
        mp_limb_t matrix[4];
        delta = division_steps(matrix, f[0], g[0], delta);
        length -= !f[length - 1] && !g[length - 1];
        field->words->transform(f, g, length, matrix);
        drop_batch(f, length);
        drop_batch(g, length);
        field->words->transform(d, e, factor_length, matrix);
        factor_length += d[factor_length] || e[factor_length];
    }

    uncounted_mul(field, r, d, field->unscaler[0]);
    for (size_t i = 1; i < PX_COUNT(field->unscaler) && i * n < factor_length; i++) {
        uncounted_mul(field, f, d + i * n, field->unscaler[i]);
        px_gf2m_add(field, r, r, f);
    }
    if (field->counts) {
        field->counts->inversions++;
    }
}
