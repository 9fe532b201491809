/* What one rank does on its core, and the pointer-free reports that it sends to rank 0. */
#ifndef PX_CORE_H
#define PX_CORE_H

#include "survey/spans.h"
#include "survey/trial.h"

enum { PX_EVIDENCE_SIZE = 4096 };

typedef struct {
    char kernel[PX_NAME_SIZE];
    char library[PX_NAME_SIZE];
    double phi;
    uint64_t digest;
    uint64_t wrong; /* among the first answers of both implementations */
} px_trial_report;

typedef struct {
    int cpu;  /* that the rank really runs on */
    int core; /* the lowest CPU of the same physical core; -1 if the rank could not be pinned */
    int witnesses;
    px_trial_report trials[PX_TRIALS];
} px_core_report;

/* One workload during one stretch of the survey. */
typedef struct {
    uint64_t requests, wrong;
    px_span_summary seconds;
} px_slice;

/* The first wrong result in a workload, as an input file that replays it. */
typedef struct {
    bool found;
    px_answerer by;
    char text[PX_EVIDENCE_SIZE];
} px_evidence;

typedef struct {
    px_core_report report;
    px_trial trials[PX_TRIALS];
    px_spans spans[PX_TRIALS];
    px_evidence evidence[PX_TRIALS];
    size_t next_input;
    bool pinned;
} px_core;

/* Collective. Pins this rank, prepares every workload and agrees on the answers. `core` starts
 * zeroed. Close it in any case. */
bool px_core_open(px_core *core, const px_world *world, const px_survey_plan *plan,
                  px_error *error);
void px_core_close(px_core *core);

/* Runs the workloads in turn, each at least once, until the time is up or a stop is requested. */
bool px_core_run(px_core *core, const px_world *world, px_slice slices[PX_TRIALS], double seconds,
                 px_error *error);

#endif
