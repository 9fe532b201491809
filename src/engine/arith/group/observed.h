/* A group that passes every operation on to another, in order to count them or to stop early. */
#ifndef PX_OBSERVED_H
#define PX_OBSERVED_H

#include "arith/group/group.h"
#include "base/cancel.h"

typedef struct {
    px_group group;
    px_group_ops ops;
    px_group *inner;
    px_counts *counts;
    px_poller poller; /* of doublings and additions */
} px_observed_group;

/* Adds the doublings and additions to *counts. */
void px_count_group(px_observed_group *self, px_group *inner, px_counts *counts);

/* Polls `cancel` after every so many doublings and additions. Once it is cancelled they all give
 * the identity at no cost, so that a schedule runs quickly to its end, messages included. */
void px_watch_group(px_observed_group *self, px_group *inner, px_cancel *cancel, size_t poll_every);

#endif
