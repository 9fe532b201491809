/* Every serial kernel against GMP's integers. */
#include "base/cpu.h"
#include "base/limits.h"
#include "check.h"
#include "operands.h"

/* Kernels with these features run here on a sample of the lengths; they have tests of their own. */
#if defined(PX_SANITIZED)
enum { SAMPLED_FEATURES = PX_CPU_IFMA };
#else
enum { SAMPLED_FEATURES = 0 };
#endif

static const px_field_config no_team = {0};

static void check_every_kernel(const mpz_t m, px_rng *rng, size_t times) {
    for (const px_kernel *const *kernel = px_serial_kernels; *kernel; kernel++) {
        const bool runs = ((*kernel)->features & ~px_cpu_features()) == 0;
        const bool sampled = uses_transforms(*kernel) || (*kernel)->features & SAMPLED_FEATURES;
        const bool wanted = !sampled || px_bit_length(m) % 64 == 1;
        if (runs && wanted && (!(*kernel)->max_bits || px_bit_length(m) <= (*kernel)->max_bits)) {
            check_kernel_on(*kernel, &no_team, m, rng, times);
        }
    }
}

/* An odd modulus of `bits` bits, times 2^twos. */
static void check_shape(size_t bits, size_t twos, unsigned pattern, size_t times) {
    px_rng rng = px_rng_make(bits, twos + pattern);
    mpz_t m;
    mpz_init(m);
    patterned_number(m, bits, &rng, pattern);
    mpz_setbit(m, 0);
    mpz_mul_2exp(m, m, twos);
    check_every_kernel(m, &rng, times);
    mpz_clear(m);
}

static void every_tiny_modulus(void **state) {
    (void)state;
    px_rng rng = px_rng_make(1, 0);
    mpz_t m;
    for (mpz_init_set_ui(m, 1); mpz_cmp_ui(m, 130) <= 0; mpz_add_ui(m, m, 1)) {
        check_every_kernel(m, &rng, 5);
    }
    mpz_clear(m);
}

static void every_short_length(void **state) {
    (void)state;
    for (size_t bits = 2; bits <= 1100; bits++) {
        check_shape(bits, 0, (unsigned)bits, 3);
    }
}

static void every_limb_count(void **state) {
    (void)state;
    for (unsigned n = 1; n <= 272; n++) {
        check_shape(64 * n, 0, n, 2);
        check_shape(64 * n - (n % 2 ? 63 : n % 61), 0, n + 1, 2);
    }
}

static void even_moduli(void **state) {
    (void)state;
    static const size_t odd_bits[] = {1, 2, 63, 64, 65, 1023, 2500};
    static const size_t twos[] = {1,   2,   63,  64,  65,  128, 130,  256, 300,
                                  384, 440, 512, 576, 577, 700, 1000, 4096};
    for (unsigned i = 0; i < PX_COUNT(odd_bits); i++) {
        for (unsigned j = 0; j < PX_COUNT(twos); j++) {
            check_shape(odd_bits[i], twos[j], i + j, 3);
        }
    }
}

static void long_chains(void **state) {
    (void)state;
    static const size_t lengths[] = {61, 256, 521, 1024, 2048, 3072, 4096, 8192};
    for (size_t i = 0; i < PX_COUNT(lengths); i++) {
        check_shape(lengths[i], 0, 1, 1000000 / lengths[i]);
    }
}

static void huge_moduli(void **state) {
    (void)state;
    check_shape(40000, 0, 0, 1);
    check_shape(70001, 30000, 3, 1);
    check_shape(140000, 0, 1, 1);
}

static void auto_has_one_to_eight_choices_on_any_processor(void **state) {
    (void)state;
    const unsigned sets = PX_CPU_ADX | PX_CPU_FMA | PX_CPU_IFMA;
    for (unsigned features = 0; features <= sets; features++) {
        for (size_t bits = 1; !(features & ~sets) && bits <= PX_MAX_BITS;
             bits += bits % 64 ? 63 : 1) {
            size_t choices = 0;
            for (const px_kernel *const *kernel = px_serial_kernels; *kernel; kernel++) {
                choices += px_kernel_worth_timing(*kernel, PX_RESIDUES, bits, features);
            }
            assert_in_range(choices, 1, 8);
        }
#if !defined(__x86_64__)
        break; /* no other processor has these features */
#endif
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tiny_modulus),
        cmocka_unit_test(every_short_length),
        cmocka_unit_test(every_limb_count),
        cmocka_unit_test(even_moduli),
        cmocka_unit_test(long_chains),
        cmocka_unit_test(huge_moduli),
        cmocka_unit_test(auto_has_one_to_eight_choices_on_any_processor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
