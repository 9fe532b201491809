/* The health check's threads, so that the sanitizers see them. */
#include "check.h"
#include "survey/health/health.h"

static void every_core_is_measured_and_the_faulty_one_is_blamed(void **state) {
    (void)state;
    px_error error = {0};
    px_node *node = px_node_open(1, "wrong:0", &error);
    assert_ok(node, error);
    const px_node_health *health = px_node_measure(node, 0.001, &error);
    assert_ok(health, error);
    for (int core = 0; health && core < health->facts.cores; core++) {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            assert_int_equal(health->cores[core].wrong[i] > 0, core == 0);
            assert_true(health->cores[core].fastest[i] > 0);
        }
    }
    px_node_close(node);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_core_is_measured_and_the_faulty_one_is_blamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
