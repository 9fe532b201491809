/* Tables that nobody asked for: for a base that a batch shares, and for a curve's generator. */
#include "ops/fixed_base/demand.h"
#include "ops/tasks.h"

/* Work of fewer products of limbs than this is over before a table has been planned. */
static const double LEAST_WORK = 1 << 19;
/* A table is made for a multiple of so many bits, and never for very short scalars. */
enum { LENGTH_STEP = 32, FEWEST_BITS = 16, KEPT_PLACES = 16, KEPT_GENERATORS = 8 };

typedef struct {
    size_t memory;                                       /* the budget that they were made for */
    px_fixed_base *bases[KEPT_PLACES + KEPT_GENERATORS]; /* the latest batch's, then generators */
    size_t generators;                                   /* that there have been */
    size_t declined[5]; /* the sizes of the latest batch for which no table paid */
} kept_bases;

static void forget(void *state) {
    kept_bases *kept = state;
    for (size_t i = 0; i < PX_COUNT(kept->bases); i++) {
        px_free(kept->bases[i]);
    }
    *kept = (kept_bases){0};
}

static bool is_generator(const px_request *task) {
    const px_domain *curve = task->domain;
    return curve->has_generator && !task->base.infinity && mpz_cmp(task->base.x, curve->gx) == 0;
}

/* The length to make a table for. It leaves out scalars that are far longer than the others. */
static size_t usual_length(const px_batch *list, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += px_bit_length(list->tasks[list->order[i]].k);
    }
    size_t longest = 1;
    for (size_t i = 0; i < count; i++) {
        const size_t bits = px_bit_length(list->tasks[list->order[i]].k);
        longest = bits <= 2 * total / count + LENGTH_STEP ? PX_MAX(longest, bits) : longest;
    }
    const size_t rounded = px_ceil_div(longest, LENGTH_STEP) * LENGTH_STEP;
    const px_domain *domain = list->tasks[*list->order].domain;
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

/* Moves to the front the tasks that have the first generator's base, or else finds that all tasks
 * of a batch have one base. Returns how many they are. */
static size_t gather(px_batch *tasks) {
    for (size_t i = 0; i < tasks->count; i++) {
        if (is_generator(&tasks->tasks[tasks->order[i]])) {
            return px_gather_base(*tasks, &tasks->tasks[tasks->order[i]]).count;
        }
    }
    bool shared = tasks->count >= PX_SMALLEST_BATCH;
    for (size_t i = 1; shared && i < tasks->count; i++) {
        const px_request *head = &tasks->tasks[*tasks->order];
        shared = px_has_base(&tasks->tasks[tasks->order[i]], head->domain, &head->base);
    }
    return shared ? tasks->count : 0;
}

static px_fixed_base *recall(const kept_bases *kept, const px_method *method,
                             const px_request *task, size_t bits) {
    for (size_t i = 0; i < PX_COUNT(kept->bases); i++) {
        px_fixed_base *fixed = kept->bases[i];
        if (fixed && bits <= fixed->spec.bits && fixed->spec.bits <= 2 * bits &&
            fixed->spec.method.ranks == method->ranks &&
            fixed->spec.method.threads == method->threads &&
            px_has_base(task, &fixed->domain, &fixed->base)) {
            return fixed;
        }
    }
    return NULL;
}

bool px_take_shared_base(px_solver *solver, const px_problem *problem, px_batch *tasks,
                         size_t place, px_error *error) {
    const px_method *method = &problem->method;
    const size_t members = gather(tasks);
    if (members == 0 || !px_method_is_open(method)) {
        return true;
    }
    kept_bases *kept = px_kept_state(solver, sizeof *kept, forget, error);
    if (kept && kept->memory != solver->table_memory) {
        forget(kept);
        kept->memory = solver->table_memory;
    }
    if (!kept || kept->memory == 0) {
        return kept != NULL;
    }
    const px_request *head = &tasks->tasks[*tasks->order];
    const size_t bits = usual_length(tasks, members);
    px_fixed_base *fixed = recall(kept, method, head, bits);
    const bool is_new = !fixed;
    if (is_new && !is_worth_planning(head, members, bits)) {
        return true;
    }
    if (is_new) {
        px_fixed_base **slot =
            kept->bases + (is_generator(head) ? KEPT_PLACES + kept->generators++ % KEPT_GENERATORS
                                              : PX_MIN(place, KEPT_PLACES - 1));
        const px_table_spec spec = {problem->workload, head->domain, *method, .bits = bits};
        px_free(*slot);
        if (!(fixed = *slot = px_fixed_base_create(&spec, &head->base, error))) {
            return false;
        }
    }
    size_t memory = kept->memory;
    for (size_t i = 0; i < PX_COUNT(kept->bases); i++) {
        memory -=
            kept->bases[i] && kept->bases[i] != fixed ? px_fixed_base_bytes(kept->bases[i]) : 0;
    }
    /* A new base is not planned for if its batch is like the latest for which no table paid. */
    const size_t work[] = {head->domain->kind, px_domain_bits(head->domain), bits, problem->count,
                           members};
    _Static_assert(sizeof work == sizeof kept->declined, "one is a copy of the other");
    const bool hopeless = is_new && memcmp(work, kept->declined, sizeof work) == 0;
    const bool ok =
        px_fixed_base_take(fixed, solver, problem, tasks, members, hopeless ? 0 : memory, error);
    if (ok && is_new && px_fixed_base_bytes(fixed) == 0) {
        memcpy(kept->declined, work, sizeof work);
    }
    return ok;
}
