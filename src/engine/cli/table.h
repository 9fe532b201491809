/* The flags for a fixed base's table, and `plan --fixed-base`. */
#ifndef PX_CLI_TABLE_H
#define PX_CLI_TABLE_H

#include "io/options.h"
#include "solve/table_choice.h"

extern const px_option px_table_plan_options[];

/* --table-memory, in bytes. Like the readers of options.h, it leaves the default alone. */
bool px_arg_table_memory(size_t *bytes, const px_args *args, px_error *error);

/* --table, --teeth, --spacing, --split and --table-memory, whose default it sets. */
bool px_arg_table(px_table_choices *choices, size_t *memory, const px_args *args, px_error *error);

/* Without --fixed-base, refuses the flags that need it. `shared` names one that does not. */
bool px_check_table_flags(const px_args *args, const char *shared, px_error *error);

/* Inside a leader: prints the plan for the wish's domain, method, bits and messages. */
bool px_print_table_plan(px_solver *solver, px_table_wish *wish, const px_args *args,
                         px_error *error);

#endif
