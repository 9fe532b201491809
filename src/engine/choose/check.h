/* Refusing a method that no measurement or plan could make work. */
#ifndef PX_CHECK_H
#define PX_CHECK_H

#include "choose/recipe.h"
#include "ranks/world.h"

/* The counts are within their limits, and the cuts rise. */
bool px_method_check_ranges(const px_method *method, px_error *error);

/* The cuts lie inside a scalar of this length. */
bool px_cuts_check(const px_method *method, size_t bits, px_error *error);

/* Both of those, and that the choices suit each other, the work and the launch. */
bool px_method_check(const px_method *method, const px_world *world, const px_work *work,
                     px_error *error);

#endif
