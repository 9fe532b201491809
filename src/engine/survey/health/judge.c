/* Judging a node's measurements against a baseline. Pure: no clock, no files and no threads. */
#include <string.h>

#include "base/stats.h"
#include "survey/health/health.h"

/* A core that left the check less of its time than this, or a spare CPU idle for less, is busy. */
static const double undisturbed_share = 0.9;

void px_core_health_merge(px_core_health *core, const px_core_health *later) {
    for (size_t i = 0; i < PX_TRIALS; i++) {
        core->wrong[i] += later->wrong[i];
        core->fastest[i] = PX_MIN(core->fastest[i], later->fastest[i]);
    }
    core->mean = PX_MIN(core->mean, later->mean);
    core->cpu_share = PX_MAX(core->cpu_share, later->cpu_share);
}

px_baseline px_baseline_of(const px_node_health *node) {
    px_baseline baseline = {.facts = node->facts};
    const size_t cores = (size_t)node->facts.cores;
    double seconds[PX_MAX_CPUS];
    for (size_t i = 0; i < PX_TRIALS; i++) {
        for (size_t core = 0; core < cores; core++) {
            seconds[core] = node->cores[core].fastest[i];
        }
        baseline.fastest[i] = px_median(seconds, cores).median;
    }
    for (size_t core = 0; core < cores; core++) {
        seconds[core] = node->cores[core].mean * node->cores[core].cpu_share;
    }
    baseline.mean = px_median(seconds, cores).median;
    return baseline;
}

static bool answers_are_right(const px_node_health *node, px_error *verdict) {
    const px_core_health *first = node->cores;
    const px_core_health *end = first + node->facts.cores;
    for (const px_core_health *core = first; core < end; core++) {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            if (core->wrong[i]) {
                return px_fail(verdict, PX_WRONG, "CPU %d miscomputed %s with the kernel %s",
                               core->cpu, px_trial_specs[i].name, node->facts.kernels[i]);
            }
        }
    }
    for (const px_core_health *core = first; core < end; core++) {
        if (memcmp(core->digest, first->digest, sizeof core->digest) != 0) {
            return px_fail(verdict, PX_WRONG, "CPUs %d and %d disagree on the right answers",
                           first->cpu, core->cpu);
        }
    }
    return true;
}

bool px_health_was_idle(const px_node_health *node, px_error *verdict) {
    double load = node->spare_load;
    for (int i = 0; i < node->facts.cores; i++) {
        load = PX_MAX(load, 1 - node->cores[i].cpu_share);
    }
    return load <= 1 - undisturbed_share ||
           px_fail(verdict, PX_STOPPED,
                   "the node is busy: other work or a quota took %.0f%% of a CPU's time; save the "
                   "baseline while it is idle",
                   100 * load);
}

static bool has_hardware(const px_node_health *node, const px_node_facts *wanted,
                         px_error *verdict) {
    const px_node_facts *facts = &node->facts;
    if (strcmp(facts->cpu_model, wanted->cpu_model) != 0) {
        return px_fail(verdict, PX_STOPPED,
                       "the baseline is for '%s', not for '%s'; save one for each CPU model",
                       wanted->cpu_model, facts->cpu_model);
    }
    if (facts->cores < wanted->cores || facts->cpus < wanted->cpus) {
        return px_fail(verdict, PX_SLOW, "only %d of %d cores and %d of %d CPUs are usable%s",
                       facts->cores, wanted->cores, facts->cpus, wanted->cpus,
                       node->online_cpus > facts->cpus
                           ? "; an affinity mask or a cpuset keeps the check off the others"
                           : "");
    }
    const unsigned lost = wanted->features & ~facts->features;
    return !lost || px_fail(verdict, PX_SLOW, "the processor lacks the instructions %s",
                            px_instructions_format(lost).text);
}

/* After an upgrade a workload may run another kernel, of whose speed the baseline knows nothing.
 * The node's own median core then stands in, and the mean keeps its proportion to the fastest
 * requests. Returns the number of such workloads. */
static int allow_for_new_kernels(px_baseline *baseline, const px_node_health *node) {
    const px_baseline own = px_baseline_of(node);
    double before = 0;
    double after = 0;
    int changed = 0;
    for (size_t i = 0; i < PX_TRIALS; i++) {
        before += baseline->fastest[i];
        if (strcmp(own.facts.kernels[i], baseline->facts.kernels[i]) != 0) {
            baseline->fastest[i] = own.fastest[i];
            changed++;
        }
        after += baseline->fastest[i];
    }
    baseline->mean *= after / before;
    return changed;
}

/* A core's time over the baseline's, by the measure in which it is worst. */
typedef struct {
    double ratio;
    const px_core_health *core;
    const char *workload; /* that has this ratio; NULL if it is the ratio of the means */
} slowness;

/* The mean shows a core that is slow part of the time. But it is noisy on a shared host, where a
 * slow core could hide behind a baseline from a bad moment. A workload's fastest request is steady,
 * and so is the share of the time that the core had; together they bound its mean from below. */
static slowness slowness_of(const px_core_health *core, const px_baseline *baseline) {
    slowness worst = {core->mean / baseline->mean, core, NULL};
    for (size_t i = 0; i < PX_TRIALS; i++) {
        const double ratio = core->fastest[i] / core->cpu_share / baseline->fastest[i];
        if (ratio > worst.ratio) {
            worst = (slowness){ratio, core, px_trial_specs[i].name};
        }
    }
    return worst;
}

static bool is_fast_enough(const px_node_health *node, px_baseline baseline, double limit,
                           px_error *verdict) {
    const int changed = allow_for_new_kernels(&baseline, node);
    slowness worst = slowness_of(&node->cores[0], &baseline);
    int slow = 0;
    for (int i = 0; i < node->facts.cores; i++) {
        const slowness own = slowness_of(&node->cores[i], &baseline);
        slow += own.ratio > limit;
        worst = own.ratio > worst.ratio ? own : worst;
    }
    char cause[96] = "";
    if (worst.core->cpu_share < undisturbed_share) {
        snprintf(cause, sizeof cause, "; another process or a quota left it %.0f%% of the time",
                 100 * worst.core->cpu_share);
    }
    char remark[160] = "";
    if (changed) {
        snprintf(remark, sizeof remark,
                 "; %d of %d workloads run new kernels, so in them the cores were only compared "
                 "with each other: save the baseline again",
                 changed, PX_TRIALS);
    }
    px_error_set(verdict, slow ? PX_SLOW : PX_OK,
                 "%d of %d cores are %s %.2f times the baseline's time; the slowest, CPU %d, takes "
                 "%.2f %s%s%s%s",
                 slow ? slow : node->facts.cores, node->facts.cores, slow ? "beyond" : "within",
                 limit, worst.core->cpu, worst.ratio, worst.workload ? "in " : "on average",
                 worst.workload ? worst.workload : "", cause, remark);
    return slow == 0;
}

bool px_health_judge(const px_node_health *node, const px_baseline *baseline, double max_slowdown,
                     px_error *verdict) {
    return answers_are_right(node, verdict) && has_hardware(node, &baseline->facts, verdict) &&
           is_fast_enough(node, *baseline, 1 + max_slowdown, verdict);
}
