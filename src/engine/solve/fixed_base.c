#include "solve/fixed_base.h"

#include "solve/solver.h"

/* A new table must be predicted to take at most this share of the time, its building included. */
static const double CLEAR_GAIN = 0.85;

px_fixed_base *px_fixed_base_create(const px_table_wish *wish, const px_value *base) {
    px_fixed_base *fixed = px_alloc(1, sizeof *fixed);
    if (fixed) {
        px_domain_init(&fixed->domain);
        px_domain_set(&fixed->domain, wish->domain);
        px_value_init(&fixed->base);
        px_value_set(&fixed->base, base);
        fixed->wish = *wish;
        fixed->wish.domain = &fixed->domain;
        fixed->singles.next_review = PX_SMALLEST_BATCH;
    }
    return fixed;
}

void px_fixed_base_free(px_fixed_base *fixed) {
    if (fixed) {
        px_domain_clear(&fixed->domain);
        px_value_clear(&fixed->base);
        px_free(fixed);
    }
}

static size_t bytes_of(const px_base_table *table) {
    const px_table_plan *plan = table ? &table->recipe.plan : NULL;
    return plan ? plan->bytes * (size_t)(table->recipe.on_threads ? px_table_ranks(plan) : 1) : 0;
}

size_t px_fixed_base_bytes(const px_fixed_base *fixed) {
    return bytes_of(fixed->singles.table) + bytes_of(fixed->batches.table);
}

static px_table_demand *demand_of(px_fixed_base *fixed, size_t count) {
    return count < PX_SMALLEST_BATCH ? &fixed->singles : &fixed->batches;
}

static px_table_demand *other_than(px_fixed_base *fixed, const px_table_demand *demand) {
    return demand == &fixed->singles ? &fixed->batches : &fixed->singles;
}

static void describe(const px_solver *solver, const px_table_choice *choice,
                     const px_base_table *table) {
    const px_table_recipe *recipe = &table->recipe;
    const px_table_plan *plan = &recipe->plan;
    char line[512];
    snprintf(line, sizeof line,
             "table for %zu requests of %zu bits on %zu bits: %s, teeth %u, spacing %zu, kernel "
             "%s; %d slices x %d copies on %s; %zu bytes each; built in %.1f us; predicted %.1f us "
             "for %zu",
             choice->query.requests, plan->bits, px_domain_bits(&table->domain),
             px_table_kind_name(plan), plan->comb.teeth, plan->comb.spacing,
             px_table_kernel_name(recipe), plan->slices, plan->copies,
             recipe->on_threads ? "threads" : "ranks", plan->bytes, 1e6 * table->build_seconds,
             1e6 * px_table_call_seconds(plan, choice->query.batch), choice->query.batch);
    solver->listener(solver->listener_context, false, line);
}

/* Replaces the table for one kind of call. */
static bool build(px_fixed_base *fixed, px_table_demand *demand, const px_table_choice *choice,
                  px_solver *solver, px_error *error) {
    px_base_table_destroy(demand->table);
    demand->table =
        px_base_table_create(&solver->tables, &choice->recipe, &fixed->domain, &fixed->base, error);
    if (!demand->table || !px_solver_goes_on(solver, error)) {
        px_base_table_destroy(demand->table);
        demand->table = NULL;
        return false;
    }
    demand->borrows = false;
    if (solver->listener) {
        describe(solver, choice, demand->table);
    }
    return true;
}

static size_t quadruple(size_t requests) {
    return requests < SIZE_MAX / 4 ? 4 * requests : SIZE_MAX;
}

bool px_fixed_base_build(px_fixed_base *fixed, px_table_choice *choice, px_solver *solver,
                         px_error *error) {
    const px_table_wish *wish = &fixed->wish;
    const px_table_choices *named = &wish->choices;
    px_table_demand *demand = demand_of(fixed, wish->batch);
    fixed->settled = named->kind || named->teeth || named->spacing || named->split;
    demand->next_review = quadruple(wish->requests);
    other_than(fixed, demand)->borrows = true;
    return px_table_choose(choice, solver, wish, error) &&
           build(fixed, demand, choice, solver, error);
}

void px_fixed_base_release(px_fixed_base *fixed) {
    px_base_table_destroy(fixed->singles.table);
    px_base_table_destroy(fixed->batches.table);
    fixed->singles.table = fixed->batches.table = NULL;
}

bool px_fixed_base_count(px_fixed_base *fixed, size_t count) {
    px_table_demand *demand = demand_of(fixed, count);
    demand->seen += count;
    return !fixed->settled && demand->seen >= demand->next_review;
}

static double seconds_each(const px_base_table *table, size_t count) {
    return table ? px_table_call_seconds(&table->recipe.plan, count) / (double)count : 1e300;
}

bool px_fixed_base_review(px_fixed_base *fixed, px_solver *solver, size_t count, size_t expected,
                          size_t company, size_t memory, px_error *error) {
    px_table_demand *demand = demand_of(fixed, count);
    const px_base_table *other = other_than(fixed, demand)->table;
    px_table_wish wish = fixed->wish;
    wish.requests = PX_MAX(demand->seen, expected);
    wish.batch = count;
    wish.memory = memory - PX_MIN(memory, bytes_of(other));
    demand->next_review = quadruple(wish.requests) / 2;
    px_table_choice choice;
    px_error ignored; /* without the memory for a table, the call does without one */
    if (!px_table_choose(&choice, solver, &wish, &ignored)) {
        return px_solver_goes_on(solver, error);
    }
    const double without = px_seconds_without_table(&choice.query, company, choice.processors);
    const double own = PX_MIN(without, seconds_each(demand->table, count));
    const double borrowed = seconds_each(other, count);
    const px_table_plan *plan = &choice.recipe.plan;
    const double anew = plan->build_seconds / (double)wish.requests +
                        px_table_call_seconds(plan, count) / (double)count;
    demand->borrows = borrowed < own;
    if (anew < CLEAR_GAIN * PX_MIN(own, borrowed)) {
        return build(fixed, demand, &choice, solver, &ignored) || px_solver_goes_on(solver, error);
    }
    return true;
}

px_base_table *px_fixed_base_table(px_fixed_base *fixed, size_t count) {
    const px_table_demand *demand = demand_of(fixed, count);
    px_base_table *borrowed = demand->borrows ? other_than(fixed, demand)->table : NULL;
    return borrowed ? borrowed : demand->table;
}
