/* The names that a method's axes can take. Each operation brings its schedules and recodings. */
#ifndef PX_OPS_AXES_H
#define PX_OPS_AXES_H

#include "arith/group/group.h"
#include "tune/method.h"

typedef enum { PX_AXIS_SCHEDULE, PX_AXIS_RECODING, PX_AXIS_KERNEL, PX_AXIS_COORDS } px_axis;

/* One value of an axis, for listings. */
typedef struct {
    const char *name;
    const char *summary;
    unsigned kinds;       /* a mask of px_kind */
    bool available;       /* on this processor */
    const char *threads;  /* a threaded kernel's team sizes, in words; otherwise NULL */
    bool special;         /* works only with certain other choices, so `all` leaves it out */
    const char *only_for; /* how to ask for the one operation that takes it; or NULL */
} px_choice;

enum { PX_CURVES = PX_PRIME_CURVE | PX_BINARY_CURVE, PX_EVERY_KIND = PX_RESIDUES | PX_CURVES };

/* The axis's flag, without dashes. */
const char *px_axis_name(px_axis axis);

/* False just past the last value. */
bool px_choice_at(px_choice *choice, px_axis axis, size_t index);

/* Takes a name in any letter case, or "auto" or NULL. Refuses others, naming the nearest. */
bool px_method_set(px_method *method, px_axis axis, const char *name, px_error *error);

/* Refuses a schedule or recoding that only another operation than the plain ones takes. */
bool px_check_name(px_axis axis, const char *name, px_error *error);

/* The group of a method whose kernel and coordinates are resolved. `team` may be NULL. */
px_group_config px_method_group(const px_method *method, px_team *team);

#endif
