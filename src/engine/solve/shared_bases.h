/* Noticing the tasks that share a base, and computing them by a table where that pays. */
#ifndef PX_SHARED_BASES_H
#define PX_SHARED_BASES_H

#include "solve/solve.h"

enum { PX_KEPT_BASES = 16 };

/* Start from {.memory = budget}. */
typedef struct {
    size_t memory;                      /* for the tables of all kept bases, on each rank */
    bool stale;                         /* they were made for another budget */
    px_fixed_base *kept[PX_KEPT_BASES]; /* the latest first */
    size_t declined[5];                 /* the sizes of the latest work for which no table paid */
    size_t *links;                      /* room for sorting the tasks by their bases */
    size_t capacity;
} px_shared_bases;

/* Computes those of the solver's tasks that a table serves: the problem's own, or else one for a
 * base that several share, or for a curve's generator. The list's count falls to that of the other
 * tasks, which its order then names. */
bool px_shared_bases_run(px_solver *solver, const px_problem *problem, px_error *error);

/* Inside a leader: forgets every base, and gives its tables' memory back on all ranks. */
void px_shared_bases_forget(px_shared_bases *shared);
/* Leaves the tables to the solver. */
void px_shared_bases_free(px_shared_bases *shared);

#endif
