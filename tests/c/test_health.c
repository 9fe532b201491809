/* The health check's judgement, on made-up measurements. The command is tested in tests/fleet. */
#include <math.h>
#include <string.h>

#include "base/cpu.h"
#include "check.h"
#include "survey/health/health.h"

enum { CORES = 8, FEATURES = PX_CPU_ADX | PX_CPU_FMA | PX_CPU_IFMA };

static px_node_health node;
static px_baseline baseline;

/* Makes `node` a sound one, and `baseline` its own. */
static int reset(void **state) {
    (void)state;
    node = (px_node_health){{"Model A", CORES, 2 * CORES, FEATURES, {"k"}}, .online_cpus = 16};
    for (int core = 0; core < CORES; core++) {
        node.cores[core] = (px_core_health){.cpu = 2 * core, .mean = 60e-6, .cpu_share = 1};
        for (size_t i = 0; i < PX_TRIALS; i++) {
            node.cores[core].fastest[i] = 50e-6;
        }
    }
    baseline = px_baseline_of(&node);
    return 0;
}

static void expect(px_status status, const char *words) {
    px_error verdict = {0};
    const bool sound = px_health_judge(&node, &baseline, 0.75, &verdict);
    if (sound != (status == PX_OK) || verdict.status != status || !strstr(verdict.message, words)) {
        fail_msg("status %d: %s", verdict.status, verdict.message);
    }
}

static void a_sound_node_passes_despite_noise(void **state) {
    (void)state;
    expect(PX_OK, "8 of 8 cores are within");
    node.cores[3].mean *= 1.5;
    node.cores[3].fastest[0] *= 1.3;
    node.cores[3].cpu_share = 0.95;
    expect(PX_OK, "CPU 6, takes 1.50 on average");
}

static void missing_cores_and_instructions_are_found(void **state) {
    node.facts.cores = CORES / 2;
    node.online_cpus = node.facts.cpus = CORES;
    expect(PX_SLOW, "only 4 of 8 cores");
    node.facts.cores = CORES;
    expect(PX_SLOW, "8 of 16 CPUs");
    node.online_cpus = 2 * CORES;
    expect(PX_SLOW, "affinity mask");
    reset(state);
    node.facts.features = PX_CPU_ADX | PX_CPU_CLMUL;
    strcpy(node.facts.kernels[0], "portable");
    expect(PX_SLOW, "lacks the instructions avx2 ifma");
}

static void a_core_at_half_speed_is_found(void **state) {
    node.cores[5].mean *= 2; /* though its fastest request is as fast as ever */
    expect(PX_SLOW, "1 of 8 cores are beyond 1.75 times the baseline's time; the slowest, CPU 10");
    reset(state);
    node.cores[0].fastest[1] *= 2; /* in the vector unit only */
    expect(PX_SLOW, "2.00 in modexp-2048");
    reset(state);
    baseline.mean *= 1.5; /* saved at a bad moment */
    node.cores[7].mean *= 2;
    node.cores[7].cpu_share = 0.5;
    expect(PX_SLOW, "left it 50% of the time");
}

static void a_wrong_result_outranks_everything(void **state) {
    (void)state;
    node.facts.cores--;
    strcpy(baseline.facts.cpu_model, "Model B");
    node.cores[2].digest[3] = 1;
    expect(PX_WRONG, "CPUs 0 and 4 disagree");
    node.cores[4].wrong[0] = 1;
    expect(PX_WRONG, "CPU 8 miscomputed modexp-1024 with the kernel k");
}

static void another_model_cannot_be_judged(void **state) {
    (void)state;
    strcpy(baseline.facts.cpu_model, "Model B");
    expect(PX_STOPPED, "'Model B', not for 'Model A'");
}

static void a_new_kernel_leaves_all_else_to_be_judged(void **state) {
    (void)state;
    strcpy(baseline.facts.kernels[0], "older");
    for (int core = 0; core < CORES; core++) {
        node.cores[core].fastest[0] *= 7; /* which doubles the mean */
        node.cores[core].mean *= 2;
    }
    expect(PX_OK, "takes 1.00");
    expect(PX_OK, "1 of 6 workloads run new kernels");
    node.cores[2].fastest[0] *= 2;
    expect(PX_SLOW, "CPU 4, takes 2.00 in modexp-1024");
    node.cores[3].mean *= 3;
    expect(PX_SLOW, "CPU 6, takes 3.00 on average");
    for (int core = 0; core < CORES; core++) {
        node.cores[core].fastest[1] *= 4;
    }
    expect(PX_SLOW, "8 of 8 cores are beyond");
}

static void a_node_is_busy_if_any_core_or_its_spare_cpus_are(void **state) {
    px_error verdict = {0};
    node.cores[1].cpu_share = 0.95;
    node.spare_load = 0.05;
    assert_true(px_health_was_idle(&node, &verdict));
    node.cores[1].cpu_share = 0.8;
    assert_false(px_health_was_idle(&node, &verdict));
    reset(state);
    node.spare_load = 0.2;
    assert_false(px_health_was_idle(&node, &verdict));
}

static void a_later_round_clears_slow_but_not_wrong(void **state) {
    (void)state;
    const px_core_health sound = node.cores[1];
    px_core_health slow = sound;
    slow.mean = slow.fastest[2] = 1;
    slow.cpu_share = 0.1;
    node.cores[1] = slow;
    px_core_health_merge(&node.cores[1], &sound);
    px_core_health_merge(&node.cores[1], &slow);
    expect(PX_OK, "takes 1.00");
    slow.wrong[1] = 1;
    px_core_health_merge(&node.cores[1], &slow);
    px_core_health_merge(&node.cores[1], &sound);
    expect(PX_WRONG, "CPU 2");
}

static void a_baseline_ignores_one_slow_core_and_other_processes(void **state) {
    (void)state;
    for (int core = 0; core < CORES; core++) {
        node.cores[core].mean *= 4;
        node.cores[core].cpu_share = 0.25;
    }
    node.cores[0].mean = node.cores[0].fastest[0] = 1;
    baseline = px_baseline_of(&node);
    assert_true(fabs(baseline.mean - 60e-6) < 1e-12 && baseline.fastest[0] == 50e-6);
}

static void instruction_names_read_back(void **state) {
    (void)state;
    unsigned read;
    for (unsigned features = 0; features < 2 * PX_CPU_IFMA; features++) {
        assert_true(px_instructions_parse(&read, px_instructions_format(features).text));
        assert_int_equal(read, features);
    }
    assert_true(px_instructions_parse(&read, px_instructions_format(px_cpu_features()).text));
    assert_int_equal(read, px_cpu_features() & ~PX_CPU_AVX512); /* no trial of a core needs it */
    assert_false(px_instructions_parse(&read, "adx ifm"));
    assert_false(px_instructions_parse(&read, ""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_sound_node_passes_despite_noise, reset),
        cmocka_unit_test_setup(missing_cores_and_instructions_are_found, reset),
        cmocka_unit_test_setup(a_core_at_half_speed_is_found, reset),
        cmocka_unit_test_setup(a_wrong_result_outranks_everything, reset),
        cmocka_unit_test_setup(another_model_cannot_be_judged, reset),
        cmocka_unit_test_setup(a_new_kernel_leaves_all_else_to_be_judged, reset),
        cmocka_unit_test_setup(a_node_is_busy_if_any_core_or_its_spare_cpus_are, reset),
        cmocka_unit_test_setup(a_later_round_clears_slow_but_not_wrong, reset),
        cmocka_unit_test_setup(a_baseline_ignores_one_slow_core_and_other_processes, reset),
        cmocka_unit_test(instruction_names_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
