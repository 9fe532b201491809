/* Points and public keys as people write them. */
#ifndef PX_INPUT_POINT_H
#define PX_INPUT_POINT_H

#include "arith/curve/curve.h"
#include "io/format.h"

/* "X,Y", "generator", "infinity", or hexadecimal octets in a form that point.c lists. The point is
 * neither decompressed nor checked: px_point_finish does that, by the rule that this sets. */
bool px_point_read(px_value *point, px_y_rule *rule, const px_domain *curve, const char *text,
                   bool hex, px_error *error);
/* Both steps at once. */
bool px_point_parse(px_value *point, const px_domain *curve, const char *text, bool hex,
                    px_error *error);

/* The rule for a point whose x and y were just set. Where the EVM takes (0, 0) for infinity, so
 * does this. */
px_y_rule px_point_from_coordinates(px_value *point, const px_domain *curve);

/* Whether the text is a word for the generator or for infinity. */
bool px_names_point(const char *text);

/* The curves that have forms of their own, known by their equations and not by their names. */
typedef enum { PX_OTHER_CURVE, PX_BN254, PX_BLS12_381 } px_pairing_curve;
px_pairing_curve px_pairing_curve_of(const px_domain *curve);

/* For PX_SEC1, PX_COMPRESSED and PX_EVM. Returns the end. */
char *px_octets_write(char *out, const px_value *point, const px_domain *curve, px_format format);

#endif
