/* Points as strings of octets, which are written as pairs of hexadecimal digits. */
#ifndef PX_OCTETS_H
#define PX_OCTETS_H

#include "arith/curve/curve.h"
#include "io/format.h"

/* The curves that have forms of their own, known by their equations and not by their names. */
typedef enum { PX_OTHER_CURVE, PX_BN254, PX_BLS12_381 } px_pairing_curve;
px_pairing_curve px_pairing_curve_of(const px_domain *curve);

#define PX_KEY_REMEDY                                                                              \
    "give the SEC 1 octets that `openssl pkey -pubin -text -noout -in FILE` lists under pub"

/* Reads `length` octets in any form that the curve has, as px_point_read does. */
bool px_octets_read(px_value *point, px_y_rule *rule, const px_domain *curve, const char *digits,
                    size_t length, px_error *error);
/* For PX_SEC1, PX_COMPRESSED and PX_EVM. Returns the end. */
char *px_octets_write(char *out, const px_value *point, const px_domain *curve, px_format format);

#endif
