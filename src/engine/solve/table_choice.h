/* Choosing a fixed base's table on this machine: check, measure, plan. */
#ifndef PX_TABLE_CHOICE_H
#define PX_TABLE_CHOICE_H

#include "run/slice.h"
#include "solve/solve.h"

typedef struct {
    const px_workload *workload;
    const px_domain *domain;
    px_method method; /* its kernel, coordinates, ranks and threads; the rest is left open */
    px_table_choices choices;
    size_t bits, requests, batch, memory; /* as in px_table_query */
    bool virtual_ranks;                   /* plan for method.ranks, whatever was launched */
    const double *message_seconds;        /* NULL to measure it, given two ranks */
} px_table_wish;

typedef struct {
    px_table_query query;
    px_table_recipe recipe;
    int processors; /* that requests without a table could use */
} px_table_choice;

/* Gives the bits, the requests and the batch their defaults where they are 0. */
void px_table_wish_complete(px_table_wish *wish);

/* The names of --table and --split. Each list ends with NULL. */
extern const char *const px_table_kinds[], *const px_table_splits[];

/* Take a name in any letter case, or "auto" or NULL. */
bool px_table_kind_parse(px_table_kind *kind, const char *name, px_error *error);
bool px_table_split_parse(px_table_split *split, const char *name, px_error *error);
const char *px_table_kernel_name(const px_table_recipe *recipe);
const char *px_table_kind_name(const px_table_plan *plan);
/* "serial", "bits", "requests" or "bits+requests". */
const char *px_table_split_name(const px_table_plan *plan);

/* Inside a leader. A table that cannot exist, or does not fit the memory, is bad input. */
bool px_table_choose(px_table_choice *choice, px_solver *solver, const px_table_wish *wish,
                     px_error *error);

/* After how many requests, in calls of the planned size, a table that took so long to build has
 * saved as much. Infinite if it is no faster. */
double px_table_repaid_after(const px_table_choice *choice, double build_seconds);

#endif
