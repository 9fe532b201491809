/* A timeline of one untimed run: when each processor computed, waited and sent. */
#ifndef PX_TRACE_H
#define PX_TRACE_H

#include "ops/power/job.h"

/* Times are seconds since rank 0 began. */
typedef void px_span_reader(void *context, int rank, const char *activity, double start,
                            double end);

/* On rank 0: runs the job's latest `count` requests again, and reads out every processor's spans in
 * order. */
bool px_trace(px_job *job, size_t count, px_span_reader *reader, void *context, px_error *error);

#endif
