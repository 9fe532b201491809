/* The endomorphism w(x, y) = (beta x, y) of a curve with a = 0, and its lattice.
 *
 * Frobenius is c + d w in Z[w], with w^2 + w + 1 = 0. Its norm is p and its trace t = p + 1 - n, so
 * 4p = t^2 + 3d^2 and 2c = t + d. It is inseparable, so c + d beta = 0 modulo p. It fixes every
 * point, so k acts as its remainder by the kernel (c - 1) + d w, whose norm is n. */
#include "arith/group/prime/notation.h"

enum { MAX_BITS = 2048 }; /* keeps the primality test short and GMP's scratch on the stack */

static void twist(px_group *group, mp_limb_t *r, const mp_limb_t *p) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    px_element_copy(group, r, p);
    MUL(X(r), X(r), curve->beta);
}

/* False unless the order is a prime that must be the number of points: above 4 sqrt(p), it has one
 * multiple at most in Hasse's interval. */
static bool find_frobenius(mpz_t c, mpz_t d, const mpz_t p, const mpz_t order) {
    mpz_mul(c, order, order);
    mpz_mul_ui(d, p, 16);
    if (mpz_cmp(c, d) <= 0 || !mpz_probab_prime_p(order, 1)) {
        return false;
    }
    mpz_add_ui(c, p, 1);
    mpz_sub(c, c, order);
    mpz_mul_ui(d, p, 4);
    mpz_submul(d, c, c);
    if (mpz_fdiv_q_ui(d, d, 3) != 0 || !mpz_perfect_square_p(d)) {
        return false;
    }
    mpz_sqrt(d, d);
    mpz_add(c, c, d);
    mpz_divexact_ui(c, c, 2);
    return true;
}

void px_glv_init(px_prime_curve *curve, const px_domain *domain) {
    if (curve->shape != PX_A_ZERO || mpz_cmp_ui(domain->cofactor, 1) != 0 ||
        px_domain_bits(domain) > MAX_BITS) {
        return;
    }
    mpz_t c, d, beta;
    mpz_inits(c, d, beta, NULL);
    if (find_frobenius(c, d, domain->modulus, domain->order)) {
        mpz_invert(beta, d, domain->modulus);
        mpz_mul(beta, beta, c);
        mpz_neg(beta, beta);
        mpz_mod(beta, beta, domain->modulus);
        px_fp_encode_mpz(&curve->field, curve->beta, beta);
        mpz_sub_ui(c, c, 1);
        px_lattice_init(&curve->group, &curve->ops, c, d, -1, 1);
        curve->ops.twist = twist;
    }
    mpz_clears(c, d, beta, NULL);
}
