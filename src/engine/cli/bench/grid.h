/* The cases and methods that bench and count go through. */
#ifndef PX_CLI_GRID_H
#define PX_CLI_GRID_H

#include "bench/bench.h"
#include "cli/axes.h"

extern const px_option px_grid_options[];

/* A px_grid with the memory that it points to. Start from {0}. */
typedef struct {
    px_grid grid;
    px_list bits;
    px_list batches;
    px_domain *curves;
    size_t curve_count;
    px_methods methods;
    px_method cuts; /* only its cuts are set */
    px_variant *variants;
    px_notation notation;
} px_owned_grid;

/* The workload is the operand. Without --ranks, the counts run up to `most_ranks`. */
bool px_arg_grid(px_owned_grid *owned, const px_args *args, int most_ranks, px_error *error);
void px_owned_grid_free(px_owned_grid *owned);

#endif
