/* For operations whose requests become tasks: the tasks are computed in waves, like tasks form
 * batches, and each batch runs on its own method. */
#ifndef PX_TASKS_H
#define PX_TASKS_H

#include "ops/operation.h"

/* The tasks of some requests, and room for their results. Start from {0}. */
typedef struct {
    px_request *tasks;
    px_value *results;
    size_t *order; /* the indices 0 to count - 1 */
    size_t count;
} px_task_list;

/* Makes room for so many, and may forget those that it has. False if memory is short. */
bool px_tasks_reserve(px_task_list *list, size_t capacity);
/* Replaces the list by the tasks of the problem's checked requests. */
bool px_tasks_split(px_task_list *list, px_solver *solver, const px_problem *problem,
                    px_error *error);
/* Makes the problem's results from the list's, which it may take over. */
bool px_tasks_join(px_task_list *list, px_solver *solver, const px_problem *problem,
                   px_error *error);
/* Leaves the list empty. */
void px_tasks_free(void *list);

/* Computes one wave of a problem's tasks, and may change their order. */
typedef bool px_task_runner(px_solver *solver, const px_problem *problem, px_batch tasks,
                            px_error *error);

/* A whole `solve`: splits, runs and joins wave after wave. */
bool px_solve_by_tasks(px_solver *solver, const px_problem *problem, px_task_runner *run,
                       px_error *error);

/* ---- For runners ---- */

/* A residue is its x alone. The rest of a task's value may be left from an earlier call's point. */
static inline bool px_has_base(const px_request *task, const px_domain *domain,
                               const px_value *base) {
    return (domain->kind == PX_RESIDUES ? mpz_cmp(task->base.x, base->x) == 0
                                        : px_value_equal(&task->base, base)) &&
           (task->domain == domain || px_compare_groups(task->domain, domain) == 0);
}

static inline px_batch px_batch_part(const px_batch *tasks, size_t first, size_t count) {
    return (px_batch){tasks->tasks, tasks->results, tasks->order + first, count, tasks->repeat};
}

/* Moves the tasks that have this one's base to the front, and returns them. */
px_batch px_gather_base(px_batch tasks, const px_request *head);

/* Puts like tasks side by side, the costlier first. Returns whether they make several batches. */
bool px_sort_tasks(px_batch tasks);

/* Takes the next batch off the front of sorted tasks, and describes its work. */
px_batch px_next_batch(px_work *work, px_batch *tasks, const px_problem *problem);

/* Runs each batch of sorted tasks on an executor of this type. */
bool px_run_batches(px_solver *solver, const px_executor_type *type, const px_problem *problem,
                    px_batch tasks, px_error *error);

#endif
