/* Points and public keys as people write them. */
#ifndef PX_INPUT_POINT_H
#define PX_INPUT_POINT_H

#include "arith/curve/domain.h"

/* "X,Y", "generator", "infinity", or in hexadecimal either SEC 1 octets or X and Y at their full
 * width. The point is checked against the curve. */
bool px_point_parse(px_value *point, const px_domain *curve, const char *text, bool hex,
                    px_error *error);

/* Whether the text is a word for the generator or for infinity. */
bool px_names_point(const char *text);

#endif
