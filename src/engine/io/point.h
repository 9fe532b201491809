/* Points and public keys as people write them. */
#ifndef PX_INPUT_POINT_H
#define PX_INPUT_POINT_H

#include "arith/curve/domain.h"

/* "X,Y", "infinity", or in hexadecimal either SEC 1 octets or X and Y at their full width. The
 * point is checked against the curve. */
bool px_point_parse(px_value *point, const px_domain *curve, const char *text, bool hex,
                    px_error *error);

bool px_names_infinity(const char *text);

#endif
