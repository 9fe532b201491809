/* The cases and methods that bench and count go through. */
#ifndef PX_CLI_GRID_H
#define PX_CLI_GRID_H

#include "bench/case.h"
#include "cli/axes.h"

extern const px_option px_grid_options[];

/* Reads a grid, and refuses one that makes no sense on any machine. The workload is the operand.
 * Without --ranks, the counts run up to `most_ranks`. Free the grid in any case. */
bool px_arg_grid(px_grid *grid, const px_args *args, int most_ranks, px_error *error);
/* Adds each split that is loaded, on the arithmetic and the processors of each method. */
bool px_grid_add_splits(px_grid *grid, px_error *error);
void px_grid_free(px_grid *grid);

#endif
