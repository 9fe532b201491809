/* Where ranks run: CPU quotas on made-up control groups, and the names of nodes. */
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limbs.h"
#include "check.h"
#include "ranks/world.h"

static int enter_scratch_folder(void **state) {
    char *folder = strdup("/tmp/parexp-test-XXXXXX");
    *state = folder;
    return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static int remove_scratch_folder(void **state) {
    const int failed = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

static void put(const char *path, const char *text) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *parent = strndup(path, (size_t)(slash - path));
        mkdir(parent, 0700);
        free(parent);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void the_tightest_ancestor_counts_in_version_2(void **state) {
    (void)state;
    assert_true(px_cpu_quota("cgroup", "mounts") == 0);
    put("cgroup", "0::/user.slice/job/step\n");
    put("mounts/user.slice/job/step/cpu.max", "max 100000\n");
    put("mounts/user.slice/other/cpu.max", "1000 100000\n");
    assert_true(px_cpu_quota("cgroup", "mounts") == 0);
    put("mounts/user.slice/job/cpu.max", "400000 100000\n");
    assert_true(px_cpu_quota("cgroup", "mounts") == 4);
    put("mounts/user.slice/cpu.max", "150000 100000\n");
    put("mounts/cpu.max", "800000 100000\n");
    assert_true(px_cpu_quota("cgroup", "mounts") == 1.5);
    put("mounts/user.slice/job/step/cpu.max", "25000 50000\n");
    assert_true(px_cpu_quota("cgroup", "mounts") == 0.5);
}

static void a_container_sees_its_own_group_at_the_mount_in_version_1(void **state) {
    (void)state;
    put("cgroup", "4:cpuacct,cpu:/a\\x2db/inner\n3:cpuset:/elsewhere\n0::/\n");
    put("mounts/cpu/elsewhere/cpu.cfs_quota_us", "1000\n");
    put("mounts/cpu/elsewhere/cpu.cfs_period_us", "100000\n");
    put("mounts/cpu/cpu.cfs_quota_us", "300000\n");
    put("mounts/cpu/cpu.cfs_period_us", "100000\n");
    put("mounts/cpu/inner/cpu.cfs_quota_us", "-1\n");
    put("mounts/cpu/inner/cpu.cfs_period_us", "100000\n");
    assert_true(px_cpu_quota("cgroup", "mounts") == 3);
    put("mounts/cpu/inner/cpu.cfs_quota_us", "200000\n");
    assert_true(px_cpu_quota("cgroup", "mounts") == 2);
}

static void any_rank_s_quota_makes_a_run_oversubscribed(void **state) {
    (void)state;
    px_place places[] = {{.cpus = {{1}}}, {.cpus = {{2}}, .cpu_quota = 1.5}};
    const px_world world = {.size = 2, .places = places};
    px_places_share_out(places, 2);
    assert_true(px_world_oversubscribed(&world, 2, 1));
    assert_false(px_world_oversubscribed(&world, 1, 1));
    places[0].cpu_quota = 0.5;
    px_places_share_out(places, 2);
    assert_true(px_world_oversubscribed(&world, 1, 1));
}

/* CPUs 0 and 2 are one core, and CPUs 1 and 3 another. */
static void hardware_threads_are_offered_to_auto_but_are_no_cores(void **state) {
    (void)state;
    px_place places[] = {{.cpus = {{1}}, .cores = {{1}}},
                         {.cpus = {{2}}, .cores = {{2}}},
                         {.cpus = {{4}}, .cores = {{1}}}};
    const px_world world = {.size = 3, .places = places};
    px_places_share_out(places, 3);
    assert_false(px_world_shares_cores(&world, 2, 1));
    assert_true(px_world_shares_cores(&world, 3, 1));
    assert_int_equal(px_ranks_with_cores(&world, 3, 1), 3);
    places[2].machine = 1;
    px_places_share_out(places, 3);
    assert_false(px_world_shares_cores(&world, 3, 1));
    places[0] = (px_place){.cpus = {{15}}, .cores = {{3}}};
    px_places_share_out(places, 3);
    assert_false(px_world_shares_cores(&world, 1, 2));
    assert_true(px_world_shares_cores(&world, 1, 3));
    assert_false(px_world_oversubscribed(&world, 1, 4));
}

static void ranks_with_the_same_cpus_are_numbered_on_each_machine(void **state) {
    (void)state;
    px_place places[] = {{.machine = 1, .cpus = {{3}}},  {.machine = 2, .cpus = {{3}}},
                         {.machine = 1, .cpus = {{12}}}, {.machine = 2, .cpus = {{3}}},
                         {.machine = 1, .cpus = {{3}}},  {.machine = 1, .cpus = {{3}}}};
    const px_world world = {.size = 6, .places = places};
    px_places_share_out(places, 6);
    static const int indices[] = {0, 0, 0, 1, 1, 2};
    for (size_t i = 0; i < PX_COUNT(indices); i++) {
        assert_int_equal(places[i].index, indices[i]);
    }
    assert_int_equal(px_ranks_with_cores(&world, 6, 1), 5);
    assert_int_equal(px_ranks_with_cores(&world, 6, 2), 3);
}

static void a_slurm_name_counts_unless_two_machines_have_it(void **state) {
    (void)state;
    px_place places[] = {{.machine = 1, .host = "a", .slurm_node = "n1"},
                         {.machine = 1, .host = "a", .slurm_node = "n1"},
                         {.machine = 2, .host = "b", .slurm_node = "n2"},
                         {.machine = 3, .host = "c", .slurm_node = "n1"}};
    px_places_drop_inherited_node(places, 3);
    assert_string_equal(px_place_node(&places[1]), "n1");
    px_places_drop_inherited_node(places, 4);
    static const char *const names[] = {"a", "a", "n2", "c"};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        assert_string_equal(px_place_node(&places[i]), names[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_ancestor_counts_in_version_2,
                                        enter_scratch_folder, remove_scratch_folder),
        cmocka_unit_test_setup_teardown(a_container_sees_its_own_group_at_the_mount_in_version_1,
                                        enter_scratch_folder, remove_scratch_folder),
        cmocka_unit_test(any_rank_s_quota_makes_a_run_oversubscribed),
        cmocka_unit_test(hardware_threads_are_offered_to_auto_but_are_no_cores),
        cmocka_unit_test(ranks_with_the_same_cpus_are_numbered_on_each_machine),
        cmocka_unit_test(a_slurm_name_counts_unless_two_machines_have_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
