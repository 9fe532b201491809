/* The endomorphism w(x, y) = (beta x, y) of a curve with a = 0, and the split of a scalar along it
 * (Gallant, Lambert and Vanstone 2001).
 *
 * Frobenius is c + d w in Z[w], with w^2 + w + 1 = 0. Its norm is p and its trace t = p + 1 - n, so
 * 4p = t^2 + 3d^2 and 2c = t + d. It is inseparable, so c + d beta = 0 modulo p. It fixes every
 * point, so k acts as its remainder by the kernel (c - 1) + d w, whose norm is n. */
#include "arith/group/prime/notation.h"

enum { MAX_BITS = 2048 }; /* keeps the primality test short and GMP's scratch on the stack */

struct px_glv {
    px_fp_element beta;
    mpz_t order, half_order;
    mpz_t a, b, b_less_a; /* the kernel is a + b w */
    mpz_t q0, q1, t, u;   /* scratch, allocated in full at set-up */
};

#define NUMBERS(glv)                                                                               \
    {                                                                                              \
        (glv)->order, (glv)->half_order, (glv)->a, (glv)->b, (glv)->b_less_a, (glv)->q0,           \
            (glv)->q1, (glv)->t, (glv)->u                                                          \
    }

static void twist(px_group *group, mp_limb_t *r, const mp_limb_t *p) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    px_prime_copy(group, r, p);
    MUL(X(r), X(r), curve->glv->beta);
}

/* q = the integer nearest to kx / order. */
static void round_quotient(px_glv *glv, mpz_t q, const mpz_t k, const mpz_t x) {
    mpz_mul(glv->t, k, x);
    mpz_add(glv->t, glv->t, glv->half_order);
    mpz_fdiv_qr(q, glv->u, glv->t, glv->order);
}

/* The quotient of k by the kernel is near -(q0 + q1 w). */
static void split(px_group *group, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                  const mp_limb_t *k, size_t k_limbs) {
    px_glv *glv = px_prime_curve_of(group)->glv;
    mpz_t view;
    mpz_srcptr scalar = mpz_roinit_n(view, k, (mp_size_t)k_limbs);
    round_quotient(glv, glv->q0, scalar, glv->b_less_a);
    round_quotient(glv, glv->q1, scalar, glv->b);

    mpz_mul(glv->t, glv->q0, glv->a);
    mpz_submul(glv->t, glv->q1, glv->b);
    mpz_add(glv->t, glv->t, scalar);
    mpz_mul(glv->u, glv->q0, glv->b);
    mpz_submul(glv->u, glv->q1, glv->b_less_a);

    negative[0] = mpz_sgn(glv->t) < 0;
    negative[1] = mpz_sgn(glv->u) < 0;
    px_limbs_from_mpz(k0, px_limbs_for(group->split_bits), glv->t);
    px_limbs_from_mpz(k1, px_limbs_for(group->split_bits), glv->u);
}

/* Sets the kernel and beta. False unless the order is a prime that must be the number of points:
 * above 4 sqrt(p), it has one multiple at most in Hasse's interval. */
static bool find_frobenius(px_glv *glv, const px_fp *f, const mpz_t p) {
    mpz_mul(glv->t, glv->order, glv->order);
    mpz_mul_ui(glv->u, p, 16);
    if (mpz_cmp(glv->t, glv->u) <= 0 || !mpz_probab_prime_p(glv->order, 1)) {
        return false;
    }
    mpz_add_ui(glv->t, p, 1);
    mpz_sub(glv->t, glv->t, glv->order);
    mpz_mul_ui(glv->u, p, 4);
    mpz_submul(glv->u, glv->t, glv->t);
    if (mpz_fdiv_q_ui(glv->u, glv->u, 3) != 0 || !mpz_perfect_square_p(glv->u)) {
        return false;
    }
    mpz_sqrt(glv->b, glv->u);
    mpz_add(glv->a, glv->t, glv->b);
    mpz_divexact_ui(glv->a, glv->a, 2);

    mpz_invert(glv->t, glv->b, p);
    mpz_mul(glv->t, glv->t, glv->a);
    mpz_neg(glv->t, glv->t);
    mpz_mod(glv->t, glv->t, p);
    px_fp_encode_mpz(f, glv->beta, glv->t);

    mpz_sub_ui(glv->a, glv->a, 1);
    mpz_sub(glv->b_less_a, glv->b, glv->a);
    return true;
}

/* Each quotient is off by at most a half, so a part is at most (|b| + |x|) / 2. */
static size_t part_bits(px_glv *glv, const mpz_t x) {
    mpz_abs(glv->t, x);
    mpz_add(glv->t, glv->t, glv->b);
    return px_bit_length(glv->t) - 1;
}

bool px_glv_init(px_prime_curve *curve, const px_domain *domain, px_error *error) {
    const size_t bits = px_domain_bits(domain);
    if (curve->shape != PX_A_ZERO || mpz_cmp_ui(domain->cofactor, 1) != 0 || bits > MAX_BITS) {
        return true;
    }
    px_glv *glv = curve->glv = px_alloc(1, sizeof *glv);
    if (!glv) {
        return px_no_memory(error);
    }
    const mpz_ptr numbers[] = NUMBERS(glv);
    for (size_t i = 0; i < PX_COUNT(numbers); i++) {
        mpz_init2(numbers[i], 2 * bits + 4 * GMP_NUMB_BITS);
    }
    mpz_set(glv->order, domain->order);
    mpz_fdiv_q_2exp(glv->half_order, domain->order, 1);
    if (find_frobenius(glv, &curve->field, domain->modulus)) {
        const size_t first = part_bits(glv, glv->a), second = part_bits(glv, glv->b_less_a);
        curve->group.split_bits = PX_MAX(first, second);
        curve->ops.twist = twist;
        curve->ops.split = split;
    }
    return true;
}

void px_glv_destroy(px_glv *glv) {
    if (glv) {
        const mpz_ptr numbers[] = NUMBERS(glv);
        for (size_t i = 0; i < PX_COUNT(numbers); i++) {
            mpz_clear(numbers[i]);
        }
        px_free(glv);
    }
}
