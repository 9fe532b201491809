#include "ops/tasks.h"

#include <stdlib.h>

/* Requests are taken in waves of at most this size, and more only if the ranks need more. */
enum { WAVE_REQUESTS = 1 << 14, WAVE_REQUESTS_PER_RANK = 256, WAVE_LIMBS = 1 << 22 };
enum { TASK_LIMBS = 16 }; /* what a task takes beside its numbers */
/* After a call with a larger wave than this, its memory is given back. */
enum { KEPT_LIMBS = 1 << 20 };

bool px_tasks_reserve(px_task_list *list, size_t capacity) {
    if (capacity > px_count_of(list->tasks)) {
        px_tasks_free(list);
        px_request *tasks = px_alloc_requests(capacity);
        list->results = px_own(tasks, px_alloc_values(capacity));
        list->order = px_own(tasks, px_alloc(capacity, sizeof *list->order));
        list->tasks = px_if_complete(tasks);
    }
    return capacity <= px_count_of(list->tasks);
}

void px_tasks_free(void *state) {
    px_task_list *list = state;
    px_free(list->tasks);
    *list = (px_task_list){0};
}

static size_t tasks_per_request(const px_problem *problem) {
    const px_operation *operation = problem->operation;
    return operation->tasks_per_request ? operation->tasks_per_request(problem->handle) : 1;
}

bool px_tasks_split(px_task_list *list, px_solver *solver, const px_problem *problem,
                    px_error *error) {
    const size_t each = tasks_per_request(problem);
    if (!px_tasks_reserve(list, problem->count * each)) {
        return px_no_memory(error);
    }
    list->count = problem->count * each;
    for (size_t i = 0; i < list->count; i++) {
        list->order[i] = i;
    }
    bool ok = true;
    for (size_t i = 0; i < problem->count && (ok = px_loop_goes_on(solver, i, error)); i++) {
        if (problem->operation->split) {
            problem->operation->split(problem->handle, &list->tasks[i * each],
                                      &problem->requests[i]);
        } else {
            problem->workload->reduce(&list->tasks[i], &problem->requests[i]);
        }
    }
    return ok;
}

bool px_tasks_join(px_task_list *list, px_solver *solver, const px_problem *problem,
                   px_error *error) {
    const size_t each = tasks_per_request(problem);
    bool ok = true;
    for (size_t i = 0; i < problem->count && (ok = px_loop_goes_on(solver, i, error)); i++) {
        if (problem->operation->join) {
            problem->operation->join(problem->handle, &problem->results[i], &problem->requests[i],
                                     &list->results[i * each]);
        } else {
            px_value_swap(&problem->results[i], &list->results[i]);
        }
    }
    return ok;
}

/* ---- Waves ---- */

/* The wave that starts with this request. Sets *limbs to its size. */
static px_problem next_wave(size_t *limbs, const px_solver *solver, const px_problem *problem,
                            size_t first) {
    const size_t ranks = (size_t)solver->world->size;
    const size_t most =
        PX_MIN(problem->count - first, PX_MAX(WAVE_REQUESTS, WAVE_REQUESTS_PER_RANK * ranks));
    const size_t beside = TASK_LIMBS * tasks_per_request(problem);
    size_t count = 0;
    for (*limbs = 0; count < most && (*limbs < WAVE_LIMBS || count < 2 * ranks); count++) {
        const px_request *request = &problem->requests[first + count];
        *limbs += mpz_size(request->k) + 2 * mpz_size(request->domain->modulus) + beside;
    }
    return (px_problem){problem->operation,        problem->workload,
                        .handle = problem->handle, problem->requests + first,
                        problem->results + first,  .count = count};
}

bool px_solve_by_tasks(px_solver *solver, const px_problem *problem, px_task_runner *run,
                       px_error *error) {
    px_task_list *list = px_kept_state(solver, sizeof *list, px_tasks_free, error);
    bool ok = list != NULL;
    size_t largest = 0;
    for (size_t first = 0, limbs = 0; ok && first < problem->count;) {
        const px_problem wave = next_wave(&limbs, solver, problem, first);
        first += wave.count;
        largest = PX_MAX(largest, limbs);
        ok = px_tasks_split(list, solver, &wave, error) &&
             run(solver, problem,
                 (px_batch){list->tasks, list->results, list->order, list->count, problem->repeat},
                 error) &&
             px_tasks_join(list, solver, &wave, error);
    }
    if (largest > KEPT_LIMBS) {
        px_workspace_clear(solver->workspace);
    }
    return ok;
}

/* ---- Batches ---- */

