/* A method as the user asks for it: one choice on each axis. */
#ifndef PX_METHOD_H
#define PX_METHOD_H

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
} px_method;

typedef enum { PX_AXIS_SCHEDULE, PX_AXIS_RECODING, PX_AXIS_KERNEL, PX_AXIS_COORDS } px_axis;

/* One value of an axis, for listings. */
typedef struct {
    const char *name;
    const char *summary;
    unsigned kinds;      /* a mask of px_kind */
    bool available;      /* on this processor */
    const char *threads; /* a threaded kernel's team sizes, in words; otherwise NULL */
    bool special;        /* works only with certain other choices, so `all` leaves it out */
} px_choice;

/* The axis's flag, without dashes. */
const char *px_axis_name(px_axis axis);

/* False just past the last value. */
bool px_choice_at(px_choice *choice, px_axis axis, size_t index);

/* Takes a name in any letter case, or "auto" or NULL. Refuses others, naming the nearest. */
bool px_method_set(px_method *method, px_axis axis, const char *name, px_error *error);

/* Whether the recoding, the window, the coordinates and the formulas are all left to `auto`. */
bool px_method_leaves_arithmetic_open(const px_method *method);

bool px_method_equal(const px_method *a, const px_method *b);
void px_name_copy(char field[PX_NAME_SIZE], const char *name);

#endif
