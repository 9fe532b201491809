/* The work of one core in a survey or a health check, and its pointer-free reports. No MPI. */
#ifndef PX_CORE_H
#define PX_CORE_H

#include "survey/timings.h"
#include "survey/trial.h"

enum { PX_MISMATCH_SIZE = 12288 };

typedef struct {
    char kernel[PX_NAME_SIZE];
    bool in_lanes; /* the kernel is a lanes kernel */
    char library[PX_NAME_SIZE];
    double phi;
    uint64_t digest; /* of the answers that won the vote */
    uint64_t wrong;  /* among the first answers of both implementations */
} px_trial_report;

typedef struct {
    int cpu;    /* that the work really runs on */
    int core;   /* the lowest CPU of the same physical core; -1 if the thread is not pinned */
    int socket; /* -1 if unknown */
    unsigned features; /* the PX_CPU_* that it has */
    int witnesses;     /* the other cores whose answers it counted in its vote */
    px_trial_report trials[PX_TRIALS];
} px_core_report;

/* One workload over a stretch of time. */
typedef struct {
    uint64_t requests, wrong;
    px_timing_summary seconds;
} px_trial_totals;

/* A core's first wrong result in one workload, as the text of an input file that replays it. */
typedef struct {
    bool found;
    px_implementation by;
    char text[PX_MISMATCH_SIZE];
} px_mismatch;

typedef struct {
    px_core_report report;
    px_trial trials[PX_TRIALS];
    px_timings timings[PX_TRIALS];
    px_mismatch mismatches[PX_TRIALS];
    uint64_t wrong[PX_TRIALS]; /* since the totals were last taken */
    size_t next_input[PX_TRIALS];
} px_core;

/* Prepares every workload and computes its first answers, on the CPU to which the caller has pinned
 * this thread. `core` starts zeroed. Close it in any case. */
bool px_core_open(px_core *core, uint64_t seed, px_core_faults faults, px_error *error);
void px_core_close(px_core *core);

/* Compares the first answers with those that won the vote of survey/vote.h, and completes the
 * report. Call it once, before px_core_run. */
void px_core_check_first_answers(px_core *core);

/* Runs the workloads in turn, each at least once, until the time is up or a stop is requested.
 * Every result is checked. */
void px_core_run(px_core *core, double seconds);

/* Sums up the calls of px_core_run, at least one, since the totals were last taken. */
void px_core_take_totals(px_core *core, px_trial_totals totals[PX_TRIALS]);

#endif
