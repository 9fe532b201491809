/* Every kernel of the threaded table against GMP, on real teams. */
#include <stdlib.h>

#include "arith/field/blocks.h"
#include "arith/group/group.h"
#include "base/cpu.h"
#include "base/limits.h"
#include "check.h"
#include "operands.h"

#ifdef PX_SANITIZED
enum { EVERY_LENGTH_TO = 9, ARITY_STRIDE = 5, LONG_CHAIN = 2000 };
#else
enum { EVERY_LENGTH_TO = 40, ARITY_STRIDE = 1, LONG_CHAIN = 1000000 };
#endif

enum { MOST_THREADS = 8, SHORT_CHAIN = 3 };

typedef void kernel_check(const px_kernel *kernel, px_field_config config, px_rng *rng);

static bool runs_on(const px_kernel *kernel, int threads) {
    return kernel->takes_threads ? kernel->takes_threads & PX_TEAM_OF(threads) : threads == 1;
}

static void check_on_team(const px_kernel *kernel, int threads, kernel_check *check) {
    if (kernel->features & (PX_CPU_IFMA | ~px_cpu_features()) || uses_transforms(kernel)) {
        return; /* test_threads_ifma.c has those on IFMA, and test_threads_fft.c the transforms */
    }
    px_error error = {0};
    px_team *team = threads > 1 ? px_team_create(threads, 0, &error) : NULL;
    assert_ok(team || threads == 1, error);
    px_rng rng = px_rng_make(4, (uint64_t)threads);
    check(kernel, (px_field_config){.team = team}, &rng);
    px_team_destroy(team);
}

static void check_every_kernel(int least, int most, kernel_check *check) {
    for (const px_kernel *const *kernel = px_parallel_kernels; *kernel; kernel++) {
        for (int threads = least; threads <= most; threads++) {
            if (runs_on(*kernel, threads)) {
                check_on_team(*kernel, threads, check);
            }
        }
    }
}

/* Its top limb is full, nearly empty or in between. */
static void odd_modulus(mpz_t m, size_t limbs, px_rng *rng) {
    const size_t spare_bits[] = {0, 0, 1, 32, 33, 63, px_rng_next(rng) % 64};
    const size_t bits = 64 * limbs - spare_bits[px_rng_next(rng) % PX_COUNT(spare_bits)];
    patterned_number(m, PX_MAX(bits, 2), rng, (unsigned)px_rng_next(rng));
    mpz_setbit(m, 0);
}

static void check_length(const px_kernel *kernel, px_field_config config, size_t limbs,
                         px_rng *rng) {
    mpz_t m;
    mpz_init(m);
    odd_modulus(m, limbs, rng);
    check_kernel_on(kernel, &config, m, rng, SHORT_CHAIN);
    mpz_clear(m);
}

static void check_lengths(const px_kernel *kernel, px_field_config config, px_rng *rng) {
    static const size_t longer[] = {31, 64, 127, 128, 257};
    for (size_t limbs = 1; limbs <= EVERY_LENGTH_TO; limbs++) {
        check_length(kernel, config, limbs, rng);
    }
    for (size_t i = 0; i < PX_COUNT(longer); i++) {
        check_length(kernel, config, longer[i], rng);
    }
}

static void every_length_agrees_with_gmp(void **state) {
    (void)state;
    check_every_kernel(1, MOST_THREADS, check_lengths);
}

static void the_portable_blocks_agree_with_gmp(void **state) {
    (void)state;
    if (px_best_blocks() == &px_portable_blocks) {
        skip(); /* the other tests have used them */
    }
    setenv("PAREXP_PORTABLE", "1", 1);
    check_every_kernel(1, 2, check_lengths);
    unsetenv("PAREXP_PORTABLE");
}

/* With fewer limbs than blocks, with ragged blocks and with equal ones. */
static void check_arities(const px_kernel *kernel, px_field_config config, px_rng *rng) {
    if (!kernel->takes_arity) {
        return;
    }
    for (config.arity = 2 + px_team_size(config.team) % ARITY_STRIDE; config.arity <= PX_MAX_ARITY;
         config.arity += ARITY_STRIDE) {
        check_length(kernel, config, 1 + px_rng_next(rng) % config.arity, rng);
        check_length(kernel, config, config.arity + px_rng_next(rng) % 80, rng);
        check_length(kernel, config, config.arity * (1 + px_rng_next(rng) % 8), rng);
    }
    mpz_t m;
    mpz_init_set_ui(m, 7);
    px_error error = {0};
    config.arity = PX_MAX_ARITY + 1;
    px_domain residues;
    px_domain_view(&residues, m);
    assert_null(px_group_create(&residues, &(px_group_config){kernel, .field = config}, &error));
    assert_int_equal(error.status, PX_BAD_INPUT);
    mpz_clear(m);
}

