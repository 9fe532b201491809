/* The files that keep costs for later launches, in the folder PAREXP_COSTS.
 *
 * Costs are comparable only if they were timed side by side, so each contest has its own. Contests
 * that differ only in their batch, terms and methods form a family. Its first contest's costs are
 * the reference for the others, so that all their times are those of a host of one speed. The seed
 * and the platform make no difference. */
#ifndef PX_COST_FILE_H
#define PX_COST_FILE_H

#include "bench/case.h"

/* Both are NULL if the variable is unset or empty. */
typedef struct {
    FILE *own;
    FILE *reference; /* only while it is empty */
} px_cost_files;

/* Waits until no other launch has the files open, and puts their costs in force. Close them in any
 * case. */
bool px_cost_files_open(px_cost_files *files, const px_world *world, const px_case *c, size_t batch,
                        px_error *error);
bool px_cost_files_save(const px_cost_files *files, px_error *error);
void px_cost_files_close(px_cost_files *files);

#endif
