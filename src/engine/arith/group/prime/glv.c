/* The endomorphism w(x, y) = (beta x, y) of a curve with a = 0, and its lattice.
 *
 * Frobenius is c + d w in Z[w], with w^2 + w + 1 = 0. Its norm is p and its trace t = p + 1 - N for
 * N points, so 4p = t^2 + 3d^2 and 2c = t + d. It is inseparable, so c + d beta = 0 modulo p. It
 * fixes every point, so on the subgroup of order n, w acts as lambda = (1 - c) / d modulo n. */
#include "arith/group/prime/notation.h"

enum { MAX_BITS = 2048 }; /* keeps the primality test short and GMP's scratch on the stack */

static void twist(px_group *group, mp_limb_t *r, const mp_limb_t *p) {
    const px_prime_curve *curve = px_prime_curve_of(group);
    const px_fp *f = &curve->field;
    px_element_copy(group, r, p);
    MUL(X(r), X(r), curve->beta);
}

/* False unless the order is a prime that settles the number of points: above 4 sqrt(p), it has one
 * multiple at most in Hasse's interval. */
static bool find_frobenius(mpz_t c, mpz_t d, const px_domain *curve) {
    mpz_srcptr p = curve->modulus;
    mpz_mul(c, curve->order, curve->order);
    mpz_mul_ui(d, p, 16);
    if (mpz_cmp(c, d) <= 0 || mpz_fdiv_ui(p, 3) != 1 || !mpz_probab_prime_p(curve->order, 1)) {
        return false;
    }
    mpz_add_ui(c, p, 1);
    mpz_submul(c, curve->order, curve->cofactor);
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

/* r = -c / d modulo a prime that is above d. */
static void find_root(mpz_t r, const mpz_t c, const mpz_t d, const mpz_t prime) {
    mpz_invert(r, d, prime);
    mpz_mul(r, r, c);
    mpz_neg(r, r);
    mpz_mod(r, r, prime);
}

/* Turns x = lambda into the x + y w of norm n that is 0 on the subgroup, by Euclid's algorithm. The
 * norm is a multiple of n, it is below 3n once x is below sqrt(n), and 2n is no norm. */
static void find_kernel(mpz_t x, mpz_t y, const mpz_t n) {
    PX_INTEGERS(last_x, last_y, quotient, root);
    mpz_set(last_x, n);
    mpz_sqrt(root, n);
    for (mpz_set_si(y, -1); mpz_cmp(x, root) > 0; mpz_swap(x, last_x), mpz_swap(y, last_y)) {
        mpz_fdiv_qr(quotient, last_x, last_x, x);
        mpz_submul(last_y, quotient, y);
    }
    /* Of its products with 1, w and w^2, the one with the smallest y gives the shortest halves. */
    for (mpz_sub(last_y, x, y); mpz_cmpabs(y, x) > 0 || mpz_cmpabs(y, last_y) > 0;
         mpz_sub(last_y, x, y)) {
        mpz_neg(x, y);
        mpz_swap(y, last_y);
    }
}

px_lattice *px_glv_create(void *owner, mpz_t beta, const px_domain *curve) {
    PX_INTEGERS(c, d, x);
    if (curve->kind != PX_PRIME_CURVE || mpz_sgn(curve->a) != 0 || !px_in_subgroup(curve) ||
        px_domain_bits(curve) > MAX_BITS || !find_frobenius(c, d, curve)) {
        return NULL;
    }
    find_root(beta, c, d, curve->modulus);
    mpz_sub_ui(c, c, 1);
    find_root(x, c, d, curve->order);
    find_kernel(x, d, curve->order);
    return px_lattice_create(owner, x, d, -1, 1);
}

void px_glv_init(px_prime_curve *curve, const px_domain *domain) {
    PX_INTEGERS(beta);
    px_lattice *lattice = curve->shape == PX_A_ZERO ? px_glv_create(curve, beta, domain) : NULL;
    px_group_use_lattice(&curve->group, &curve->ops, lattice);
    if (lattice) {
        px_fp_encode_mpz(&curve->field, curve->beta, beta);
        curve->ops.twist = twist;
    }
}
