/* The untimed pass: a schedule's real code on pretended ranks, with every operation counted. */
#ifndef PX_COUNT_H
#define PX_COUNT_H

#include "bench/label.h"

#define PX_COUNT_COLUMNS                                                                           \
    PX_LABEL_COLUMNS ",rank,doublings,additions,products,squarings,inversions,phi,cost"

/* Writes the rows of one recipe: means over the case's first `rounds` inputs. */
bool px_count_recipe(FILE *csv, const px_case *c, const px_recipe *recipe, size_t rounds,
                     px_error *error);

/* A group that passes everything on, and counts its doublings and additions. */
typedef struct {
    px_group group;
    px_group_ops ops;
    px_group *inner;
    px_counts *counts;
} px_counting_group;

void px_counting_group_init(px_counting_group *self, px_group *inner, px_counts *counts);

typedef void px_pretended_task(void *context, const px_comm *comm);

/* Runs the task as `size` ranks, one at a time, so that what it adds to *counts can be put down
 * to each. Adds rank i's operations to totals[i], and to totals[size] those on the longest
 * dependent path to the end of rank 0, where an addition weighs `phi` doublings. */
bool px_pretend(px_counts *totals, int size, px_pretended_task *task, void *context,
                px_counts *counts, double phi, px_error *error);

#endif
