/* A fixed base's table on its processors. A call is a px_batch. */
#include "ops/fixed_base/choose.h"

/* A wait that may be longer than this must poll for a reason to stop. */
static const double LONG_SECONDS = 0.02;

typedef struct {
    px_executor executor;
    const px_table_plan *plan;
    px_slice *slices; /* one, or one per thread */
    const void *task; /* what they work on: the base, and later a call */
} table;

static void run_slices(table *t, px_task *task, const void *argument, int count, double seconds) {
    t->executor.solver->world->cancel.long_run = seconds > LONG_SECONDS;
    t->task = argument;
    px_team_run(count > 1 ? t->executor.team : NULL, task, t);
}

static void build_slice(void *context, int index) {
    table *t = context;
    px_slice_build(&t->slices[index], &t->executor, index, t->task);
}

static bool build(px_executor *executor, const px_value *base, px_error *error) {
    table *t = (table *)executor;
    const int count = executor->candidate.members;
    t->plan = &((const px_table_recipe *)executor->candidate.recipe)->plan;
    t->slices = px_own(t, px_alloc((size_t)count, sizeof *t->slices));
    if (!t->slices) {
        return px_no_memory(error);
    }
    run_slices(t, build_slice, base, count, t->plan->build_seconds);
    for (int i = 0; i < count; i++) {
        if (t->slices[i].error.status != PX_OK) {
            *error = t->slices[i].error;
            return false;
        }
    }
    return true;
}

static void clear(px_executor *executor) {
    const table *t = (table *)executor;
    for (int i = 0; t->slices && i < executor->candidate.members; i++) {
        px_slice_clear(&t->slices[i]);
    }
}

static void run_slice(void *context, int index) {
    const table *t = context;
    const px_batch *call = t->task;
    if (index < px_table_callees(t->plan, call->count)) {
        px_slice_run(&t->slices[index], call);
    }
}

static void take_part(table *t, const px_batch *call) {
    const double additions = (double)call->count * (double)t->plan->comb.bits;
    run_slices(t, run_slice, call, px_table_callees(t->plan, call->count),
               additions * t->plan->costs.add);
}

static bool run(px_executor *executor, void *call, px_error *error) {
    (void)error;
    table *t = (table *)executor;
    const size_t count = ((const px_batch *)call)->count;
    px_object_order(&executor->object, 1,
                    PX_MIN(px_table_callees(t->plan, count), executor->object.ranks),
                    (px_order){.action = PX_FIRST_OWN_ACTION, .count = count});
    take_part(t, call);
    return true;
}

static void serve(px_executor *executor, const px_order *order) {
    take_part((table *)executor, &(px_batch){.count = order->count});
}

static bool replan(px_executor *executor) {
    return px_table_share_out(executor->candidate.recipe, executor->paces);
}

static void describe(const px_executor *executor, const char *what, char *text, size_t size) {
    const px_table_recipe *recipe = executor->candidate.recipe;
    const px_table_plan *plan = &recipe->plan;
    const bool first = strcmp(what, "plan") == 0;
    snprintf(
        text, size,
        "%s%stable for %zu requests of %zu bits on %zu bits: %s, teeth %u, spacing %zu, kernel "
        "%s; %d slices x %d copies on %s; %zu bytes each; built in %.1f us; predicted %.1f us "
        "for %zu",
        first ? "" : what, first ? "" : " of the ", recipe->query.requests, plan->bits,
        px_domain_bits(&executor->domain), px_table_kind_name(plan), plan->comb.teeth,
        plan->comb.spacing, executor->candidate.label.kernel, plan->slices, plan->copies,
        executor->mesh ? "threads" : "ranks", plan->bytes, 1e6 * executor->candidate.build_seconds,
        1e6 * executor->candidate.seconds, recipe->query.batch);
}

const px_executor_type px_table_executor = {
    .object = PX_EXECUTOR,
    .size = sizeof(table),
    .run = run,
    .build = build,
    .serve = serve,
    .clear = clear,
    .describe = describe,
    .write_plan = px_write_table_plan,
    .replan = replan,
    .note = px_note_table,
};
