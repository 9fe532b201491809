/* The GLV method on Koblitz curves. The Frobenius map tau (x, y) = (x^2, y^2) satisfies
 * tau^2 = mu tau - 2, with mu = 1 if a = 1 and -1 if a = 0, and tau^m fixes every point. So k acts
 * on the whole group as its remainder k0 + k1 tau modulo tau^m - 1 (Meier and Staffelbach 1992),
 * whose parts have half the length. */
#include "arith/group/binary/binary.h"

struct px_frobenius {
    /* Row i is tau^i (tau^m - 1) in the basis 1, tau. The determinant is the number of points. */
    mpz_t lattice[2][2];
    mpz_t points, half_points;
    mpz_t quotient[2], product;
};

/* r = tau * a; r is not a. */
static void times_tau(mpz_t r[2], mpz_t a[2], long mu) {
    mpz_mul_si(r[0], a[1], -2);
    mpz_mul_si(r[1], a[1], mu);
    mpz_add(r[1], r[1], a[0]);
}

/* Rounding both quotients leaves at most half of each row. */
static size_t remainder_bits(px_frobenius *self) {
    size_t bits = 1;
    for (int j = 0; j < 2; j++) {
        mpz_abs(self->quotient[0], self->lattice[0][j]);
        mpz_abs(self->quotient[1], self->lattice[1][j]);
        mpz_add(self->product, self->quotient[0], self->quotient[1]);
        bits = PX_MAX(bits, px_bit_length(self->product) - 1);
    }
    return bits;
}

px_frobenius *px_frobenius_create(px_binary_curve *curve) {
    px_frobenius *self = px_alloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    const size_t room = 2 * GMP_NUMB_BITS * (curve->field.value_limbs + 2);
    const long mu = curve->a_is == PX_IS_ONE ? 1 : -1;
    mpz_t(*rows)[2] = self->lattice;
    mpz_inits(rows[0][0], rows[0][1], rows[1][0], rows[1][1], self->points, self->half_points,
              NULL);
    mpz_init2(self->quotient[0], room);
    mpz_init2(self->quotient[1], room);
    mpz_init2(self->product, room);

    mpz_set_ui(rows[0][0], 1);
    for (size_t i = 0; i < curve->field.degree; i++) {
        times_tau(rows[1], rows[0], mu);
        mpz_swap(rows[0][0], rows[1][0]);
        mpz_swap(rows[0][1], rows[1][1]);
    }
    mpz_sub_ui(rows[0][0], rows[0][0], 1);
    times_tau(rows[1], rows[0], mu);
    mpz_mul(self->points, rows[0][0], rows[1][1]);
    mpz_submul(self->points, rows[0][1], rows[1][0]);
    mpz_fdiv_q_2exp(self->half_points, self->points, 1);
    curve->group.split_bits = remainder_bits(self);
    return self;
}

void px_frobenius_destroy(px_frobenius *self) {
    if (self) {
        mpz_clears(self->lattice[0][0], self->lattice[0][1], self->lattice[1][0],
                   self->lattice[1][1], self->points, self->half_points, self->quotient[0],
                   self->quotient[1], self->product, NULL);
        px_free(self);
    }
}

void px_binary_twist(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    const px_gf2m *f = px_binary_field(group);
    const size_t n = f->limbs;
    px_gf2m_sqr(f, r, a);
    px_gf2m_sqr(f, r + n, a + n);
    if (memcmp(a + 2 * n, f->one, f->value_limbs * sizeof *a) == 0) {
        px_gf2m_copy(f, r + 2 * n, f->one);
    } else {
        px_gf2m_sqr(f, r + 2 * n, a + 2 * n);
    }
}

/* By Cramer's rule (k, 0) is q0 times row 0 less q1 times row 1, with q_i = k lattice[1 - i][1] /
 * points. Any k will do, below the order or not. */
void px_binary_split(px_group *group, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                     const mp_limb_t *k, size_t k_limbs) {
    px_frobenius *self = ((px_binary_curve *)group)->frobenius;
    mpz_t view;
    mpz_srcptr scalar = mpz_roinit_n(view, k, (mp_size_t)k_limbs);
    for (int i = 0; i < 2; i++) {
        mpz_mul(self->product, scalar, self->lattice[1 - i][1]);
        mpz_add(self->product, self->product, self->half_points);
        mpz_fdiv_q(self->quotient[i], self->product, self->points);
    }
    for (int j = 0; j < 2; j++) {
        mpz_mul(self->product, self->quotient[1], self->lattice[1][j]);
        mpz_submul(self->product, self->quotient[0], self->lattice[0][j]);
        if (j == 0) {
            mpz_add(self->product, self->product, scalar);
        }
        negative[j] = mpz_sgn(self->product) < 0;
        px_limbs_from_mpz(j == 0 ? k0 : k1, px_limbs_for(group->split_bits), self->product);
    }
}
