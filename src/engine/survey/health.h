/* Judging one node's measurements against a baseline (docs/surveying.md). Pure: no clock, no
 * files and no threads. */
#ifndef PX_HEALTH_H
#define PX_HEALTH_H

#include "ranks/world.h"
#include "survey/trial.h"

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
    int online_cpus;                   /* including those that this process may not use */
    px_core_health cores[PX_MAX_CPUS]; /* facts.cores of them */
} px_node_health;

/* Adds a later round to a core's measurements: every wrong result, and the better times. */
void px_core_health_merge(px_core_health *core, const px_core_health *later);

/* False, with the status PX_WRONG, if a core erred or the cores disagree. */
bool px_health_answers_are_right(const px_node_health *node, px_error *verdict);

px_baseline px_baseline_of(const px_node_health *node);

/* True for a sound node. `verdict` always gets a status and one line of reason: PX_OK, PX_WRONG,
 * PX_SLOW, or PX_STOPPED if the baseline cannot tell. A `max_slowdown` of 0.5 allows a core 1.5
 * times the baseline's time. */
bool px_health_judge(const px_node_health *node, const px_baseline *baseline, double max_slowdown,
                     px_error *verdict);

#endif