px_batch px_gather_base(px_batch tasks, const px_request *head) {
    size_t count = 0;
    for (size_t i = 0; i < tasks.count; i++) {
        const size_t task = tasks.order[i];
        if (&tasks.tasks[task] == head ||
            px_has_base(&tasks.tasks[task], head->domain, &head->base)) {
            tasks.order[i] = tasks.order[count];
            tasks.order[count++] = task;
        }
    }
    return px_batch_part(&tasks, 0, count);
}

/* Scalars within a factor of two in length can share a plan, and so can all that suit a curve. */
static int length_class(const px_request *task) {
    const size_t usual =
        task->domain->kind == PX_RESIDUES ? 1 : mpz_size(task->domain->modulus) + 1;
    return 64 - __builtin_clzll(2 * PX_MAX(mpz_size(task->k), usual) - 1);
}

/* 0 if the tasks can be in one batch. The costlier tend to come first. */
static int compare_kinds(const px_request *a, const px_request *b) {
    int order = 0;
    if (a->domain != b->domain) {
        order = px_compare_sizes(b->domain, a->domain);
        if (order == 0 && a->domain->kind != PX_RESIDUES) {
            order = px_compare_groups(a->domain, b->domain);
        }
    }
    return order ? order : length_class(b) - length_class(a);
}

/* By kind, then with the largest modulus first, then as given. */
static int compare_tasks(const void *left, const void *right, void *tasks) {
    const size_t i = *(const size_t *)left;
    const size_t j = *(const size_t *)right;
    const px_request *a = (const px_request *)tasks + i;
    const px_request *b = (const px_request *)tasks + j;
    int order = compare_kinds(a, b);
    order =
        order || a->domain == b->domain ? order : mpz_cmp(b->domain->modulus, a->domain->modulus);
    return order ? order : (i > j) - (i < j);
}

bool px_sort_tasks(px_batch tasks) {
    void *list = (void *)tasks.tasks;
    for (size_t i = 1; i < tasks.count; i++) {
        if (compare_tasks(&tasks.order[i - 1], &tasks.order[i], list) > 0) {
            qsort_r(tasks.order, tasks.count, sizeof *tasks.order, compare_tasks, list);
            break;
        }
    }
    return tasks.count > 1 && compare_kinds(&tasks.tasks[tasks.order[0]],
                                            &tasks.tasks[tasks.order[tasks.count - 1]]) != 0;
}

px_batch px_next_batch(px_work *work, px_batch *tasks, const px_problem *problem) {
    const px_method *method = &problem->method;
    const px_request *head = &tasks->tasks[*tasks->order];
    const px_domain *domain = head->domain;
    *work = (px_work){problem->workload,
                      domain,
                      &head->base,
                      .bits = 1,
                      .moduli = 1,
                      .moduli_recur = problem->handle != NULL,
                      .density = problem->density,
                      .cancellable = true};
    mp_limb_t set_bits = 0;
    for (; work->count < tasks->count; work->count++) {
        const px_request *task = &tasks->tasks[tasks->order[work->count]];
        if (work->count > 0 && compare_kinds(head, task) != 0) {
            break;
        }
        work->bits = PX_MAX(work->bits, px_bit_length(task->k));
        work->moduli +=
            task->domain != domain && mpz_cmp(task->domain->modulus, domain->modulus) != 0;
        domain = task->domain;
        set_bits |= mpz_getlimbn(task->k, 0);
    }
    if (problem->workload->no_exponent) {
        work->bits = PX_MAX(problem->repeat, 1);
    } else if (method->cut_count > 0) { /* a short scalar among longer ones has empty parts */
        work->bits = PX_MAX(work->bits, method->cuts[method->cut_count - 1] + 1);
    } else if (work->bits <= GMP_NUMB_BITS) {
        /* A public exponent such as 65537 has far fewer additions to share out than a random one.
         */
        const double share = __builtin_popcountll(set_bits) / (double)work->bits;
        work->sparsity = domain->kind == PX_RESIDUES && share <= 0.25 ? share : 0;
    } else if (!*method->schedule) { /* so that one method serves all scalars of the full length */
        const size_t full = px_scalar_bits(work->domain);
        work->bits = work->bits < full && work->bits + 8 >= full ? full : work->bits;
    }
    const px_batch batch = px_batch_part(tasks, 0, work->count);
    tasks->order += work->count;
    tasks->count -= work->count;
    return batch;
}

bool px_run_batches(px_solver *solver, const px_executor_type *type, const px_problem *problem,
                    px_batch tasks, px_error *error) {
    bool ok = true;
    while (ok && tasks.count > 0) {
        px_work work;
        px_batch batch = px_next_batch(&work, &tasks, problem);
        if (problem->count > 1) {
            px_cancel_poll(&solver->world->cancel);
        }
        ok = px_cache_run(solver, type, &problem->method, &work, &batch, error);
    }
    return ok;
}
