/* `auto` for powers: from a profile of the machine to the methods that the cost model predicts to
 * be fastest. */
#ifndef PX_CHOOSE_H
#define PX_CHOOSE_H

#include "ops/axes.h"
#include "ops/power/schedules/schedule.h"

/* The cuts lie inside a scalar of this length. */
bool px_cuts_check(const px_method *method, size_t bits, px_error *error);

/* Inside a leader: checks the method and measures what px_choose needs. Sets the method's `ranks`
 * and `threads` to at least 1, and the schedule that --cuts implies. */
bool px_power_measure(px_profile *profile, px_solver *solver, px_method *method,
                      const px_work *work, px_error *error);

/* Pure: no MPI, no clock and no I/O. The method is as px_power_measure leaves it. A named schedule
 * has no rivals. Free the finalists in any case. */
bool px_choose(px_finalists *finalists, const px_profile *profile, const px_method *method,
               const px_work *work, px_error *error);

/* The addition that the recipe's schedule does most, over the doubling. */
double px_recipe_phi(const px_recipe *recipe);

extern const px_executor_type px_power_executor;

#endif
