/* Checking that many points lie in the generator's subgroup. */
#ifndef PX_SUBGROUP_H
#define PX_SUBGROUP_H

#include "ops/operation.h"

typedef struct {
    size_t count;
    const void *list;
    /* A view of a request, whose base is on its curve. NULL if the list is an array of them. */
    px_request (*at)(const void *list, size_t index);
    const char *unit; /* for px_blame_member */
    /* If not NULL, it is told of each point outside in turn, and returns whether to go on. */
    bool (*refuse)(void *context, size_t index, px_error *error);
    void *context;
} px_point_list;

/* Inside a leader: checks those points whose curves ask for it. That is a batch of multiples, so it
 * runs in lanes, on as many ranks and threads as the method offers. */
bool px_check_subgroup(px_solver *solver, const px_method *method, const px_point_list *points,
                       px_error *error);

#endif
