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
        px_api_lead(table->context, NULL, NULL, NULL);
    }
}

static bool build_everywhere(px_solver *solver, void *argument, px_error *error) {
    const px_api_opening *o = argument;
    parexp_context *context = o->table->context;
    (void)solver;
    context->local.count = context->local.subject = 0;
    return px_api_run_alone(context, o->build, argument, error);
}

parexp_table *px_api_open_table(parexp_context *context, px_api_opening *o, parexp_error *error) {
    px_api_call entry;
    px_error *cause = &entry.cause;
    bool ok = px_api_begin(&entry, context) && px_api_given(context, "context", cause);
    parexp_table *table = o->table = ok ? px_new(sizeof *table, NULL, cause) : NULL;
    ok = ok && px_world_agree(context->world, table != NULL, cause) && table;
    if (ok) {
        px_world_broadcast(context->world, &o->local, sizeof o->local);
        px_api_tables_sweep(context);
        *table = (parexp_table){context, context->tables, false, ++context->opened_tables,
                                .local = o->local};
        ok = o->local ? px_solver_lead_with(context->solver, build_everywhere, build_everywhere, o,
                                            cause)
                      : px_solver_lead(context->solver, o->build, o, cause);
    }
    if (ok) {
        context->tables = table;
    } else {
        px_free(table);
    }
    px_api_end(&entry, ok, error);
    return ok ? table : NULL;
}

bool px_api_table_serves(const parexp_table *table, const px_workload *workload, bool of_terms,
                         px_error *error) {
    static const char *const holds[2][2] = {{"powers", "a point"},
                                            {"prepared bases", "prepared points"}};
    const bool on_curve = table->workload->on_curves;
    return (table->workload == workload && table->of_terms == of_terms) ||
           px_bad_input(error, "this table is for %s; call parexp_table_%s%s",
                        holds[table->of_terms][on_curve], table->of_terms ? "multi_" : "",
                        on_curve ? "scalar_mult" : "powmod");
}

void parexp_table_describe(parexp_table_info *info, const parexp_table *table) {
    *info = table->info;
}
