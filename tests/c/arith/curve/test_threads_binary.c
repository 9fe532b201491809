/* The ladder on a binary curve, with its additions and doublings on two threads. */
#include "check.h"
#include "curve_samples.h"

static void check_kernels(px_team *team, const char *name) {
    px_domain curve;
    px_value base;
    px_rng rng = px_rng_make(5, 0);
    mpz_t k;
    named_curve(&curve, name);
    px_value_init(&base);
    px_point_random(&base, &curve, &rng);
    mpz_init(k);
    for (const px_kernel *const *kernel = px_binary_curve_kernels; *kernel; kernel++) {
        px_group *group =
            sample_group(&curve, (px_group_config){.kernel = *kernel, .field.team = team});
        for (size_t bits = 1; group && bits <= 67; bits += 33) {
            px_rng_exact_bits(k, &rng, bits);
            check_ladder(group, &curve, &base, k, bits);
        }
        px_free(group);
    }
    mpz_clear(k);
    px_value_clear(&base);
    px_domain_clear(&curve);
}

static void two_threads_share_each_step(void **state) {
    (void)state;
    px_error error = {0};
    px_team *team = px_team_create(2, 0, &error);
    assert_ok(team, error);
    static const char *const names[] = {"K-163", "B-233", "B-283", "K-409", "B-571"};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        check_kernels(team, names[i]);
    }
    px_team_destroy(team);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_threads_share_each_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
