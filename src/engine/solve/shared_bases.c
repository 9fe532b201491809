#include "solve/shared_bases.h"

#include "solve/fixed_base.h"
#include "solve/solver.h"

/* Work of fewer products of limbs than this is over before a table has been planned. */
static const double LEAST_WORK = 1 << 19;
/* A table is made for a multiple of so many bits, and never for very short scalars. */
enum { LENGTH_STEP = 32, FEWEST_BITS = 16 };
static const size_t NONE = SIZE_MAX;

static void forget(px_fixed_base **kept) {
    if (*kept) {
        px_fixed_base_release(*kept);
        px_fixed_base_free(*kept);
        *kept = NULL;
    }
}

void px_shared_bases_forget(px_shared_bases *shared) {
    for (size_t i = 0; i < PX_KEPT_BASES; i++) {
        forget(&shared->kept[i]);
    }
    px_shared_bases_free(shared);
}

void px_shared_bases_free(px_shared_bases *shared) {
    for (size_t i = 0; i < PX_KEPT_BASES; i++) {
        px_fixed_base_free(shared->kept[i]);
    }
    px_free(shared->links);
    *shared = (px_shared_bases){.memory = shared->memory};
}

static bool has_base(const px_request *task, const px_domain *domain, const px_value *base) {
    return px_value_equal(&task->base, base) &&
           (task->domain == domain || px_domain_compare(task->domain, domain) == 0);
}

static bool is_generator(const px_request *task) {
    const px_domain *curve = task->domain;
    return curve->has_generator && !task->base.infinity && mpz_cmp(task->base.x, curve->gx) == 0;
}

/* The length to make a table for. It leaves out scalars that are far longer than the others. */
static size_t usual_length(const px_task_list *list, const size_t *group, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += px_bit_length(list->tasks[group[i]].k);
    }
    size_t longest = 1;
    for (size_t i = 0; i < count; i++) {
        const size_t bits = px_bit_length(list->tasks[group[i]].k);
        longest = bits <= 2 * total / count + LENGTH_STEP ? PX_MAX(longest, bits) : longest;
    }
    const size_t rounded = px_ceil_div(longest, LENGTH_STEP) * LENGTH_STEP;
    const px_domain *domain = list->tasks[*group].domain;
    const size_t full = domain->kind == PX_RESIDUES ? 0 : px_scalar_bits(domain);
    if (longest <= full && longest + LENGTH_STEP > full) {
        return full;
    }
    return longest < FEWEST_BITS ? longest : rounded;
}

static bool is_worth_planning(const px_request *task, size_t count, size_t bits) {
    const double limbs = (double)mpz_size(task->domain->modulus);
    const double products = task->domain->kind == PX_RESIDUES ? 1 : 10;
    const double work = (double)count * (double)bits * products * (limbs * limbs + 16);
    return bits >= FEWEST_BITS && (is_generator(task) || work >= LEAST_WORK);
}

/* Finds or starts the record of a base, and moves it to the front. NULL if it is not worth one. */
static px_fixed_base *recall(px_shared_bases *shared, const px_problem *problem,
                             const px_request *task, size_t count, size_t bits) {
    const px_method *method = &problem->method;
    size_t at = 0;
    px_fixed_base *fixed = NULL;
    for (; at < PX_KEPT_BASES && (fixed = shared->kept[at]) != NULL; at++) {
        const px_table_wish *wish = &fixed->wish;
        if (bits <= wish->bits && wish->bits <= 2 * bits && wish->method.ranks == method->ranks &&
            wish->method.threads == method->threads &&
            has_base(task, &fixed->domain, &fixed->base)) {
            break;
        }
        fixed = NULL;
    }
    if (!fixed && is_worth_planning(task, count, bits)) {
        const px_table_wish wish = {problem->workload, task->domain, *method, .bits = bits};
        fixed = px_fixed_base_create(&wish, &task->base);
    }
    if (fixed && at == PX_KEPT_BASES) {
        forget(&shared->kept[--at]);
    }
    for (; fixed && at > 0; at--) {
        shared->kept[at] = shared->kept[at - 1];
    }
    shared->kept[0] = fixed ? fixed : shared->kept[0];
    return fixed;
}

/* The memory that the latest base may use. The oldest are forgotten until that is half of all. */
static size_t make_room(px_shared_bases *shared) {
    size_t taken = 0;
    size_t count = 1;
    for (; count < PX_KEPT_BASES && shared->kept[count] &&
           taken + px_fixed_base_bytes(shared->kept[count]) <= shared->memory / 2;
         count++) {
        taken += px_fixed_base_bytes(shared->kept[count]);
    }
    for (; count < PX_KEPT_BASES; count++) {
        forget(&shared->kept[count]);
    }
    return shared->memory - taken;
}

/* A new base is not planned for if its work is like the latest for which no table paid. */
static bool review(px_solver *solver, const px_problem *problem, px_fixed_base *fixed, size_t count,
                   px_error *error) {
    px_shared_bases *shared = &solver->shared;
    const size_t company = solver->tasks.count;
    /* Later waves of this call are expected to be like this one. */
    const size_t expected = count * PX_MAX(1, problem->count / company);
    const size_t work[] = {fixed->domain.kind, px_domain_bits(&fixed->domain), fixed->wish.bits,
                           expected, company};
    _Static_assert(sizeof work == sizeof shared->declined, "one is a copy of the other");
    const bool is_new = !problem->table && fixed->batches.seen == count;
    if (is_new && memcmp(work, shared->declined, sizeof work) == 0) {
        return true;
    }
    const size_t memory = problem->table ? fixed->wish.memory : make_room(shared);
    const bool ok = px_fixed_base_review(fixed, solver, count, expected, company, memory, error);
    if (ok && is_new && !px_fixed_base_table(fixed, count)) {
        memcpy(shared->declined, work, sizeof work);
    }
    return ok;
}

