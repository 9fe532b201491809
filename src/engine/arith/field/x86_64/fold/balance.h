/* Dividing a product between two cores by their speeds, which differ with their kind, their clocks
 * and the load on their sibling threads. */
#ifndef PX_FOLD_BALANCE_H
#define PX_FOLD_BALANCE_H

#include <math.h>

#include "arith/field/field.h"

/* Division d gives the first member (6 + d) / 16 of the work. */
enum { PX_FOLD_DIVISIONS = 5, PX_FOLD_EVEN_DIVISION = 2, PX_FOLD_SIXTEENTHS = 16 };

static inline size_t px_fold_first_part(size_t division) {
    return PX_FOLD_SIXTEENTHS / 2 - PX_FOLD_EVEN_DIVISION + division;
}

typedef struct {
    size_t division;
    double wish; /* the first member's ideal part, smoothed, in sixteenths */
} px_fold_balance;

/* Takes in how long each member's part of one product took. A change of division brings another
 * table into the caches, so the wish must pass the halfway mark by a margin. */
static inline void px_fold_rebalance(px_fold_balance *balance, double first, double second) {
    const double part = (double)px_fold_first_part(balance->division);
    const double first_speed = part / first;
    const double ideal =
        PX_FOLD_SIXTEENTHS * first_speed / (first_speed + (PX_FOLD_SIXTEENTHS - part) / second);
    const double least = (double)px_fold_first_part(0);
    balance->wish = (balance->wish + fmax(least, fmin(ideal, PX_FOLD_SIXTEENTHS - least))) / 2;
    if (fabs(balance->wish - part) > 0.65) {
        balance->division = (size_t)lround(balance->wish - least);
    }
}

/* Holds a `parallel-fold` field at one division, if it has several. */
void px_fold_fix_division(px_field *field, size_t division);

#endif
