#include "operands.h"

#include <string.h>

#include "check.h"

static mp_limb_t patterned_limb(px_rng *rng, unsigned pattern) {
    static const mp_limb_t extremes[] = {0, 1, GMP_NUMB_MAX, GMP_NUMB_MAX - 1, 1UL << 63};
    const mp_limb_t random = px_rng_next(rng);
    switch (pattern % OPERAND_PATTERNS) {
    case 0:
        return GMP_NUMB_MAX;
    case 1:
        return random;
    case 2:
        return extremes[random % PX_COUNT(extremes)];
    case 3:
        return random % 8 ? GMP_NUMB_MAX : px_rng_next(rng);
    default:
        return random % 8 ? 0 : px_rng_next(rng);
    }
}

void fill_limbs(mp_limb_t *r, size_t n, px_rng *rng, unsigned pattern) {
    for (size_t i = 0; i < n; i++) {
        r[i] = patterned_limb(rng, pattern);
    }
}

void patterned_number(mpz_t r, size_t bits, px_rng *rng, unsigned pattern) {
    const size_t n = px_limbs_for(bits);
    fill_limbs(mpz_limbs_write(r, n), n, rng, pattern);
    mpz_limbs_finish(r, n);
    mpz_fdiv_r_2exp(r, r, bits);
    mpz_setbit(r, bits - 1);
}

bool uses_transforms(const px_kernel *kernel) {
    return strstr(kernel->name, "fft") != NULL;
}

/* Exactly sized and not zeroed, so that overruns and stale limbs show. */
static mp_limb_t *dirty_limbs(size_t n) {
    mp_limb_t *limbs = test_malloc(n * sizeof *limbs);
    memset(limbs, 0xFF, n * sizeof *limbs);
    return limbs;
}

static mp_limb_t *encoded(px_field *field, const mpz_t x) {
    mp_limb_t *element = dirty_limbs(field->limbs);
    mp_limb_t *value = dirty_limbs(field->value_limbs);
    px_limbs_from_mpz(value, field->value_limbs, x);
    field->ops->encode(field, element, value);
    test_free(value);
    return element;
}

static void expect(px_field *field, const mp_limb_t *element, const mpz_t m, mpz_t expected,
                   const char *what) {
    mp_limb_t *value = dirty_limbs(field->value_limbs);
    mpz_t actual;
    field->ops->decode(field, value, element);
    mpz_mod(expected, expected, m);
    const bool right = mpz_cmp(mpz_roinit_n(actual, value, field->value_limbs), expected) == 0;
    test_free(value);
    if (!right) {
        fail_msg("wrong %s for a modulus of %zu bits", what, px_bit_length(m));
    }
}

void check_field_on(px_field *field, const mpz_t m, const mpz_t a, const mpz_t b, size_t times) {
    mp_limb_t *x = encoded(field, a);
    mp_limb_t *y = encoded(field, b);
    mp_limb_t *r = dirty_limbs(field->limbs);
    mpz_t value;
    mpz_t power;
    mpz_init_set(value, a);
    mpz_init(power);
    expect(field, x, m, value, "round trip");

    field->ops->mul(field, r, x, NULL, 1);
    mpz_mul(value, a, a);
    expect(field, r, m, value, "square");

    field->ops->mul(field, r, x, y, times);
    mpz_powm_ui(value, b, times, m);
    mpz_mul(value, value, a);
    expect(field, r, m, value, "chain of products");

    field->ops->mul(field, r, r, NULL, times);
    mpz_setbit(power, times);
    mpz_powm(value, value, power, m);
    expect(field, r, m, value, "chain of squares in place");

    field->ops->mul(field, r, x, r, 1);
    field->ops->mul(field, r, r, y, 1);
    field->ops->mul(field, r, r, r, 1);
    mpz_mul(value, value, a);
    mpz_mul(value, value, b);
    mpz_mul(value, value, value);
    expect(field, r, m, value, "product in place");

    mpz_clears(value, power, NULL);
    test_free(x);
    test_free(y);
    test_free(r);
}

void check_kernel_on(const px_kernel *kernel, const px_field_config *config, const mpz_t m,
                     px_rng *rng, size_t times) {
    px_field *field = px_field_create(kernel, m, config);
    assert_non_null(field);
    mpz_t a;
    mpz_t b;
    mpz_inits(a, b, NULL);
    mpz_sub_ui(a, m, 1);
    check_field_on(field, m, a, a, 1);
    check_field_on(field, m, a, b, 1);
    for (unsigned pattern = 1; pattern <= 2; pattern++) {
        patterned_number(a, px_bit_length(m), rng, pattern);
        patterned_number(b, px_bit_length(m), rng, (unsigned)px_rng_next(rng));
        mpz_mod(a, a, m);
        mpz_mod(b, b, m);
        check_field_on(field, m, a, b, times);
    }
    mpz_clears(a, b, NULL);
    px_free(field);
}
