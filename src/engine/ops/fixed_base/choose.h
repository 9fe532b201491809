/* Choosing a fixed base's table on this machine: check, measure, plan. */
#ifndef PX_TABLE_CHOOSE_H
#define PX_TABLE_CHOOSE_H

#include "ops/fixed_base/slice.h"
#include "ops/operation.h"

typedef struct {
    const px_workload *workload;
    const px_domain *domain;
    px_method method; /* its kernel, coordinates, ranks and threads; the rest is left open */
    px_table_choices choices;
    size_t bits, requests, batch, memory; /* as in px_table_query */
    bool virtual_ranks;                   /* plan for method.ranks, whatever was launched */
    const double *message_seconds;        /* NULL to measure it, given two ranks */
} px_table_spec;

/* Gives the bits, the requests and the batch their defaults where they are 0. */
void px_table_spec_complete(px_table_spec *spec);

/* The names of --table and --split. Each list ends with NULL. */
extern const char *const px_table_kinds[], *const px_table_splits[];

/* Takes names in any letter case, or "auto" or NULL. */
bool px_table_choices_parse(px_table_choices *choices, const char *kind, const char *split,
                            px_error *error);
/* From --table, --teeth, --spacing, --split and --table-memory. It completes the spec. */
bool px_arg_table_spec(px_table_spec *spec, const px_args *args, px_error *error);

const char *px_table_kind_name(const px_table_plan *plan);

/* Inside a leader. A table that cannot exist, or does not fit the memory, is bad input. A table on
 * several processors has one on a single processor as its rival. Free the finalists in any case. */
bool px_table_choose(px_finalists *finalists, px_solver *solver, const px_table_spec *spec,
                     px_error *error);

/* After how many requests, in calls of the planned size, a table that took so long to build has
 * saved as much. Infinite if it is no faster. */
double px_table_repaid_after(const px_table_recipe *recipe, double build_seconds);

/* Sets the copies' shares by these paces, or equal for NULL. Returns whether they have changed. */
bool px_table_share_out(px_table_recipe *recipe, const px_pace *paces);

extern const px_executor_type px_table_executor;

/* For `plan`, and the executor's `write_plan` and `note`. */
void px_write_table_plan(const px_candidate *table, size_t batch, px_json *json);
void px_note_table(const px_candidate *table, char *text, size_t size);
bool px_print_table_plan(px_solver *solver, const px_plan_request *request, px_error *error);

#endif
