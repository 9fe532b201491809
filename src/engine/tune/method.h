/* A method as the user asks for it: one choice on each axis. */
#ifndef PX_METHOD_H
#define PX_METHOD_H

#include <string.h>

#include "arith/curve/domain.h"

/* {0} leaves every choice to the solver: an empty name and a 0 mean `auto`. */
typedef struct {
    char schedule[PX_NAME_SIZE];
    char recoding[PX_NAME_SIZE];
    char kernel[PX_NAME_SIZE];
    char coords[PX_NAME_SIZE];
    int window;
    int arity;
    int ranks;    /* offered; 0 for all */
    int threads;  /* offered per rank; 0 for one */
    bool generic; /* textbook curve formulas */
    /* The inner ends of the user's own parts. Not owned, and valid on rank 0 only. */
    const size_t *cuts;
    size_t cut_count;
    const char *split; /* the name of the user's, for the schedule `split`; like the cuts */
} px_method;

/* Whether the recoding, the window, the coordinates and the formulas are all left to `auto`. */
bool px_method_leaves_arithmetic_open(const px_method *method);

/* Whether all is, but for the ranks and the threads. */
static inline bool px_method_is_open(const px_method *method) {
    return !*method->schedule && !*method->kernel && !method->cut_count && !method->arity &&
           px_method_leaves_arithmetic_open(method);
}

/* The counts are within their limits, and the cuts rise. */
bool px_method_check_ranges(const px_method *method, px_error *error);

static inline bool px_method_is_serial(const px_method *method) {
    return strcmp(method->schedule, "serial") == 0;
}

/* The axes that are set, as in "balanced wnaf/5 montgomery jacobian"; "auto" if none is. */
typedef struct {
    char text[5 * PX_NAME_SIZE];
} px_method_label;

px_method_label px_label_method(const px_method *method);

bool px_method_equal(const px_method *a, const px_method *b);
void px_name_copy(char field[PX_NAME_SIZE], const char *name);

#endif
