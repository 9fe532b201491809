/* The kernels on doubles stay exact when they are compiled with -ffast-math, as test.mk does for
 * this program, and in the modes that such a program or its libraries may have selected. */
#include "arith/field/kernels.h"
#include "base/cpu.h"
#include "check.h"
#include "operands.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

static void check_in_mode(unsigned mode) {
    static const px_kernel *const kernels[] = {&px_fold_kernel, &px_parallel_fold_kernel,
                                               &px_fft_fma_kernel};
    static const size_t lengths[] = {64, 1024, 4096, 11000};
    if (!(px_cpu_features() & PX_CPU_FMA)) {
        skip();
    }
    px_error error = {0};
    const px_field_config config = {.team = px_team_create(2, 0, &error)};
    assert_ok(config.team, error);
    px_rng rng = px_rng_make(mode, 0);
    mpz_t m;
    mpz_init(m);
    const unsigned former = _mm_getcsr();
    _mm_setcsr(former | mode);
    for (size_t i = 0; i < PX_COUNT(kernels) * PX_COUNT(lengths); i++) {
        patterned_number(m, lengths[i / PX_COUNT(kernels)], &rng, 1);
        check_kernel_on(kernels[i % PX_COUNT(kernels)], &config, m, &rng, 4);
    }
    assert_int_equal(_mm_getcsr() & mode, mode);
    _mm_setcsr(former);
    mpz_clear(m);
    px_team_destroy(config.team);
}

static void in_the_default_mode(void **state) {
    (void)state;
    check_in_mode(0);
}

static void flushing_to_zero_and_rounding_up(void **state) {
    (void)state;
    enum { DENORMALS_ARE_ZERO = 0x40 };
    check_in_mode(_MM_FLUSH_ZERO_ON | DENORMALS_ARE_ZERO | _MM_ROUND_UP);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_the_default_mode),
        cmocka_unit_test(flushing_to_zero_and_rounding_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void) {
    return 0; /* these kernels are for x86-64 */
}
#endif
