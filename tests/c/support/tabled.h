/* Checks Montgomery's products by a table against GMP, at the bounds that they state. */
#ifndef PX_TEST_TABLED_H
#define PX_TEST_TABLED_H

#include "arith/lanes/arithmetic.h"

/* Tries each product of a list, with `width` lanes and so many sets of moduli. */
void check_tabled(const px_lane_montgomery *list, size_t width, bool distinct, unsigned rounds);

#endif
