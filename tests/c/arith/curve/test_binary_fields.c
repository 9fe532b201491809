/* Every GF(2^m) kernel, and the reference polynomials, against arithmetic done bit by bit. */
#include "arith/curve/polynomial.h"
#include "arith/group/binary/binary.h"
#include "check.h"
#include "curve_samples.h"

enum { TRIALS = 60 };

/* r is no operand. */
static void multiply_bit_by_bit(mpz_t r, const mpz_t a, const mpz_t b, const mpz_t f) {
    mpz_set_ui(r, 0);
    for (size_t i = px_bit_length(b); i-- > 0;) {
        mpz_mul_2exp(r, r, 1);
        if (px_bit_length(r) == px_bit_length(f)) {
            mpz_xor(r, r, f);
        }
        if (mpz_tstbit(b, i)) {
            mpz_xor(r, r, a);
        }
    }
}

/* Non-zero, in turn: a single term, a run of ones from the bottom, all ones, and anything. */
static void draw(mpz_t r, px_rng *rng, size_t degree, int shape) {
    const size_t position = px_rng_next(rng) % degree;
    if (shape == 3) {
        px_rng_exact_bits(r, rng, degree - position % 2);
        return;
    }
    mpz_ui_pow_ui(r, 2, shape == 2 ? degree : position + (size_t)shape);
    mpz_sub_ui(r, r, shape != 0);
}

static void encode(const px_gf2m *field, mp_limb_t *r, const mpz_t x) {
    px_limbs_from_mpz(r, PX_GF2M_LIMBS, x);
    px_gf2m_encode(field, r, r);
}

static void assert_decodes_to(const px_gf2m *field, const mp_limb_t *a, const mpz_t expected) {
    px_gf2m_element found = {0};
    px_gf2m_element wanted;
    px_gf2m_decode(field, found, a);
    px_limbs_from_mpz(wanted, PX_GF2M_LIMBS, expected);
    assert_memory_equal(found, wanted, sizeof found);
}

/* Results feed later steps, which so meet the unreduced values of the fixed fields. */
static void check_operands(const px_gf2m *field, const mpz_t f, const mpz_t a, const mpz_t b) {
    mpz_t product;
    mpz_t square;
    mpz_t other;
    mpz_inits(product, square, other, NULL);
    multiply_bit_by_bit(product, a, b, f);
    multiply_bit_by_bit(square, product, product, f);
    px_polynomial_multiply(other, a, b, f);
    px_polynomial_multiply(other, other, other, f);
    assert_int_equal(mpz_cmp(other, square), 0);

    px_gf2m_element x;
    px_gf2m_element y;
    encode(field, x, a);
    encode(field, y, b);
    px_gf2m_mul(field, x, x, y);
    assert_decodes_to(field, x, product);
    px_gf2m_sqr(field, x, x);
    assert_decodes_to(field, x, square);
    assert_false(px_gf2m_is_zero(field, x));
    encode(field, y, square);
    px_gf2m_add(field, y, y, x);
    assert_true(px_gf2m_is_zero(field, y));

    assert_true(px_polynomial_invert(other, square, f));
    multiply_bit_by_bit(product, other, square, f);
    assert_int_equal(mpz_cmp_ui(product, 1), 0);
    px_gf2m_invert(field, x, x);
    assert_decodes_to(field, x, other);
    mpz_clears(product, square, other, NULL);
}

static void check_field_and_clear(px_domain *curve, int trials) {
    px_rng rng = px_rng_make(2, px_domain_bits(curve));
    mpz_t a;
    mpz_t b;
    mpz_inits(a, b, NULL);
    for (const px_kernel *const *kernel = px_binary_curve_kernels; *kernel; kernel++) {
        if (!usable_kernel((*kernel)->name)) {
            continue;
        }
        px_gf2m field = {0};
        px_binary_field_init(&field, curve->modulus, &(px_group_config){.kernel = *kernel});
        for (int i = 0; i < trials; i++) {
            draw(a, &rng, px_domain_bits(curve), i % 4);
            draw(b, &rng, px_domain_bits(curve), i / 4 % 4);
            check_operands(&field, curve->modulus, a, b);
        }
    }
    mpz_clears(a, b, NULL);
    px_domain_clear(curve);
}

static void nist_fields(void **state) {
    (void)state;
    static const char *const names[] = {"B-163", "B-233", "B-283", "B-409", "B-571"};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        px_domain curve;
        named_curve(&curve, names[i]);
        check_field_and_clear(&curve, 4 * TRIALS);
    }
}

static void fields_around_every_word_boundary(void **state) {
    (void)state;
    static const size_t degrees[] = {4,  7,  31,  32,  33,  62,  63,  64,  65, 94,
                                     95, 96, 126, 127, 128, 129, 163, 192, 256};
    for (size_t i = 0; i < 2 * PX_COUNT(degrees); i++) {
        px_domain curve;
        sample_binary_curve(&curve, degrees[i / 2], i % 2, 1);
        check_field_and_clear(&curve, TRIALS);
    }
}

static void a_very_large_field(void **state) {
    (void)state;
    px_domain curve;
    sample_small_curve(&curve, PX_BINARY_CURVE, 1, 1, 1);
    mpz_setbit(curve.modulus, 2 * 2187); /* t^(2n) + t^n + 1 is irreducible for n = 3^j */
    mpz_setbit(curve.modulus, 2187);
    check_field_and_clear(&curve, 4);
}

/* Gauss's formula gives the number of irreducible polynomials of each degree. */
static void irreducible_polynomials_are_as_many_as_gauss_says(void **state) {
    (void)state;
    static const int expected[] = {0, 2, 1, 2, 3, 6, 9, 18, 30, 56, 99, 186, 335};
    mpz_t f;
    mpz_init(f);
    for (size_t degree = 1; degree < PX_COUNT(expected); degree++) {
        int found = 0;
        for (mpz_ui_pow_ui(f, 2, degree); px_bit_length(f) == degree + 1; mpz_add_ui(f, f, 1)) {
            found += px_polynomial_is_irreducible(f);
        }
        assert_int_equal(found, expected[degree]);
    }
    mpz_clear(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nist_fields),
        cmocka_unit_test(fields_around_every_word_boundary),
        cmocka_unit_test(a_very_large_field),
        cmocka_unit_test(irreducible_polynomials_are_as_many_as_gauss_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