static void every_arity_agrees_with_gmp(void **state) {
    (void)state;
    check_every_kernel(2, MOST_THREADS, check_arities);
}

static void check_awkward_moduli(const px_kernel *kernel, px_field_config config, px_rng *rng) {
    static const char *const moduli[] = {
        "1", "2", "3", "6", "0x10000000000000001", "0xfffffffffffffffffffffffffffffffe"};
    mpz_t m;
    mpz_init(m);
    for (size_t i = 0; i < PX_COUNT(moduli); i++) {
        mpz_set_str(m, moduli[i], 0);
        check_kernel_on(kernel, &config, m, rng, SHORT_CHAIN);
    }
    mpz_clear(m);
}

static void tiny_and_even_moduli_agree_with_gmp(void **state) {
    (void)state;
    check_every_kernel(1, 4, check_awkward_moduli);
}

static void check_one_length(const px_kernel *kernel, px_field_config config, px_rng *rng) {
    check_length(kernel, config, 45, rng);
}

static void the_largest_team_agrees_with_gmp(void **state) {
    (void)state;
    check_every_kernel(PX_MAX_THREADS, PX_MAX_THREADS, check_one_length);
}

enum { CHAIN_LIMBS = 3 };

static void encode_number(px_field *field, mp_limb_t *r, const mpz_t x) {
    mp_limb_t value[CHAIN_LIMBS];
    px_limbs_from_mpz(value, CHAIN_LIMBS, x);
    field->ops->encode(field, r, value);
}

/* Compares the elements themselves, because curves rely on their being fully reduced. */
static void check_reduced_chain(px_field *field, const mpz_t m, mpz_t a) {
    assert_int_equal(field->limbs, CHAIN_LIMBS);

    mp_limb_t base[CHAIN_LIMBS];
    mp_limb_t actual[CHAIN_LIMBS];
    mp_limb_t expected[CHAIN_LIMBS];
    encode_number(field, base, a);
    field->ops->mul(field, actual, base, base, LONG_CHAIN / 2);
    field->ops->mul(field, actual, actual, NULL, LONG_CHAIN / 2);
    mpz_t power;
    mpz_init_set_ui(power, LONG_CHAIN / 2 + 1);
    mpz_mul_2exp(power, power, LONG_CHAIN / 2);
    mpz_powm(a, a, power, m);
    encode_number(field, expected, a);
    assert_memory_equal(actual, expected, sizeof actual);
    mpz_clear(power);
}

/* Half products and half squarings, modulo a prime so that no error can vanish. */
static void check_long_chain(const px_kernel *kernel, px_field_config config, px_rng *rng) {
    mpz_t m;
    mpz_t a;
    mpz_inits(m, a, NULL);
    px_rng_exact_bits(m, rng, 64 * CHAIN_LIMBS - 1);
    mpz_nextprime(m, m);
    px_rng_below(a, rng, m);
    px_field *field = px_field_create(kernel, m, &config);
    assert_non_null(field);
    if (kernel->kinds & PX_PRIME_CURVE) {
        check_reduced_chain(field, m, a);
    } else {
        check_field_on(field, m, a, a, LONG_CHAIN / 2);
    }
    px_free(field);
    mpz_clears(m, a, NULL);
}

static void a_long_chain_agrees_with_gmp(void **state) {
    (void)state;
    for (const px_kernel *const *kernel = px_parallel_kernels; *kernel; kernel++) {
        int threads = 1;
        while (!runs_on(*kernel, threads)) {
            threads++;
        }
        check_on_team(*kernel, threads, check_long_chain);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_agrees_with_gmp),
        cmocka_unit_test(the_portable_blocks_agree_with_gmp),
        cmocka_unit_test(every_arity_agrees_with_gmp),
        cmocka_unit_test(tiny_and_even_moduli_agree_with_gmp),
        cmocka_unit_test(the_largest_team_agrees_with_gmp),
        cmocka_unit_test(a_long_chain_agrees_with_gmp),
    };
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
