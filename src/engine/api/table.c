/* The life of a table's handle, whether it is of one base or of prepared terms. */
#include "api/api.h"

void px_api_tables_sweep(parexp_context *context) {
    context->has_abandoned = false;
    for (parexp_table **link = &context->tables; *link;) {
        parexp_table *table = *link;
        if (table->abandoned || context->solver->registry.closing) {
            *link = table->next;
            px_free(table);
        } else {
            link = &table->next;
        }
    }
}

void parexp_table_abandon(parexp_table *table) {
    if (table) {
        parexp_context *context = table->context; /* another thread may free the handle at once */
        table->abandoned = true;
        context->has_abandoned = true;
    }
}

void parexp_table_close(parexp_table *table) {
    if (table) {
        parexp_table_abandon(table);
        px_api_lead(table->context, NULL, false, NULL, NULL);
    }
}

static bool build_everywhere(px_solver *solver, void *argument, px_error *error) {
    const px_api_terms *t = argument;
    px_local *local = &t->work.context->local;
    local->count = local->subject = 0;
    return px_local_run(local, solver, solver->world->size, t->build, argument, error);
}

parexp_table *px_api_open_table(parexp_context *context, const px_workload *workload,
                                px_leader *build, px_api_terms *t, parexp_error *error) {
    t->work.context = context;
    t->work.workload = workload;
    t->build = build;
    px_api_call entry;
    px_error *cause = &entry.cause;
    bool ok = px_api_begin(&entry, context) && px_api_given(context, "context", cause);
    parexp_table *table = t->opened = ok ? px_new(sizeof *table, NULL, cause) : NULL;
    ok = ok && px_world_agree(context->world, table != NULL, cause) && table;
    if (ok) {
        px_world_broadcast(context->world, &t->work.local, sizeof t->work.local);
        const bool local = t->work.local;
        px_api_tables_sweep(context);
        *table = (parexp_table){context, context->tables,     false, ++context->opened_tables,
                                local,   .workload = workload};
        ok = px_solver_call(context->solver, local ? build_everywhere : build, local, t, cause);
    }
    if (ok) {
        context->tables = table;
    } else {
        px_free(table);
    }
    px_api_end(&entry, ok, error);
    return ok ? table : NULL;
}

void parexp_table_describe(parexp_table_info *info, const parexp_table *table) {
    *info = table->info;
}
