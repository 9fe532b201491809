/* The health check's threads, so that the sanitizers see them. */
#include <string.h>

#include "check.h"
#include "survey/health/health.h"

static void the_faulty_core_is_blamed(void **state) {
    (void)state;
    px_error verdict = {0};
    px_world *world = px_world_alone(&verdict);
    assert_ok(world, verdict);
    const px_health_config config = {&world->place, true, 0.001, 1e6, 1, "wrong:0"};
    px_baseline baseline = {0};
    assert_false(px_health_check(&config, &baseline, &verdict));
    assert_int_equal(verdict.status, PX_WRONG);
    int first = 0;
    while (!CPU_ISSET(first, &world->place.cpus)) {
        first++;
    }
    char name[32];
    snprintf(name, sizeof name, "CPU %d", first);
    assert_non_null(strstr(verdict.message, name));
    px_world_close(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_faulty_core_is_blamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
