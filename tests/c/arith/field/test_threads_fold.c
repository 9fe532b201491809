/* The threaded fold kernel against GMP's integers, and both fold kernels at their limits. */
#include <fenv.h>
#include <string.h>

#include "arith/field/kernels.h"
#include "arith/field/x86_64/fold/digits.h"
#include "base/cpu.h"
#include "check.h"
#include "operands.h"

#if defined(__x86_64__)

#if defined(PX_SANITIZED)
enum { THINNING = 8 };
#else
enum { THINNING = 1 };
#endif

typedef void length_check(const px_kernel *kernel, const px_field_config *config, size_t bits);

static const px_kernel *fold_kernel(int threads) {
    if (!(px_cpu_features() & PX_CPU_FMA)) {
        skip();
    }
    return threads == 1 ? &px_fold_kernel : &px_parallel_fold_kernel;
}

static void check_lengths(length_check *check, int threads, size_t from, size_t to, size_t step) {
    const px_kernel *kernel = fold_kernel(threads);
    px_error error = {0};
    const px_field_config config = {.team =
                                        threads > 1 ? px_team_create(threads, 0, &error) : NULL};
    assert_ok(threads == 1 || config.team, error);
    for (size_t bits = from; bits <= to; bits += step * THINNING) {
        check(kernel, &config, bits);
    }
    if (config.team) {
        px_team_destroy(config.team);
    }
}

static void check_chain(const px_kernel *kernel, const px_field_config *config, size_t bits,
                        size_t times) {
    px_rng rng = px_rng_make(bits, 0);
    mpz_t m;
    mpz_init(m);
    patterned_number(m, bits, &rng, (unsigned)bits);
    check_kernel_on(kernel, config, m, &rng, times);
    mpz_clear(m);
}

static void check_short_chain(const px_kernel *kernel, const px_field_config *config, size_t bits) {
    check_chain(kernel, config, bits, 3);
}

static void check_long_chain(const px_kernel *kernel, const px_field_config *config, size_t bits) {
    check_chain(kernel, config, bits, 500);
}

/* Fills the element with digits within 2^(width - 12) of the bound, and returns its value. */
static void extreme_element(mp_limb_t *element, mpz_t value, const px_fold_shape *shape,
                            px_rng *rng, int sign, bool alternating) {
    const int64_t bound = (1L << (shape->width - 1)) + (1L << (53 - shape->width));
    mpz_set_ui(value, 0);
    for (size_t i = shape->digits; i-- > 0; sign = alternating ? -sign : sign) {
        const int64_t size = bound - (int64_t)(px_rng_next(rng) >> (76 - shape->width));
        const int64_t digit = i + 1 == shape->digits ? size / 2 : size;
        const double held = (double)(sign * digit);
        memcpy(&element[i], &held, sizeof held);
        mpz_mul_2exp(value, value, shape->width);
        (sign > 0 ? mpz_add_ui : mpz_sub_ui)(value, value, (unsigned long)digit);
    }
}

static void expect_residue(px_field *field, mp_limb_t *element, mpz_t expected, const mpz_t m) {
    mpz_t actual;
    field->ops->decode(field, element, element);
    mpz_mod(expected, expected, m);
    if (mpz_cmp(mpz_roinit_n(actual, element, field->value_limbs), expected) != 0) {
        fail_msg("wrong result on extreme digits for a modulus of %zu bits", px_bit_length(m));
    }
}

/* For teams of at most two, whose every member has a share. */
static void check_extreme_digits(const px_kernel *kernel, const px_field_config *config,
                                 size_t bits) {
    const px_fold_shape shape = px_fold_shape_for(bits, config->team ? 2 : 1);
    px_rng rng = px_rng_make(bits, 1);
    mpz_t m;
    mpz_t x;
    mpz_t y;
    mpz_inits(m, x, y, NULL);
    patterned_number(m, bits, &rng, 1);
    px_field *field = px_field_create(kernel, m, config);
    assert_non_null(field);
    for (int signs = 0; signs < 4; signs++) {
        mp_limb_t *a = px_alloc_limbs(2 * field->limbs);
        mp_limb_t *b = a + field->limbs;
        extreme_element(a, x, &shape, &rng, 1, signs & 1);
        extreme_element(b, y, &shape, &rng, signs & 2 ? -1 : 1, signs & 1);
        field->ops->mul(field, b, a, b, 1);
        mpz_mul(y, y, x);
        expect_residue(field, b, y, m);
        field->ops->mul(field, a, a, NULL, 1);
        mpz_mul(x, x, x);
        expect_residue(field, a, x, m);
        px_free(a);
    }
    px_free(field);
    mpz_clears(m, x, y, NULL);
}

static void every_digit_count_on_two_threads(void **state) {
    (void)state;
    check_lengths(check_short_chain, 2, 1, 9000, 43);
    check_lengths(check_short_chain, 2, 16384, PX_FOLD_MAX_BITS, 16384);
}

static void larger_teams(void **state) {
    (void)state;
    check_lengths(check_short_chain, 3, 5, 6000, 331);
    check_lengths(check_short_chain, 8, 300, 20000, 1901);
    check_lengths(check_short_chain, 64, 16384, 16384, 1);
}

static void long_chains(void **state) {
    (void)state;
    check_lengths(check_long_chain, 2, 2048, 4096, 2048);
    check_lengths(check_long_chain, 4, 1024, 1024, 1);
}

static void extreme_digits(void **state) {
    (void)state;
    check_lengths(check_extreme_digits, 1, 1, 10000, 41);
    check_lengths(check_extreme_digits, 1, 10000, PX_FOLD_MAX_BITS, 1423);
    check_lengths(check_extreme_digits, 2, 1, 5000, 41);
    check_lengths(check_extreme_digits, 2, 5000, PX_FOLD_MAX_BITS, 2311);
}

static void any_rounding_mode(void **state) {
    (void)state;
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    volatile double one = 1;
    for (size_t i = 0; i < PX_COUNT(modes); i++) {
        (void)fold_kernel(1); /* skips before the mode changes */
        fesetround(modes[i]);
        volatile double before[] = {one / 10, one / 3};
        check_lengths(check_extreme_digits, 1, 1024, 4096, 1024);
        check_lengths(check_extreme_digits, 2, 1024, 4096, 1024);
        volatile double after[] = {one / 10, one / 3};
        fesetround(FE_TONEAREST);
        assert_true(before[0] == after[0] && before[1] == after[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_digit_count_on_two_threads),
        cmocka_unit_test(larger_teams),
        cmocka_unit_test(long_chains),
        cmocka_unit_test(extreme_digits),
        cmocka_unit_test(any_rounding_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void) {
    return 0; /* these kernels are for x86-64 */
}
#endif
