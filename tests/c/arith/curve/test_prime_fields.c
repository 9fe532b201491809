/* The fields under the prime curves, and the inversion, against GMP. */
#include "arith/group/prime/fp.h"
#include "check.h"
#include "operands.h"
#include "prime_support.h"

#ifdef PX_SANITIZED
enum { ROUNDS = 80 };
#else
enum { ROUNDS = 600 };
#endif

typedef struct {
    px_domain curve;
    px_group *group;
    const px_fp *f;
    size_t limbs;
    px_rng rng;
    mpz_t r_factor, r_inverse, a, b, expected;
} fixture;

/* Long runs of ones and zeros, counted up from 0, down from p or around p / 2. */
static void draw(fixture *s, mpz_t x) {
    mpz_srcptr p = s->curve.modulus;
    const size_t full = mpz_sizeinbase(p, 2);
    const size_t bits = px_rng_next(&s->rng) % 2 ? full : 1 + px_rng_next(&s->rng) % full;
    patterned_number(x, bits, &s->rng, px_rng_next(&s->rng) % OPERAND_PATTERNS);
    const uint64_t choice = px_rng_next(&s->rng);
    if (choice % 8 == 0) {
        mpz_set_ui(x, choice / 8 % 3);
    }
    if (choice >> 10 & 1) {
        mpz_neg(x, x);
    }
    if ((choice >> 11) % 8 == 0) {
        mpz_add(x, x, p);
        mpz_fdiv_q_2exp(x, x, 1);
    }
    mpz_mod(x, x, p);
}

static void assert_expected(fixture *s, const mp_limb_t *r) {
    px_fp_element wanted;
    mpz_mod(s->expected, s->expected, s->curve.modulus);
    px_limbs_from_mpz(wanted, s->limbs, s->expected);
    assert_memory_equal(r, wanted, s->limbs * sizeof *r);
}

static mp_limb_t *set(const fixture *s, mp_limb_t *r, const mpz_t x) {
    px_limbs_from_mpz(r, s->limbs, x);
    return r;
}

/* The operands are taken as already encoded, so their limbs are the ones that were drawn. */
static void check_operations(fixture *s) {
    const px_fp *f = s->f;
    px_fp_element a, b, r;
    set(s, a, s->a);
    set(s, b, s->b);

    px_fp_mul(f, r, a, set(s, r, s->b));
    mpz_mul(s->expected, s->a, s->b);
    mpz_mul(s->expected, s->expected, s->r_inverse);
    assert_expected(s, r);

    px_fp_sqr(f, r, set(s, r, s->a));
    mpz_mul(s->expected, s->a, s->a);
    mpz_mul(s->expected, s->expected, s->r_inverse);
    assert_expected(s, r);

    px_fp_add(f, r, set(s, r, s->a), b);
    mpz_add(s->expected, s->a, s->b);
    assert_expected(s, r);

    px_fp_sub(f, r, a, set(s, r, s->b));
    mpz_sub(s->expected, s->a, s->b);
    assert_expected(s, r);

    px_fp_half(f, r, a);
    mpz_set(s->expected, s->a);
    mpz_addmul_ui(s->expected, s->curve.modulus, mpz_odd_p(s->a));
    mpz_fdiv_q_2exp(s->expected, s->expected, 1);
    assert_expected(s, r);

    if (mpz_invert(s->expected, s->a, s->curve.modulus)) {
        px_fp_invert(f, a, a);
        mpz_mul(s->expected, s->expected, s->r_factor);
        mpz_mul(s->expected, s->expected, s->r_factor);
        assert_expected(s, a);
    }
}

/* Makes the product, not the operand, the number that was drawn: the rare branches depend on it. */
static void aim_product(fixture *s) {
    if (mpz_invert(s->expected, s->a, s->curve.modulus)) {
        mpz_mul(s->b, s->b, s->expected);
        mpz_mul(s->b, s->b, s->r_factor);
        mpz_mod(s->b, s->b, s->curve.modulus);
    }
}

/* A counting group calls the operations checked above. The formulas are polynomials, so the inlined
 * ones, which reduce less often, must agree with it on any coordinates, on the curve or not. */
static void check_inlined_formulas(fixture *s, px_group *counting) {
    test_point p, q, inlined, called;
    const size_t size = s->group->limbs * sizeof *p;
    for (size_t i = 0; i < s->group->limbs; i += s->limbs) {
        draw(s, s->a);
        set(s, p + i, s->a);
        draw(s, s->a);
        set(s, q + i, s->a);
    }
    const size_t times = 1 + px_rng_next(&s->rng) % 3;
    s->group->ops->dbl(s->group, inlined, p, times);
    counting->ops->dbl(counting, called, p, times);
    assert_memory_equal(inlined, called, size);
    s->group->ops->add(s->group, inlined, p, q);
    counting->ops->add(counting, called, p, q);
    assert_memory_equal(inlined, called, size);
    s->group->ops->add_prepared(s->group, inlined, p, q);
    counting->ops->add_prepared(counting, called, p, q);
    assert_memory_equal(inlined, called, size);
}

