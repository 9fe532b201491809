/* What bench and count tell a person: tables, skipped combinations and crossover sizes. */
#ifndef PX_SUMMARY_H
#define PX_SUMMARY_H

#include "bench/bench.h"

typedef struct px_skip px_skip;
typedef struct px_kernel_result px_kernel_result;

/* Start from {.workload = workload}. */
typedef struct {
    const px_workload *workload;
    size_t tables;
    px_skip *skips;
    px_kernel_result *kernel_results;
} px_summary;

/* Prints one case to standard output. */
void px_print_table(const px_workload *workload, const px_bench_table *table);
void px_print_legend(const px_workload *workload);

/* These fit px_bench_observer, with a px_summary as the context. */
void px_summary_table(void *context, const px_bench_table *table);
void px_summary_skipped(void *context, const char *name, const px_method *method,
                        const char *reason);
void px_summary_missing(void *context, const px_optional_library *library);
void px_summary_wrong(void *context, const px_wrong_result *wrong);

/* Prints what was collected, and frees it. */
void px_summary_finish(px_summary *summary);

#endif
