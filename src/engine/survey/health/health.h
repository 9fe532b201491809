/* The health check of one node (docs/surveying.md): node.c measures it, judge.c judges the
 * measurements, and baseline.c reads and writes what they are compared with. No MPI. */
#ifndef PX_HEALTH_H
#define PX_HEALTH_H

#include "ranks/world.h"
#include "survey/core/core.h"

/* What a node has, as far as this process may use it. */
typedef struct {
    char cpu_model[96];
    int cores;         /* physical */
    int cpus;          /* hardware threads */
    unsigned features; /* PX_CPU_* */
    char kernels[PX_TRIALS][PX_NAME_SIZE];
} px_node_facts;

/* Times are the median core's, in seconds per request. */
typedef struct {
    px_node_facts facts;
    double fastest[PX_TRIALS];
    double mean; /* over all workloads, without the time that other processes took */
} px_baseline;

/* One core's measurements. The arrays are by workload, and times are seconds per request. */
typedef struct {
    int cpu;
    uint64_t wrong[PX_TRIALS];
    uint64_t digest[PX_TRIALS]; /* of the answers that it took for right */
    double fastest[PX_TRIALS];
    double mean;      /* over all workloads, in elapsed time */
    double cpu_share; /* of the elapsed time, in which the check's thread was running */
} px_core_health;

typedef struct {
    px_node_facts facts;
    int online_cpus;   /* including those that this process may not use */
    double spare_load; /* the share of their time in which the CPUs without our threads worked */
    px_core_health cores[PX_MAX_CPUS]; /* facts.cores of them */
} px_node_health;

typedef struct {
    const px_place *place; /* of this process */
    bool renews;    /* the baseline is to be taken from this node, which must be sound and idle */
    double seconds; /* of a round */
    double max_slowdown;
    uint64_t seed;
    const char *faults; /* a list for px_faults_parse */
} px_health_config;

/* Measures the cores that this process may use, and judges them as px_health_judge does. Only bad
 * faults give the status PX_BAD_INPUT. */
bool px_health_check(const px_health_config *config, px_baseline *baseline, px_error *verdict);

/* Adds a later round to a core's measurements: every wrong result, and the better times. */
void px_core_health_merge(px_core_health *core, const px_core_health *later);

/* False, with the status PX_STOPPED, if other work ran on the node in every round. */
bool px_health_was_idle(const px_node_health *node, px_error *verdict);

px_baseline px_baseline_of(const px_node_health *node);

/* True for a sound node. `verdict` always gets a status and one line of reason: PX_OK, PX_WRONG,
 * PX_SLOW, or PX_STOPPED if the baseline cannot tell. A `max_slowdown` of 0.5 allows a core 1.5
 * times the baseline's time. */
bool px_health_judge(const px_node_health *node, const px_baseline *baseline, double max_slowdown,
                     px_error *verdict);

/* Refuses a file that lacks any value, or was cut short. */
bool px_baseline_read(px_baseline *baseline, const char *path, px_error *error);

/* Replaces the file atomically, so that a check on another node never reads half of it. */
bool px_baseline_write(const px_baseline *baseline, const char *path, px_error *error);

#endif
