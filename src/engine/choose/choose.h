/* `auto`: from a profile of the machine to the methods that the cost model predicts to be fastest.
 * It is pure: no MPI, no clock and no I/O. */
#ifndef PX_CHOOSE_H
#define PX_CHOOSE_H

#include "choose/profile.h"

enum { PX_MAX_FINALISTS = 5 };

/* The first is the choice. The others are those that real requests might prove to be faster, and
 * there are none if the schedule was named. */
typedef struct {
    px_recipe recipes[PX_MAX_FINALISTS];
    double seconds[PX_MAX_FINALISTS]; /* predicted for a whole call, rank 0's orders included */
    int count;
} px_finalists;

/* The method has passed px_method_check, and px_method_complete has filled it in. Free the
 * finalists in any case. */
bool px_choose(px_finalists *finalists, const px_profile *profile, const px_method *method,
               const px_work *work, px_error *error);
void px_finalists_free(px_finalists *finalists);

/* Sets `ranks` and `threads` to at least 1, and the schedule that --cuts implies. */
void px_method_complete(px_method *method, const px_work *work, int launched_ranks);

#endif
