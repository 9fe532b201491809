/* The schedules and recodings that only a product or sum of many terms takes. */
#ifndef PX_CHOOSE_SUM_NAMES_H
#define PX_CHOOSE_SUM_NAMES_H

#include "choose/method.h"

/* By px_sum_split less one, and by px_sum_algorithm. Each list ends with a NULL name. */
extern const px_choice px_sum_schedules[], px_sum_recodings[];

/* -1 if the name is not in the list. */
int px_choice_index(const px_choice *choices, const char *name);

#endif
