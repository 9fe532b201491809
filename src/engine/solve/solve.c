/* Requests become tasks, like tasks form batches, and each batch runs on its own method. */
#include <stdlib.h>

#include "choose/check.h"
#include "solve/cache.h"

/* Requests are taken in waves of at most this size, and more only if the ranks need more. */
enum { WAVE_REQUESTS = 1 << 14, WAVE_REQUESTS_PER_RANK = 256, WAVE_LIMBS = 1 << 22 };
enum { TASK_LIMBS = 16 }; /* what a task takes beside its numbers */
/* After a call with a larger wave than this, its memory is given back. */
enum { KEPT_LIMBS = 1 << 20 };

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
            order = px_domain_compare(a->domain, b->domain);
            order = order ? order : mpz_cmp(a->domain->order, b->domain->order);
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

static void sort_tasks(px_task_list *list) {
    for (size_t i = 1; i < list->count; i++) {
        if (compare_tasks(&list->order[i - 1], &list->order[i], list->tasks) > 0) {
            qsort_r(list->order, list->count, sizeof *list->order, compare_tasks, list->tasks);
            return;
        }
    }
}

/* The batch that starts at this place in the sorted tasks, and a description of its work. */
static px_batch next_batch(px_work *work, const px_task_list *list, size_t first,
                           const px_problem *problem) {
    const px_method *method = &problem->method;
    const px_request *head = &list->tasks[list->order[first]];
    const px_domain *domain = head->domain;
    const bool product = problem->workload->product;
    *work = (px_work){problem->workload,  domain,      &head->base,
                      .bits = 1,          .moduli = 1, .moduli_recur = problem->crt != NULL,
                      .cancellable = true};
    mp_limb_t set_bits = 0;
    for (size_t i = first; i < list->count; i++, work->count++) {
        const px_request *task = &list->tasks[list->order[i]];
        if (i > first && compare_kinds(head, task) != 0) {
            break;
        }
        work->bits = product ? 1 : PX_MAX(work->bits, px_bit_length(task->k));
        work->moduli +=
            task->domain != domain && mpz_cmp(task->domain->modulus, domain->modulus) != 0;
        domain = task->domain;
        set_bits |= mpz_getlimbn(task->k, 0);
    }
    /* A public exponent such as 65537 has far fewer additions to share out than a random one. */
    const double weight = work->bits <= GMP_NUMB_BITS ? __builtin_popcountll(set_bits) : 0;
    work->sparsity = domain->kind == PX_RESIDUES && 4 * weight <= (double)work->bits
                         ? weight / (double)work->bits
                         : 0;
    if (method->cut_count > 0) { /* a short scalar among longer ones has empty parts */
        work->bits = PX_MAX(work->bits, method->cuts[method->cut_count - 1] + 1);
    }
    return (px_batch){list->tasks, list->results, list->order + first, work->count};
}

/* Unlike tasks cannot be one batch, but their batches can share a queue on this many ranks. */
static int queue_ranks(const px_solver *solver, const px_problem *problem) {
    const px_task_list *list = &solver->tasks;
    const px_method *method = &problem->method;
    const int offered = method->ranks ? method->ranks : solver->world->size;
    if (list->count < 2 || offered < 2 || offered > solver->world->size || method->cut_count > 0 ||
        problem->workload->product ||
        compare_kinds(&list->tasks[list->order[0]], &list->tasks[list->order[list->count - 1]]) ==
            0) {
        return 1;
    }
    if (*method->schedule) {
        return strcmp(method->schedule, px_per_request.name) == 0
                   ? (int)PX_MIN((size_t)offered, list->count)
                   : 1;
    }
    const int ranks = (int)PX_MIN((size_t)offered, list->count);
    return px_ranks_with_cores(solver->world, ranks, PX_MAX(method->threads, 1));
}