static void check_field(const px_kernel *kernel, const mpz_t p, int rounds) {
    fixture s = {.rng = px_rng_make(3, px_bit_length(p))};
    tiny_curve(&s.curve, 5, 0, 1);
    mpz_set(s.curve.modulus, p);
    mpz_inits(s.r_factor, s.r_inverse, s.a, s.b, s.expected, NULL);
    px_fp *field = px_alloc(1, sizeof *field);
    assert_true(px_fp_init(field, field, p, &(px_group_config){.kernel = kernel}));
    s.f = field;
    s.limbs = mpz_size(p);
    px_fp_element one = {1};
    px_fp_encode(field, one, one);
    px_limbs_to_mpz(s.r_factor, one, s.limbs);
    assert_true(mpz_invert(s.r_inverse, s.r_factor, p));
    const long coefficients[] = {-3, 0, 1, 3};
    for (size_t i = 0; i < PX_COUNT(coefficients); i++) {
        px_counts counts = {0};
        mpz_set_si(s.curve.a, coefficients[i]);
        mpz_mod(s.curve.a, s.curve.a, p);
        s.group = make_group(&s.curve, (px_group_config){.kernel = kernel});
        px_group *counting =
            make_group(&s.curve, (px_group_config){.kernel = kernel, .counts = &counts});
        for (int round = 0; round < rounds; round += (int)PX_COUNT(coefficients)) {
            draw(&s, s.a);
            draw(&s, s.b);
            check_operations(&s);
            aim_product(&s);
            check_operations(&s);
            if (!kernel->create) {
                check_inlined_formulas(&s, counting);
            }
        }
        px_free(counting);
        px_free(s.group);
    }
    mpz_clears(s.r_factor, s.r_inverse, s.a, s.b, s.expected, NULL);
    px_free(field);
    px_domain_clear(&s.curve);
}

static void check_fixed_kernels(const mpz_t p, int rounds) {
    for (const px_kernel *const *kernel = px_prime_curve_kernels; *kernel; kernel++) {
        if (usable_kernel((*kernel)->name)) {
            check_field(*kernel, p, rounds);
        }
    }
}

static void named_primes(void **state) {
    (void)state;
    for (const px_named_curve *named = px_named_curves; named->name; named++) {
        if (px_named_kind(named) == PX_PRIME_CURVE) {
            px_domain curve;
            named_curve(&curve, named->name);
            check_fixed_kernels(curve.modulus, named->aliases[0] ? 20 * ROUNDS : ROUNDS);
            px_domain_clear(&curve);
        }
    }
}

/* At each width: the least prime, the greatest, and two between. */
static void every_width(void **state) {
    (void)state;
    px_rng rng = px_rng_make(4, 0);
    mpz_t p;
    mpz_init(p);
    for (size_t bits = 64; bits <= 576; bits += 64) {
        mpz_ui_pow_ui(p, 2, bits - 64);
        mpz_add_ui(p, p, 3);
        mpz_nextprime(p, p);
        check_fixed_kernels(p, ROUNDS);
        mpz_ui_pow_ui(p, 2, bits);
        do {
            mpz_sub_ui(p, p, 1);
        } while (!mpz_probab_prime_p(p, 10));
        check_fixed_kernels(p, ROUNDS);
        for (size_t spare = 0; spare < 2; spare++) {
            px_rng_exact_bits(p, &rng, bits - spare);
            mpz_nextprime(p, p);
            check_fixed_kernels(p, ROUNDS);
        }
    }
    mpz_clear(p);
}

static void general_kernels(void **state) {
    (void)state;
    const unsigned long mersenne[] = {3, 61, 127, 607, 2203, 11213};
    mpz_t p;
    mpz_init(p);
    for (size_t i = 0; i < PX_COUNT(mersenne); i++) {
        mpz_ui_pow_ui(p, 2, mersenne[i]);
        mpz_sub_ui(p, p, 1);
        const int rounds = mersenne[i] < 1000 ? ROUNDS : 40;
        check_field(usable_kernel("plain"), p, rounds);
        check_field(usable_kernel("barrett"), p, rounds);
        check_field(usable_kernel("montgomery"), p, rounds);
    }
    mpz_clear(p);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(named_primes),
                                       cmocka_unit_test(every_width),
                                       cmocka_unit_test(general_kernels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
