#include "arith/group/lattice.h"

struct px_lattice {
    size_t bits;
    mpz_t rows[2][2]; /* the generator, and w times it */
    mpz_t determinant, half_determinant;
    mpz_t quotients[2], product, remainder; /* scratch, allocated in full at set-up */
};

static void clear(void *lattice) {
    px_lattice *self = lattice;
    mpz_clears(self->rows[0][0], self->rows[0][1], self->rows[1][0], self->rows[1][1],
               self->determinant, self->half_determinant, self->quotients[0], self->quotients[1],
               self->product, self->remainder, NULL);
}

/* By Cramer's rule (k, 0) is q0 times row 0 less q1 times row 1, with q_i = k rows[1 - i][1] /
 * determinant. */
void px_lattice_split(px_lattice *self, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                      const mp_limb_t *k, size_t k_limbs) {
    mpz_t view;
    mpz_srcptr scalar = mpz_roinit_n(view, k, (mp_size_t)k_limbs);
    for (int i = 0; i < 2; i++) {
        mpz_mul(self->product, scalar, self->rows[1 - i][1]);
        mpz_add(self->product, self->product, self->half_determinant);
        mpz_fdiv_qr(self->quotients[i], self->remainder, self->product, self->determinant);
    }
    for (int j = 0; j < 2; j++) {
        mpz_mul(self->product, self->quotients[1], self->rows[1][j]);
        mpz_submul(self->product, self->quotients[0], self->rows[0][j]);
        if (j == 0) {
            mpz_add(self->product, self->product, scalar);
        }
        negative[j] = mpz_sgn(self->product) < 0;
        px_limbs_from_mpz(j == 0 ? k0 : k1, px_limbs_for(self->bits), self->product);
    }
}

px_lattice *px_lattice_create(void *owner, const mpz_t x, const mpz_t y, long trace, long norm) {
    px_lattice *self = px_own(owner, px_alloc(1, sizeof *self));
    if (!self) {
        return NULL;
    }
    px_on_free(self, clear);
    mpz_t(*rows)[2] = self->rows;
    mpz_init_set(rows[0][0], x);
    mpz_init_set(rows[0][1], y);
    mpz_inits(rows[1][0], rows[1][1], self->determinant, self->half_determinant, NULL);
    mpz_mul_si(rows[1][0], y, -norm);
    mpz_mul_si(rows[1][1], y, trace);
    mpz_add(rows[1][1], rows[1][1], x);
    mpz_mul(self->determinant, x, rows[1][1]);
    mpz_submul(self->determinant, y, rows[1][0]);
    mpz_fdiv_q_2exp(self->half_determinant, self->determinant, 1);
    const mpz_ptr scratch[] = {self->quotients[0], self->quotients[1], self->product,
                               self->remainder};
    for (size_t i = 0; i < PX_COUNT(scratch); i++) {
        mpz_init2(scratch[i], 2 * GMP_NUMB_BITS * (mpz_size(self->determinant) + 2));
    }
    /* Rounding both quotients leaves at most half of each row. */
    self->bits = 1;
    for (int j = 0; j < 2; j++) {
        mpz_abs(self->product, rows[0][j]);
        mpz_abs(self->remainder, rows[1][j]);
        mpz_add(self->product, self->product, self->remainder);
        self->bits = PX_MAX(self->bits, px_bit_length(self->product) - 1);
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
