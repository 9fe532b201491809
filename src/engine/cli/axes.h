/* The flags that choose a method, and those that say how input is read. */
#ifndef PX_AXES_H
#define PX_AXES_H

#include "io/curve/curves.h"
#include "io/options.h"
#include "ops/axes.h"

enum { PX_AXES = PX_AXIS_COORDS + 1 };

/* --hex, --seed, and every axis but --ranks, whose meaning differs by command. */
extern const px_option px_common_options[];
#define PX_SUBGROUP_OPTION                                                                         \
    {                                                                                              \
        "subgroup", "WORD",                                                                        \
            "check that the points are in the generator's subgroup, or assume it; either allows "  \
            "the endomorphism (default any)"                                                       \
    }

/* The cross product of the flags' lists, for the caller to free. `all` on an axis stands for its
 * values that suit `kinds`, a mask of px_kind. The three fallbacks are the lists for an absent
 * --schedule, --ranks and --threads. Leaves --cuts out. */
bool px_arg_methods(px_method **methods, size_t *count, const px_args *args, unsigned kinds,
                    const char *schedules, const char *ranks, const char *threads, px_error *error);
/* Sets only the method's cuts. Free them in any case. */
bool px_arg_cuts(px_method *method, const px_args *args, px_error *error);
/* One value on each axis, and the cuts, which are to be freed in any case. A list is refused. */
bool px_arg_method(px_method *method, const px_args *args, px_error *error);

bool px_arg_notation(px_notation *notation, const px_args *args, px_error *error);

#endif