/* Computes those of a group that fit the base's table, if it has one or now gets one, and strikes
 * them from the list's order, which is still 0, 1, 2 and so on. */
static bool run_group(px_solver *solver, const px_problem *problem, px_fixed_base *fixed,
                      size_t *group, size_t members, px_error *error) {
    px_task_list *list = &solver->tasks;
    size_t count = 0;
    for (size_t i = 0; i < members; i++) {
        group[count] = group[i];
        count += px_bit_length(list->tasks[group[i]].k) <= fixed->wish.bits;
    }
    if (count > 0 && px_fixed_base_count(fixed, count) &&
        !review(solver, problem, fixed, count, error)) {
        return false;
    }
    px_base_table *table = count > 0 ? px_fixed_base_table(fixed, count) : NULL;
    if (table) {
        px_base_table_run(table, &(px_table_call){list->tasks, list->results, group, count});
        for (size_t i = 0; i < count; i++) {
            list->order[group[i]] = NONE;
        }
    }
    return px_solver_goes_on(solver, error);
}

static size_t hash_of(const px_request *task) {
    const mpz_srcptr x = task->base.x;
    const mp_limb_t mixed = mpz_getlimbn(x, 0) + 3 * mpz_getlimbn(x, (mp_size_t)mpz_size(x) - 1) +
                            5 * mpz_getlimbn(task->domain->modulus, 0);
    return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U >> 32;
}

/* next[i] = the next task with the base of task i, or NONE. `slots` is a hash table of the first
 * task with each base. A task whose probes all meet other bases stays alone. */
static void link_equal_bases(size_t *next, size_t *slots, size_t slot_count,
                             const px_task_list *list) {
    enum { MOST_PROBES = 8 };
    memset(slots, 0xFF, slot_count * sizeof *slots);
    for (size_t i = list->count; i-- > 0;) {
        const px_request *task = &list->tasks[i];
        next[i] = NONE;
        for (size_t probe = 0, hash = hash_of(task); probe < MOST_PROBES; probe++) {
            size_t *slot = &slots[(hash + probe) & (slot_count - 1)];
            if (*slot == NONE ||
                has_base(task, list->tasks[*slot].domain, &list->tasks[*slot].base)) {
                next[i] = *slot;
                *slot = i;
                break;
            }
        }
    }
}

static bool run_groups(px_solver *solver, const px_problem *problem, size_t slot_count,
                       px_error *error) {
    const px_task_list *list = &solver->tasks;
    size_t *group = solver->shared.links;
    size_t *next = group + list->count;
    size_t *slots = next + list->count;
    link_equal_bases(next, slots, slot_count, list);
    bool ok = true;
    for (size_t slot = 0; ok && slot < slot_count; slot++) {
        size_t count = 0;
        for (size_t i = slots[slot]; i != NONE; i = next[i]) {
            group[count++] = i;
        }
        if (count >= PX_SMALLEST_BATCH || (count > 0 && is_generator(&list->tasks[*group]))) {
            px_fixed_base *fixed = recall(&solver->shared, problem, &list->tasks[*group], count,
                                          usual_length(list, group, count));
            ok = !fixed || run_group(solver, problem, fixed, group, count, error);
        }
    }
    return ok;
}

static bool may_find_table(const px_solver *solver, const px_problem *problem) {
    const px_task_list *list = &solver->tasks;
    const px_method *method = &problem->method;
    bool promising = list->count >= PX_SMALLEST_BATCH;
    for (size_t i = 0; !promising && i < list->count; i++) {
        promising = is_generator(&list->tasks[i]);
    }
    return promising && solver->shared.memory > 0 && !*method->schedule && !*method->kernel &&
           !method->cut_count && !method->arity && px_method_leaves_arithmetic_open(method) &&
           !problem->workload->product;
}

bool px_shared_bases_run(px_solver *solver, const px_problem *problem, px_error *error) {
    if (solver->shared.stale) {
        px_shared_bases_forget(&solver->shared);
    }
    if (!problem->table && !may_find_table(solver, problem)) {
        return true;
    }
    px_shared_bases *shared = &solver->shared;
    px_task_list *list = &solver->tasks;
    const size_t slot_count = (size_t)2 << (64 - __builtin_clzll(list->count));
    if (shared->capacity < list->count) {
        px_free(shared->links);
        shared->links = px_alloc(2 * list->count + slot_count, sizeof *shared->links);
        shared->capacity = shared->links ? list->count : 0;
    }
    if (!shared->links) {
        return px_no_memory(error);
    }
    if (problem->table) {
        memcpy(shared->links, list->order, list->count * sizeof *list->order);
    }
    const bool ok = problem->table ? run_group(solver, problem, problem->table, shared->links,
                                               list->count, error)
                                   : run_groups(solver, problem, slot_count, error);
    size_t left = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->order[left] = list->order[i];
        left += list->order[i] != NONE;
    }
    list->count = left;
    return ok;
}
