/* What bench and count tell a person: tables, skipped combinations and crossover sizes. */
#ifndef PX_SUMMARY_H
#define PX_SUMMARY_H

#include "bench/contest.h"

enum { PX_REASONS_SHOWN = 20 };

/* The combinations that were skipped for one reason, whatever the numbers in it. */
typedef struct {
    char name[PX_NAME_SIZE]; /* the case, method and reason of the first */
    px_method method;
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

/* The parts of those. The contest's entries have their ratios. */
void px_print_table(const px_contest *contest);
void px_print_legend(const px_workload *workload);
/* Only the kernel and its arity, which are all that a modular multiplication has. */
px_method_label px_label_kernel(const px_method *method);

#endif
