/* What bench and count tell a person: tables, skipped combinations and crossover sizes. */
#ifndef PX_SUMMARY_H
#define PX_SUMMARY_H

#include "bench/contest.h"

enum { PX_REASONS_SHOWN = 20 };

/* The combinations that were skipped for one reason, whatever the numbers in it. */
typedef struct {
    char what[8 * PX_NAME_SIZE]; /* the method and the case of the first */
    px_error reason;
    size_t count;
} px_skip_group;

/* Start from {0}. */
typedef struct {
    const px_workload *workload; /* NULL until a table is printed */
    px_skip_group skips[PX_REASONS_SHOWN];
    size_t other_skips;
    struct px_kernel_result *results;
    size_t result_count, result_room;
} px_summary;

void px_summary_skip(px_summary *summary, const px_case *c, const px_method *method,
                     const px_error *reason);

/* Prints the table of a contest that has rounds, and notes how its threaded kernels did. */
void px_summary_add(px_summary *summary, px_contest *contest);

/* Prints what was collected, and frees it. */
void px_summary_finish(px_summary *summary);

#endif
