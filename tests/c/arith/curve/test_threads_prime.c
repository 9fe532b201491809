/* Prime curves on threads: the shared ladder, and the threaded kernels under the formulas. */
#include "check.h"
#include "prime_support.h"

static void check_on_team(const px_kernel *kernel, int threads, const char *name, int rounds) {
    px_error error = {0};
    px_team *team = px_team_create(threads, 0, &error);
    assert_ok(team, error);
    px_domain curve;
    px_value base;
    px_rng rng = px_rng_make(8, 0);
    mpz_t k;
    named_curve(&curve, name);
    px_value_init(&base);
    mpz_init(k);
    px_group *group = make_group(&curve, (px_group_config){.kernel = kernel, .field.team = team});
    for (int round = 0; round < rounds; round++) {
        px_point_random(&base, &curve, &rng);
        if (round == 0) {
            px_rng_exact_bits(k, &rng, 20);
        } else if (round < 4) {
            mpz_sub_ui(k, curve.order, round - 1);
        } else {
            mpz_set_ui(k, round - 4);
        }
        check_ladder(group, &curve, &base, k, mpz_sizeinbase(k, 2));
    }
    px_free(group);
    px_team_destroy(team);
    mpz_clear(k);
    px_value_clear(&base);
    px_domain_clear(&curve);
}

static void shared_ladder(void **state) {
    (void)state;
    for (size_t i = 0; px_kernel_at(i); i++) {
        const px_kernel *kernel = usable_kernel(px_kernel_at(i)->name);
        if (kernel && (kernel->kinds & PX_PRIME_CURVE) && !kernel->takes_threads) {
            check_on_team(kernel, 2, "brainpoolP160r1", 7);
            check_on_team(kernel, 3, "secp256k1", 1);
        }
    }
}

static void threaded_kernels(void **state) {
    (void)state;
    for (size_t i = 0; px_kernel_at(i); i++) {
        const px_kernel *kernel = usable_kernel(px_kernel_at(i)->name);
        if (kernel && (kernel->kinds & PX_PRIME_CURVE) && kernel->takes_threads) {
            int threads = 2;
            while (!(kernel->takes_threads & PX_TEAM_OF(threads))) {
                threads++;
            }
            check_on_team(kernel, threads, "secp521r1", 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shared_ladder),
                                       cmocka_unit_test(threaded_kernels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
