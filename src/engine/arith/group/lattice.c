#include "arith/group/lattice.h"

enum { MOST_LIMBS = PX_MAX_CURVE_BITS / GMP_NUMB_BITS + 4 };

/* The rows are the generator, and w times it. By Cramer's rule (k, 0) is q0 times row 0 less q1
 * times row 1, with q_i = k rows[1 - i][1] / determinant. Both are rounded, and the remainder is
 * found in two's complement. */
struct px_lattice {
    size_t bits;
    size_t limbs, half_limbs; /* of the determinant, and of a half with its sign */
    size_t ratio_limbs;       /* with a zero on top */
    /* The size of q_i / k, with limbs + 1 limbs after the point. */
    mp_limb_t ratios[2][MOST_LIMBS];
    mp_limb_t steps[2][2][MOST_LIMBS]; /* what each unit of the size of q_i adds to half j */
};

/* r += a * b, modulo n limbs. Either b has n limbs, or r is 0 and the top limb of b is. */
static inline void add_product(mp_limb_t *r, size_t n, const mp_limb_t *a, size_t a_limbs,
                               const mp_limb_t *b, size_t b_limbs) {
    for (size_t i = 0; i < a_limbs; i++) {
        __uint128_t sum = 0;
        for (size_t j = 0; j < PX_MIN(b_limbs, n - i); j++, sum >>= GMP_NUMB_BITS) {
            sum += (__uint128_t)a[i] * b[j] + r[i + j];
            r[i + j] = (mp_limb_t)sum;
        }
    }
}

void px_lattice_split(const px_lattice *self, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                      const mp_limb_t *k, size_t k_limbs) {
    const size_t point = self->limbs + 1, n = self->half_limbs;
    k_limbs = PX_MIN(k_limbs, self->limbs);
    mp_limb_t halves[2][MOST_LIMBS];
    for (size_t i = 0; i < n; i++) {
        halves[0][i] = i < k_limbs ? k[i] : 0;
        halves[1][i] = 0;
    }
    for (size_t i = 0; i < 2; i++) {
        mp_limb_t q[2 * MOST_LIMBS];
        mpn_zero(q, (mp_size_t)(point + n));
        add_product(q, point + n, k, k_limbs, self->ratios[i], self->ratio_limbs);
        mpn_add_1(q + point, q + point, (mp_size_t)n, q[point - 1] >> (GMP_NUMB_BITS - 1));
        add_product(halves[0], n, q + point, n, self->steps[i][0], n);
        add_product(halves[1], n, q + point, n, self->steps[i][1], n);
    }
    for (size_t j = 0; j < 2; j++) {
        negative[j] = halves[j][n - 1] >> (GMP_NUMB_BITS - 1);
        const mp_limb_t sign = -(mp_limb_t)negative[j];
        mp_limb_t *half = j == 0 ? k0 : k1, carry = negative[j];
        for (size_t i = 0; i < px_limbs_for(self->bits); i++) {
            carry = __builtin_add_overflow(halves[j][i] ^ sign, carry, &half[i]);
        }
    }
}

px_lattice *px_lattice_create(void *owner, const mpz_t x, const mpz_t y, long trace, long norm) {
    px_lattice *self = px_own(owner, px_alloc(1, sizeof *self));
    if (!self) {
        return NULL;
    }
    PX_INTEGERS(wx, wy, determinant, t, u);
    const mpz_srcptr rows[2][2] = {{x, y}, {wx, wy}};
    mpz_mul_si(wx, y, -norm);
    mpz_mul_si(wy, y, trace);
    mpz_add(wy, wy, x);
    mpz_mul(determinant, x, wy);
    mpz_submul(determinant, y, wx);
    /* The quotients are off by less than 1/2 + 2^-64, which leaves as much of each row. */
    self->bits = 1;
    for (size_t j = 0; j < 2; j++) {
        mpz_abs(t, rows[0][j]);
        mpz_abs(u, rows[1][j]);
        mpz_add(t, t, u);
        mpz_cdiv_q_2exp(u, t, GMP_NUMB_BITS - 1);
        mpz_add(t, t, u);
        self->bits = PX_MAX(self->bits, px_bit_length(t) - 1);
    }
    self->limbs = mpz_size(determinant);
    self->half_limbs = px_limbs_for(self->bits + 1);
    for (size_t i = 0; i < 2; i++) {
        mpz_mul_2exp(t, rows[1 - i][1], GMP_NUMB_BITS * (self->limbs + 1));
        mpz_tdiv_q(t, t, determinant);
        self->ratio_limbs = PX_MAX(self->ratio_limbs, mpz_size(t) + 1);
        px_limbs_from_mpz(self->ratios[i], MOST_LIMBS, t);
        for (size_t j = 0; j < 2; j++) {
            mpz_mul_si(u, rows[i][j], i == 0 ? -mpz_sgn(t) : mpz_sgn(t));
            mpz_fdiv_r_2exp(u, u, GMP_NUMB_BITS * self->half_limbs);
            px_limbs_from_mpz(self->steps[i][j], MOST_LIMBS, u);
        }
    }
    return self;
}

size_t px_lattice_bits(const px_lattice *lattice) {
    return lattice->bits;
}

static void split(px_group *group, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                  const mp_limb_t *k, size_t k_limbs) {
    px_lattice_split(group->lattice, k0, k1, negative, k, k_limbs);
}

void px_group_use_lattice(px_group *group, px_group_ops *ops, px_lattice *lattice) {
    group->lattice = lattice;
    group->split_bits = lattice ? lattice->bits : 0;
    ops->split = lattice ? split : NULL;
}
