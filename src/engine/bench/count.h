/* The untimed pass: a schedule's real code on virtual ranks, with every operation counted. */
#ifndef PX_COUNT_H
#define PX_COUNT_H

#include "bench/label.h"
#include "ops/power/choose.h"

#define PX_COUNT_COLUMNS                                                                           \
    PX_LABEL_COLUMNS ",rank,doublings,additions,products,squarings,inversions,phi,cost"

/* Writes the rows of one method for powers: means over the case's first `rounds` inputs. A split's
 * results are checked too. */
bool px_count_candidate(FILE *csv, const px_case *c, const px_candidate *candidate, size_t rounds,
                        px_error *error);

/* Runs a schedule's `size` workers on a batch, one at a time, so that what they add to *counts can
 * be put down to each. Adds rank i's operations to totals[i], and to totals[size] those on the
 * longest dependent path to the end of rank 0, where an addition weighs `phi` doublings. */
bool px_run_virtual_ranks(px_counts *totals, const px_schedule *schedule, px_worker *workers,
                          int size, size_t batch, px_counts *counts, double phi, px_error *error);

#endif
