/* `bench --fixed-base`: the table is built when a method enters the contest, and timed apart. */
#include <math.h>

#include "bench/form.h"
#include "solve/table_plan.h"

typedef struct {
    px_table_choice choice;
    px_base_table *table;
    size_t *order;
} state;

static void close_table(void *opened) {
    state *s = opened;
    px_base_table_destroy(s->table);
    px_free(s->order);
    px_free(s);
}

/* The schedule is the split, the recoding the kind of table and the window its teeth. */
static void name_method(px_label *label, const px_base_table *table) {
    const px_table_plan *plan = &table->recipe.plan;
    px_method *method = &label->method;
    px_name_copy(method->schedule, px_table_split_name(plan));
    px_name_copy(method->recoding, px_table_kind_name(plan));
    if (plan->comb.spacing > 1) {
        snprintf(method->recoding, sizeof method->recoding, "comb-spacing-%zu", plan->comb.spacing);
    }
    px_name_copy(method->kernel, px_table_kernel_name(&table->recipe));
    px_name_copy(method->coords, px_table_in_lanes(plan) ? "none" : table->slices->group->coords);
    method->window = (int)plan->comb.teeth;
    label->processors = px_table_ranks(plan);
}

static void *open_table(px_label *label, px_solver *solver, const px_case *c,
                        const px_method *method, px_error *error) {
    state *s = px_alloc(1, sizeof *s);
    size_t *order = px_alloc(label->batch, sizeof *order);
    if (!s || !order) {
        px_free(s);
        px_free(order);
        (void)px_no_memory(error);
        return NULL;
    }
    *s = (state){.order = order};
    for (size_t i = 0; i < label->batch; i++) {
        order[i] = i;
    }
    px_table_wish wish = {label->workload,
                          &c->domain,
                          *method,
                          c->grid->table_choices,
                          .bits = c->exponent_bits,
                          .batch = label->batch,
                          .memory = c->grid->table_bytes};
    px_table_wish_complete(&wish);
    if (px_table_choose(&s->choice, solver, &wish, error)) {
        s->table = px_base_table_create(&solver->tables, &s->choice.recipe, &c->domain,
                                        &c->fixed_base, error);
    }
    px_pool_rest(&solver->pool);
    if (!s->table) {
        close_table(s);
        return NULL;
    }
    name_method(label, s->table);
    return s;
}

static bool solve(void *opened, px_value *answers, const px_request *requests, size_t count) {
    const state *s = opened;
    px_base_table_run(s->table, &(px_table_call){requests, answers, s->order, count});
    return true;
}

static void write_plan(void *opened, px_json *json) {
    const state *s = opened;
    px_write_table_plan(json, &s->choice, s->table->build_seconds);
}

static void note(void *opened, char *text, size_t size) {
    const state *s = opened;
    const px_table_plan *plan = &s->choice.recipe.plan;
    const double repaid = px_table_repaid_after(&s->choice, s->table->build_seconds);
    char verdict[64] = "never repaid";
    if (isfinite(repaid)) {
        snprintf(verdict, sizeof verdict, "repaid after %.0f requests", repaid);
    }
    snprintf(
        text, size,
        "its table took %.4g ms to build and has %.3g MiB on each processor; by the model it is %s",
        1e3 * s->table->build_seconds, (double)plan->bytes / (1 << 20), verdict);
}

const px_form px_fixed_base_form = {open_table, solve, write_plan, note, .close = close_table};
