#include "ops/fixed_base/demand.h"

#include <math.h>

#include "ops/subgroup.h"

/* A new table must be predicted to take at most this share of the time, its building included. */
static const double CLEAR_GAIN = 0.85;

static void clear(void *handle) {
    px_fixed_base *fixed = handle;
    px_free(fixed->demands[0].table);
    px_free(fixed->demands[1].table);
    px_domain_clear(&fixed->domain);
    px_value_clear(&fixed->base);
}

px_fixed_base *px_fixed_base_create(const px_table_spec *spec, const px_value *base,
                                    px_error *error) {
    px_fixed_base *fixed = px_new(sizeof *fixed, clear, error);
    if (fixed) {
        px_domain_init(&fixed->domain);
        px_domain_set(&fixed->domain, spec->domain);
        px_value_init(&fixed->base);
        px_value_set(&fixed->base, base);
        fixed->spec = *spec;
        fixed->spec.domain = &fixed->domain;
        fixed->demands[0].next_review = PX_SMALLEST_BATCH;
    }
    return fixed;
}

static const px_table_plan *plan_of(const px_candidate *table) {
    return &((const px_table_recipe *)table->recipe)->plan;
}

static size_t bytes_of(const px_selection *table) {
    size_t bytes = 0;
    for (int i = 0; table && i < table->finalists.count; i++) {
        bytes +=
            plan_of(&table->finalists.list[i])->bytes * (size_t)table->finalists.list[i].members;
    }
    return bytes;
}

size_t px_fixed_base_bytes(const px_fixed_base *fixed) {
    return bytes_of(fixed->demands[0].table) + bytes_of(fixed->demands[1].table);
}

static bool is_batch(size_t count) {
    return count >= PX_SMALLEST_BATCH;
}

px_selection *px_fixed_base_table(const px_fixed_base *fixed, size_t count) {
    px_selection *own = fixed->demands[is_batch(count)].table;
    return own || !fixed->asked_for ? own : fixed->demands[!is_batch(count)].table;
}

/* Replaces the table for calls of this size, and takes the finalists. */
static bool build(px_fixed_base *fixed, px_solver *solver, px_finalists *finalists, size_t count,
                  px_error *error) {
    px_selection **table = &fixed->demands[is_batch(count)].table;
    const px_work work = {.domain = &fixed->domain, &fixed->base, fixed->spec.bits, .count = count};
    px_free(*table);
    *table = px_selection_create(solver, finalists, &work, error);
    return *table != NULL;
}

static size_t quadruple(size_t requests) {
    return requests < SIZE_MAX / 4 ? 4 * requests : SIZE_MAX;
}

px_fixed_base *px_fixed_base_open(px_solver *solver, const px_table_spec *spec,
                                  const px_value *base, px_error *error) {
    PX_REQUEST(reduced, NULL);
    const px_request given = {spec->domain, *base, {*reduced.k}};
    px_fixed_base *fixed = NULL;
    if (spec->workload->check(&given, error) &&
        px_check_subgroup(solver, &(px_method){.ranks = 1}, &(px_point_list){1, .list = &given},
                          error)) {
        spec->workload->reduce(&reduced, &given);
        fixed = px_fixed_base_create(spec, &reduced.base, error);
    }
    PX_SCOPED(px_finalists, finalists);
    if (!fixed || !px_table_choose(&finalists, solver, &fixed->spec, error) ||
        !build(fixed, solver, &finalists, spec->batch, error)) {
        px_free(fixed);
        return NULL;
    }
    const px_table_choices *named = &spec->choices;
    fixed->asked_for = true;
    fixed->settled = named->kind || named->teeth || named->spacing || named->split;
    fixed->demands[is_batch(spec->batch)].next_review = quadruple(spec->requests);
    return fixed;
}

static double seconds_each(const px_candidate *table, size_t count) {
    return px_table_call_seconds(plan_of(table), count) / (double)count;
}

/* Builds a table for calls of this size if it pays, given that at least `expected` requests will
 * come. They would otherwise be computed in batches of `batch_size`. A call that lacks the memory
 * for a table does without one. */
static void review(px_fixed_base *fixed, px_solver *solver, size_t count, size_t expected,
                   size_t batch_size, size_t memory) {
    px_table_demand *demand = &fixed->demands[is_batch(count)];
    px_table_spec spec = fixed->spec;
    spec.requests = PX_MAX(demand->seen, expected);
    spec.batch = count;
    spec.memory = memory - PX_MIN(memory, bytes_of(fixed->demands[!is_batch(count)].table));
    demand->next_review = quadruple(spec.requests) / 2;
    PX_SCOPED(px_finalists, finalists);
    px_error ignored;
    if (px_table_choose(&finalists, solver, &spec, &ignored)) {
        const px_table_recipe *recipe = finalists.list->recipe;
        const px_selection *present = px_fixed_base_table(fixed, count);
        const double now = fmin(px_seconds_without_table(&recipe->query, batch_size),
                                present ? seconds_each(present->finalists.list, count) : INFINITY);
        const double anew = recipe->plan.build_seconds / (double)spec.requests +
                            seconds_each(finalists.list, count);
        if (anew < CLEAR_GAIN * now) {
            build(fixed, solver, &finalists, count, &ignored);
        }
    }
}

/* A race compares calls of all sizes, each as so many requests of a call of the planned size. */
static double weight_of(const px_selection *table, size_t count) {
    const px_candidate *first = table->finalists.list;
    const size_t planned = ((const px_table_recipe *)first->recipe)->query.batch;
    return table->race.count == 1 || count == planned
               ? (double)count
               : (double)count * seconds_each(first, count) * (double)planned / first->seconds;
}

bool px_fixed_base_take(px_fixed_base *fixed, px_solver *solver, const px_problem *problem,
                        px_batch *tasks, size_t members, size_t memory, px_error *error) {
    px_batch fitting = {tasks->tasks, tasks->results, .order = tasks->order};
    for (size_t i = 0; i < members; i++) {
        const size_t task = tasks->order[i];
        if (px_bit_length(tasks->tasks[task].k) <= fixed->spec.bits) {
            tasks->order[i] = tasks->order[fitting.count];
            tasks->order[fitting.count++] = task;
        }
    }
    const size_t count = fitting.count;
    px_table_demand *demand = &fixed->demands[is_batch(count)];
    demand->seen += count;
    if (count > 0 && memory > 0 && !fixed->settled && demand->seen >= demand->next_review) {
        /* Later waves of this call are expected to be like this one. */
        review(fixed, solver, count, count * PX_MAX(1, problem->count / tasks->count), tasks->count,
               memory);
    }
    px_selection *table = count > 0 ? px_fixed_base_table(fixed, count) : NULL;
    if (!table) {
        return px_solver_goes_on(solver, error);
    }
    tasks->order += count;
    tasks->count -= count;
    return px_selection_run(table, &fitting, weight_of(table, count), fixed->spec.bits, error);
}
