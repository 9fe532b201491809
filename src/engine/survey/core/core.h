/* The work of one core in a survey or a health check. No MPI, but its reports are sent
 * between ranks by memcpy. */
#ifndef PX_CORE_H
#define PX_CORE_H

#include "survey/core/timings.h"
#include "survey/core/trial.h"

enum { PX_MAX_WITNESSES = 3, PX_MISMATCH_SIZE = 12288 };

typedef struct {
    int cpu;        /* that the work really runs on */
    int core;       /* the lowest CPU of the same physical core; -1 if the thread is not pinned */
    int socket;     /* -1 if unknown */
    int node_cores; /* the physical cores that are online in its machine; 0 if unknown */
    unsigned features; /* the PX_CPU_* that it has */
    int witnesses;     /* the other cores whose answers it counted in its vote */
    px_trial_report trials[PX_TRIALS];
} px_core_report;

/* One workload over a stretch of time. */
typedef struct {
    uint64_t requests, wrong;
    px_timing_summary seconds;
    bool has_mismatch; /* the workload's first was found since the totals were last taken */
} px_trial_totals;

/* A core's first wrong result in one workload, as the text of an input file that replays it. */
typedef struct {
    px_implementation by;
    char text[PX_MISMATCH_SIZE]; /* empty while there is none */
} px_mismatch;

typedef struct {
    px_ballot of[PX_TRIALS][PX_TRIAL_INPUTS];
} px_first_answers;

typedef struct {
    px_core_report report;
    px_trial trials[PX_TRIALS];
    px_first_answers first;
    px_trial_value agreed[PX_TRIALS][PX_TRIAL_INPUTS]; /* the winners of the vote */
    px_timings timings[PX_TRIALS];
    px_mismatch mismatches[PX_TRIALS];
    px_trial_totals totals[PX_TRIALS]; /* since they were last taken */
    size_t next_input[PX_TRIALS];
} px_core;

/* Prepares every workload and computes its first answers, on the CPU to which the caller has pinned
 * this thread. NULL on failure. Release it with px_free. */
px_core *px_core_open(uint64_t seed, px_core_faults faults, px_error *error);

/* The answer with the most weight among `count` >= 1 ballots. A library's answer weighs more than
 * the engine's, and less than two of the engine's. The earliest ballot wins a tie. */
const px_trial_value *px_vote(const px_ballot *const *ballots, int count);

/* Lists the partners of `index` among `count`, evenly spread, and returns their number: `most` or
 * one fewer, or all the others if there are no more. The relation is mutual, and everyone meets
 * them in rounds of one partner each, so blocking exchanges in this order cannot deadlock. */
int px_partners(int *partners, int most, int index, int count);

/* Votes with at most PX_MAX_WITNESSES other cores, so that the core need trust neither itself nor
 * any one of them. Compares its own first answers with the winners, and completes the report. Call
 * it once, before px_core_run. */
void px_core_vote(px_core *core, const px_first_answers *const *witnesses, int count);

/* Runs the workloads in turn, each at least once, until the time is up or a stop is requested.
 * Every result is checked. */
void px_core_run(px_core *core, double seconds);

/* Sums up the calls of px_core_run, at least one, since the totals were last taken. */
void px_core_take_totals(px_core *core, px_trial_totals totals[PX_TRIALS]);

typedef struct {
    char text[64];
} px_instruction_names;

/* A mask of PX_CPU_* as names with spaces between, such as "adx clmul avx2", or as "none". */
px_instruction_names px_instructions_format(unsigned features);

/* Reads what px_instructions_format wrote. False if the text is empty or has an unknown name. */
bool px_instructions_parse(unsigned *features, const char *text);

#endif
