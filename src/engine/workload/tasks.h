/* The tasks of some requests, and room for their results. The memory serves call after call. */
#ifndef PX_TASKS_H
#define PX_TASKS_H

#include "arith/workload/workload.h"
#include "workload/crt.h"

/* Start from {0}. */
typedef struct {
    px_crt *crt; /* if the caller sets it, it splits and joins powers in place of the workload */
    px_request *tasks;
    px_value *results;
    size_t *order; /* the indices 0 to count - 1, for the caller to sort */
    size_t count, capacity;
} px_task_list;

static inline size_t px_tasks_per_request(const px_workload *workload, const px_crt *crt) {
    return crt ? px_crt_parts(crt) : workload->task_count;
}

/* Replaces the list by the tasks of these checked requests. False if out of memory. */
bool px_tasks_split(px_task_list *list, const px_workload *workload, const px_request *requests,
                    size_t count);

/* Makes one initialised answer per request from the list's results, which it may take over. */
void px_tasks_join(px_task_list *list, const px_workload *workload, const px_request *requests,
                   px_value *answers);

/* Leaves the list empty. */
void px_tasks_free(px_task_list *list);

#endif