static bool run_in_queue(px_solver *solver, const px_problem *problem, int ranks, px_error *error) {
    px_method method = problem->method;
    px_name_copy(method.schedule, px_per_request.name);
    method.ranks = ranks;
    px_cached_method *taken[PX_MAX_QUEUED_JOBS];
    px_job *jobs[PX_MAX_QUEUED_JOBS];
    px_batch batches[PX_MAX_QUEUED_JOBS];
    bool ok = true;
    for (size_t first = 0; ok && first < solver->tasks.count;) {
        size_t count = 0;
        for (; ok && count < PX_MAX_QUEUED_JOBS && first < solver->tasks.count;
             first += batches[count++].count) {
            px_work work;
            batches[count] = next_batch(&work, &solver->tasks, first, problem);
            work.shares_queue = true;
            taken[count] = px_cache_take(solver, &method, &work, error);
            jobs[count] = taken[count] ? px_cached_job(solver, taken[count], error) : NULL;
            px_cancel_poll(&solver->world->cancel);
            ok = jobs[count] && px_solver_goes_on(solver, error);
        }
        ok = ok && px_jobs_run(jobs, batches, count, error) && px_solver_goes_on(solver, error);
        while (count > 0) {
            px_cache_give_back(solver->cache, taken[--count]);
        }
    }
    return ok;
}

static bool run_tasks(px_solver *solver, const px_problem *problem, px_error *error) {
    sort_tasks(&solver->tasks);
    const int ranks = queue_ranks(solver, problem);
    if (ranks > 1) {
        return run_in_queue(solver, problem, ranks, error);
    }
    for (size_t first = 0; first < solver->tasks.count;) {
        px_work work;
        const px_batch batch = next_batch(&work, &solver->tasks, first, problem);
        px_cached_method *cached = px_cache_take(solver, &problem->method, &work, error);
        if (problem->count > 1) {
            px_cancel_poll(&solver->world->cancel);
        }
        const bool ok = cached && px_cached_run(solver, cached, &work, &batch, error);
        px_cache_give_back(solver->cache, cached);
        if (!ok) {
            return false;
        }
        first += batch.count;
    }
    return true;
}

/* Tables take their tasks first. */
static bool run_wave(px_solver *solver, const px_problem *problem, px_error *error) {
    const size_t count = solver->tasks.count;
    const bool ok =
        px_shared_bases_run(solver, problem, error) && run_tasks(solver, problem, error);
    solver->tasks.count = count;
    return ok;
}

/* The number of requests in the wave that starts with this one. Sets *limbs to their size. */
static size_t next_wave(size_t *limbs, const px_solver *solver, const px_problem *problem,
                        size_t first) {
    const size_t ranks = (size_t)solver->world->size;
    const size_t most =
        PX_MIN(problem->count - first, PX_MAX(WAVE_REQUESTS, WAVE_REQUESTS_PER_RANK * ranks));
    size_t count = 0;
    for (*limbs = 0; count < most && (*limbs < WAVE_LIMBS || count < 2 * ranks); count++) {
        const px_request *request = &problem->requests[first + count];
        *limbs += mpz_size(request->k) + 2 * mpz_size(request->domain->modulus) +
                  TASK_LIMBS * px_tasks_per_request(problem->workload, problem->crt);
    }
    return count;
}

/* The cuts must lie inside the longest exponent, or inside a curve's usual scalar. */
static bool check_cuts(const px_problem *problem, px_error *error) {
    size_t longest = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const px_request *request = &problem->requests[i];
        const px_domain *domain = request->domain;
        const size_t usual = domain->kind == PX_RESIDUES ? 0 : px_scalar_bits(domain);
        const mpz_srcptr exponent =
            problem->crt ? px_crt_largest(problem->crt)->modulus : request->k;
        longest = PX_MAX(longest,
                         mpz_sgn(domain->order) ? usual : PX_MAX(usual, px_bit_length(exponent)));
    }
    return problem->count == 0 || px_cuts_check(&problem->method, longest, error);
}

bool px_solve(px_solver *solver, const px_problem *problem, px_error *error) {
    bool ok = px_method_check_ranges(&problem->method, error) &&
              (problem->method.cut_count == 0 || check_cuts(problem, error));
    size_t largest = 0;
    solver->tasks.crt = problem->crt;
    for (size_t first = 0, count = 0, limbs = 0; ok && first < problem->count; first += count) {
        count = next_wave(&limbs, solver, problem, first);
        largest = PX_MAX(largest, limbs);
        ok = (px_tasks_split(&solver->tasks, problem->workload, problem->requests + first, count) ||
              px_no_memory(error)) &&
             run_wave(solver, problem, error);
        if (ok) {
            px_tasks_join(&solver->tasks, problem->workload, problem->requests + first,
                          problem->results + first);
        }
    }
    if (largest > KEPT_LIMBS) {
        px_cache_empty(solver->cache);
        px_shared_bases_forget(&solver->shared);
        px_tasks_free(&solver->tasks);
    }
    return ok;
}
