/* The operations' own flags. */
#ifndef PX_CLI_OPERATIONS_H
#define PX_CLI_OPERATIONS_H

#include "ops/operation.h"

typedef enum { PX_FOR_NOTHING, PX_FOR_COMPUTING, PX_FOR_PLAN, PX_FOR_BENCH } px_flag_use;

/* NULL if the operation has none for this use. For computing a workload it has one flag at most,
 * and otherwise a table. */
const px_option *px_operation_options(const px_operation *operation, const px_workload *workload,
                                      px_flag_use use);

/* The operation whose flag is given, or else the workload's plain one. Refuses several, one that
 * does not serve the workload, and a flag of an operation that was not asked for. */
bool px_arg_operation(const px_operation **r, const px_args *args, const px_workload *workload,
                      px_flag_use use, px_error *error);

#endif
